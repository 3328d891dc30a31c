// Going back to a snapshot. Whatever the manner, the steps after it must repeat exactly.
#include <weft/delta.h>
#include <weft/save.h>

#include "test/stress/trial.h"

void rollback_keep(struct trial *trial, bool another) {
    const weft_snapshot *const old = trial->kept_snapshot;
    trial->kept_snapshot = another ? weft_snapshot_take(trial->world) : NULL;
    if (another && !trial->kept_snapshot) fault(trial, "a snapshot was refused");
    weft_snapshot_release(old);
}

static uint64_t take_steps(struct trial *trial, uint64_t dice) {
    trial->digest = 0;
    for (uint32_t n = 1 + roll(&dice, 2); n; n--) script_step(trial, stir(&dice, n));
    return trial->digest;
}

static weft_status save(const weft_snapshot *snapshot, weft_buffer *buffer) {
    buffer->size = 0;
    return weft_snapshot_save(snapshot, weft_buffer_sink(buffer));
}

static uint64_t sum_bytes(const weft_buffer *buffer) {
    uint64_t sum = 0;
    for (size_t i = 0; i < buffer->size; i++) sum = sum * 131 + buffer->bytes[i];
    return sum;
}

static void go_back(struct trial *trial, const weft_snapshot *snapshot, bool through_bytes) {
    reach(trial, through_bytes ? REACHED_LOADS : REACHED_ROLLBACKS, 1);
    if (!through_bytes) {
        CALL(trial, "restore", weft_world_restore(trial->world, snapshot));
        return;
    }
    weft_buffer buffer = {0};
    CALL(trial, "save", save(snapshot, &buffer));
    note(trial, "saved bytes", sum_bytes(&buffer));
    const weft_load_desc load = {.bytes = buffer.bytes, .size = buffer.size, .strict = true};
    CALL(trial, "load", weft_world_load(trial->world, &load));
    weft_buffer_free(&buffer);
}

void rollback_go_to(struct trial *trial, const weft_snapshot *snapshot, bool through_bytes) {
    go_back(trial, snapshot, through_bytes);
    inspect(trial, true);
    review_members(trial, true);
    inspect(trial, false);
}

static weft_snapshot *take(struct trial *trial) {
    weft_snapshot *snapshot = NULL;
    MAKE(trial, "snapshot",
         snapshot = weft_snapshot_take_parallel(trial->world, driver_executor(trial)));
    return snapshot;
}

static weft_status write_delta(struct trial *trial, const weft_delta_desc *desc,
                               weft_buffer *buffer) {
    buffer->size = 0;
    weft_delta_desc helped = *desc;
    helped.executor = driver_executor(trial);
    return weft_delta_write(&helped, weft_buffer_sink(buffer));
}

struct entity_list {
    weft_entity at[MOST_ENTITIES];
    size_t count;
};

static void list_entities(const weft_snapshot_view *view, void *user) {
    struct entity_list *const list = user;
    WEFT_EACH_ROW(view, row) list->at[list->count++] = view->entities[row];
}

/// A delta of listed entities compares them one by one, and has the same entries in another order.
static void check_delta(struct trial *trial, const weft_snapshot *from) {
    weft_snapshot *const to = take(trial);
    weft_buffer by_column = {0}, by_entity = {0};
    CALL(trial, "delta",
         write_delta(trial, &(weft_delta_desc){.from = from, .to = to}, &by_column));
    note(trial, "delta's bytes", sum_bytes(&by_column));
    struct entity_list list = {.count = 0};
    inspect(trial, true);
    (void)weft_snapshot_each(to, &(weft_query_desc){.include_inactive = true}, list_entities,
                             &list);
    const weft_component marker = weft_component_find(trial->world, WEFT_PREFAB_MARKER);
    const weft_query_desc prefabs = {.terms = {weft_toggles(marker)}, .include_inactive = true};
    if (marker.id) (void)weft_snapshot_each(to, &prefabs, list_entities, &list);
    inspect(trial, false);
    const weft_entity_set all = {list.at, list.count};
    const weft_delta_desc listed = {.from = from, .to = to, .sees = &all};
    CALL(trial, "delta", write_delta(trial, &listed, &by_entity));
    if (by_column.size != by_entity.size) fault(trial, "two ways to write a delta disagree");
    weft_buffer_free(&by_column);
    weft_buffer_free(&by_entity);
    weft_snapshot_release(to);
}

static void check_same(struct trial *trial, const weft_snapshot *snapshot) {
    weft_snapshot *again = NULL;
    weft_difference difference = {0};
    MAKE(trial, "snapshot", again = weft_snapshot_take(trial->world));
    CALL(trial, "diff", weft_snapshot_diff(snapshot, again, &difference));
    if (difference.kind != WEFT_SAME) fault(trial, "after a restore, %s", difference.text);
    weft_snapshot_release(again);
}

void rollback_play(struct trial *trial, uint64_t dice) {
    weft_snapshot *const snapshot = take(trial);
    uint64_t before = 0, after = 0;
    MAKE(trial, "hashing", before = weft_world_hash(trial->world));
    trial->rolled_back = true;
    const uint64_t first = take_steps(trial, dice);
    check_delta(trial, snapshot);
    rollback_go_to(trial, snapshot, dice % 3 == 0);
    MAKE(trial, "hashing", after = weft_world_hash(trial->world));
    if (after != before) fault(trial, "a restore did not bring the hash back");
    check_same(trial, snapshot);
    weft_snapshot_release(snapshot);
    if (take_steps(trial, dice) != first && !trial->left_journal)
        fault(trial, "the steps after a restore did not repeat");
}

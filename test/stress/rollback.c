// Going back to a snapshot. Whatever the manner, the steps after it must repeat exactly.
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

static void go_back(struct trial *trial, const weft_snapshot *snapshot, bool through_bytes) {
    reach(trial, through_bytes ? REACHED_LOADS : REACHED_ROLLBACKS, 1);
    if (!through_bytes) {
        CALL(trial, "restore", weft_world_restore(trial->world, snapshot));
        return;
    }
    weft_buffer buffer = {0};
    CALL(trial, "save", save(snapshot, &buffer));
    uint64_t sum = 0;
    for (size_t i = 0; i < buffer.size; i++) sum = sum * 131 + buffer.bytes[i];
    note(trial, "saved bytes", sum);
    const weft_load_desc load = {.bytes = buffer.bytes, .size = buffer.size, .strict = true};
    CALL(trial, "load", weft_world_load(trial->world, &load));
    weft_buffer_free(&buffer);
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
    weft_snapshot *snapshot = NULL;
    uint64_t before = 0, after = 0;
    MAKE(trial, "snapshot", snapshot = weft_snapshot_take(trial->world));
    MAKE(trial, "hashing", before = weft_world_hash(trial->world));
    trial->rolled_back = true;
    const uint64_t first = take_steps(trial, dice);
    go_back(trial, snapshot, dice % 3 == 0);
    MAKE(trial, "hashing", after = weft_world_hash(trial->world));
    if (after != before) fault(trial, "a restore did not bring the hash back");
    check_same(trial, snapshot);
    weft_snapshot_release(snapshot);
    inspect(trial, true);
    review_members(trial, true);
    inspect(trial, false);
    if (take_steps(trial, dice) != first && !trial->left_journal)
        fault(trial, "the steps after a restore did not repeat");
}

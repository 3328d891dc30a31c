// Writing deltas. A chunk that two snapshots share has not changed, so its rows are never read.
#include "ecs/core/executor_check.h"
#include "ecs/format/parts.h"
#include "ecs/replication/chunk_diff.h"
#include "ecs/replication/entry.h"
#include "ecs/snapshot/value.h"

enum { LISTED_PER_PART = 512 };

struct delta {
    struct encoder encoder;
    const weft_executor *executor;
    const weft_snapshot *from, *to; // `from` is empty in a full delta.
    struct entity_selection saw, sees;
};

/// NULL if the snapshot has no rows there.
static struct chunk *chunk_by_id(const weft_snapshot *snapshot, uint32_t id) {
    return id < snapshot->chunks.count && snapshot->chunks.at[id] ? &snapshot->chunks.at[id]->chunk
                                                                  : NULL;
}

static void put_leavers(struct encoder *encoder, const void *arg, size_t nth) {
    const struct delta *const delta = arg;
    const uint32_t id = delta->from->chunk_order.at[nth];
    struct chunk *const from = chunk_by_id(delta->from, id);
    const struct chunk *const to = chunk_by_id(delta->to, id);
    if (from == to) return;
    const weft_entity *const entities = entities_of(from);
    const size_t common = to ? min_size(from->count, to->count) : 0;
    const bool kept = to && memcmp(entities, entities_of(to), common * sizeof *entities) == 0;
    for (uint32_t row = kept ? (uint32_t)common : 0; row < from->count; row++) {
        if (row < common && entities[row] == entities_of(to)[row]) continue;
        if (locate_in_snapshot(delta->to, entities[row]).chunk) continue;
        weft__put_entry(encoder, &delta->sees, entities[row], (struct place){from, row},
                        (struct place){0});
    }
}

static void put_changes(struct encoder *encoder, const void *arg, size_t nth) {
    const struct delta *const delta = arg;
    const uint32_t id = delta->to->chunk_order.at[nth];
    struct chunk *const from = chunk_by_id(delta->from, id), *const to = chunk_by_id(delta->to, id);
    if (from == to) return;
    struct chunk_diff diff;
    weft__chunk_diff(&diff, encoder->schema_world, &delta->sees, from, to);
    for (uint32_t word = 0; !encoder->status && word < words_for(to->count); word++) {
        EACH_BIT(bit, diff.unlike[word] | diff.written[word]) {
            const struct place place = {to, word * 64 + (uint32_t)bit};
            const weft_entity entity = entities_of(to)[place.row];
            if (diff.unlike[word] & row_bit(bit)) {
                weft__put_entry(encoder, &delta->sees, entity,
                                locate_in_snapshot(delta->from, entity), place);
            } else {
                weft__put_written(encoder, (struct place){from, place.row}, place, diff.columns,
                                  diff.column_count);
            }
        }
    }
}

static void put_all(struct delta *delta) {
    weft__put_parts(&delta->encoder, delta->executor, delta->from->chunk_order.count, put_leavers,
                    delta);
    weft__put_parts(&delta->encoder, delta->executor, delta->to->chunk_order.count, put_changes,
                    delta);
}

/// The list that is cut into even parts. The other is cut at the same ids.
static const struct entity_selection *longer_list(const struct delta *delta) {
    return delta->saw.entities.count > delta->sees.entities.count ? &delta->saw : &delta->sees;
}

static uint32_t start_of_part(const struct delta *delta, const struct entity_selection *list,
                              size_t part) {
    const struct entity_selection *const longer = longer_list(delta);
    if (!part) return 0;
    if (part * LISTED_PER_PART >= longer->entities.count) return list->entities.count;
    const weft_entity first = longer->entities.at[part * LISTED_PER_PART];
    uint32_t low = 0;
    for (uint32_t high = list->entities.count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (list->entities.at[middle] < first) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/// Walks the two ascending lists together.
static void put_listed_part(struct encoder *encoder, const void *arg, size_t part) {
    const struct delta *const delta = arg;
    const struct entity_selection *const saw = &delta->saw, *const sees = &delta->sees;
    const uint32_t saw_end = start_of_part(delta, saw, part + 1);
    const uint32_t sees_end = start_of_part(delta, sees, part + 1);
    for (uint32_t i = start_of_part(delta, saw, part), j = start_of_part(delta, sees, part);
         !encoder->status && (i < saw_end || j < sees_end);) {
        const bool old_left = i < saw_end, new_left = j < sees_end;
        const bool was = old_left && (!new_left || saw->entities.at[i] <= sees->entities.at[j]);
        const bool is = new_left && (!old_left || sees->entities.at[j] <= saw->entities.at[i]);
        const weft_entity entity = was ? saw->entities.at[i] : sees->entities.at[j];
        weft__put_entry(encoder, sees, entity,
                        was ? locate_in_snapshot(delta->from, entity) : (struct place){0},
                        is ? locate_in_snapshot(delta->to, entity) : (struct place){0});
        i += was;
        j += is;
    }
}

static void put_listed(struct delta *delta) {
    const size_t longest = longer_list(delta)->entities.count;
    weft__put_parts(&delta->encoder, delta->executor,
                    (longest + LISTED_PER_PART - 1) / LISTED_PER_PART, put_listed_part, delta);
}

/// One world's schema worlds differ only in how much had been registered, so one has all that both
/// name.
static const weft_world *later_schema(const weft_snapshot *from, const weft_snapshot *to) {
    const bool later = from && (count_of_kind(from->schema_world, KIND_COMPONENT) >
                                    count_of_kind(to->schema_world, KIND_COMPONENT) ||
                                count_of_kind(from->schema_world, KIND_TAG) >
                                    count_of_kind(to->schema_world, KIND_TAG));
    return later ? from->schema_world : to->schema_world;
}

static weft_status write_delta(struct delta *delta, const weft_delta_desc *desc, weft_sink sink,
                               const char *call) {
    const weft_world *const schema_world = later_schema(desc->from, desc->to);
    bool failed = false;
    const uint64_t base =
        desc->from ? weft__identity(desc->from, &delta->saw, delta->executor, &failed) : 0;
    const uint64_t result = weft__identity(desc->to, &delta->sees, delta->executor, &failed);
    if (failed) return weft__save_failed(schema_world, call);
    const bool listed = desc->sees || (desc->from && desc->saw);
    if (listed && ((desc->from && !weft__selection_list(&delta->saw, desc->from)) ||
                   !weft__selection_list(&delta->sees, desc->to))) {
        return weft__no_memory(schema_world, "write a delta");
    }
    weft__encoder_begin(&delta->encoder, schema_world, MESSAGE_DELTA, sink, call);
    put_u64(&delta->encoder, base);
    put_u64(&delta->encoder, result);
    listed ? put_listed(delta) : put_all(delta);
    weft__put_number(&delta->encoder, 0);
    return weft__encoder_end(&delta->encoder);
}

weft_status weft_delta_write_sized(weft_sink sink, const weft_delta_desc *given, size_t desc_size) {
    const char *const call = "weft_delta_write";
    static const weft_snapshot nothing;
    weft_delta_desc desc;
    (void)weft__read_desc(NULL, &desc, sizeof desc, given, min_size(desc_size, sizeof desc), call);
    if (!desc.to) {
        return weft__check_given(desc.from ? desc.from->schema_world : NULL, NULL, ".to snapshot",
                                 call);
    }
    const weft_world *const schema_world = desc.to->schema_world;
    weft_status status = weft__read_desc(schema_world, &desc, sizeof desc, given, desc_size, call);
    if (!status) status = check_executor(schema_world, &desc.executor, call);
    if (status) return status;
    if (desc.from && !same_world(desc.from->schema_world, schema_world)) {
        return weft__fail(schema_world, WEFT_ERR_FOREIGN,
                          "%s got snapshots of two worlds; write a full delta, with no .from",
                          call);
    }
    struct delta delta = {
        .executor = &desc.executor, .from = desc.from ? desc.from : &nothing, .to = desc.to};
    weft_selection selection = {desc.sees, desc.components, desc.component_count,
                                desc.without_tags};
    status = weft__selection_check(&delta.sees, schema_world, &selection, sizeof selection, call);
    selection.entities = desc.from ? desc.saw : NULL;
    if (!status)
        status =
            weft__selection_check(&delta.saw, schema_world, &selection, sizeof selection, call);
    if (!status) status = write_delta(&delta, &desc, sink, call);
    selection_free(&delta.saw, schema_world);
    selection_free(&delta.sees, schema_world);
    return status;
}

// Writing deltas. A chunk that two snapshots share has not changed, so its rows are never read.
#include "ecs/replication/entry.h"
#include "ecs/snapshot/value.h"

struct delta {
    struct encoder encoder;
    const weft_snapshot *from, *to; // `from` is empty in a full delta.
    struct entity_selection saw, sees;
};

static bool is_shared(const weft_snapshot *snapshot, const weft_snapshot *other, uint32_t nth) {
    const uint32_t id = snapshot->chunk_order.at[nth];
    return id < other->chunks.count && other->chunks.at[id] == snapshot->chunks.at[id];
}

static void put_all(struct delta *delta) {
    for (uint32_t nth = 0; nth < delta->from->chunk_order.count; nth++) {
        if (is_shared(delta->from, delta->to, nth)) continue;
        struct chunk *const chunk = &snapshot_chunk_at(delta->from, nth)->chunk;
        for (uint32_t row = 0; row < chunk->count; row++) {
            const weft_entity entity = entities_of(chunk)[row];
            if (locate_in_snapshot(delta->to, entity).chunk) continue;
            weft__put_entry(&delta->encoder, &delta->sees, entity, (struct place){chunk, row},
                            (struct place){0});
        }
    }
    for (uint32_t nth = 0; nth < delta->to->chunk_order.count; nth++) {
        if (is_shared(delta->to, delta->from, nth)) continue;
        struct chunk *const chunk = &snapshot_chunk_at(delta->to, nth)->chunk;
        for (uint32_t row = 0; row < chunk->count; row++) {
            const weft_entity entity = entities_of(chunk)[row];
            weft__put_entry(&delta->encoder, &delta->sees, entity,
                            locate_in_snapshot(delta->from, entity), (struct place){chunk, row});
        }
    }
}

/// Walks the two ascending lists together.
static void put_listed(struct delta *delta) {
    const struct entity_selection *const saw = &delta->saw, *const sees = &delta->sees;
    for (uint32_t i = 0, j = 0; i < saw->entities.count || j < sees->entities.count;) {
        const bool old_left = i < saw->entities.count, new_left = j < sees->entities.count;
        const bool was = old_left && (!new_left || saw->entities.at[i] <= sees->entities.at[j]);
        const bool is = new_left && (!old_left || sees->entities.at[j] <= saw->entities.at[i]);
        const weft_entity entity = was ? saw->entities.at[i] : sees->entities.at[j];
        weft__put_entry(&delta->encoder, sees, entity,
                        was ? locate_in_snapshot(delta->from, entity) : (struct place){0},
                        is ? locate_in_snapshot(delta->to, entity) : (struct place){0});
        i += was;
        j += is;
    }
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
    const uint64_t base = desc->from ? weft__identity(desc->from, &delta->saw, &failed) : 0;
    const uint64_t result = weft__identity(desc->to, &delta->sees, &failed);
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
    static const weft_snapshot nothing;
    const char *const call = "weft_delta_write";
    weft_delta_desc desc;
    (void)weft__read_desc(NULL, &desc, sizeof desc, given, min_size(desc_size, sizeof desc), call);
    if (!desc.to) {
        return weft__check_given(desc.from ? desc.from->schema_world : NULL, NULL, ".to snapshot",
                                 call);
    }
    const weft_world *const schema_world = desc.to->schema_world;
    weft_status status = weft__read_desc(schema_world, &desc, sizeof desc, given, desc_size, call);
    if (status) return status;
    if (desc.from && !same_world(desc.from->schema_world, schema_world)) {
        return weft__fail(schema_world, WEFT_ERR_FOREIGN,
                          "%s got snapshots of two worlds; write a full delta, with no .from",
                          call);
    }
    struct delta delta = {.from = desc.from ? desc.from : &nothing, .to = desc.to};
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

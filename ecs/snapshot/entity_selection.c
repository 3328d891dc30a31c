// Selections and their hashes. Sums of entities' hashes make the order not matter.
#include "ecs/snapshot/entity_selection.h"

#include <stdlib.h>
#include <xxhash.h>

#include "ecs/base/parallel_for.h"
#include "ecs/core/executor_check.h"
#include "ecs/snapshot/image.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/hash.h"
#include "ecs/storage/tags.h"

static int by_id(const void *a, const void *b) {
    const weft_entity left = *(const weft_entity *)a, right = *(const weft_entity *)b;
    return (left > right) - (left < right);
}

static void sort_entities(struct entity_selection *chosen) {
    weft_entity *const at = chosen->entities.at;
    const uint32_t count = chosen->entities.count;
    uint32_t kept = count ? 1 : 0;
    while (kept < count && at[kept - 1] < at[kept]) kept++;
    if (kept == count) return;
    qsort(at, count, sizeof *at, by_id);
    kept = 1;
    for (uint32_t i = 1; i < count; i++) {
        if (at[i] != at[kept - 1]) at[kept++] = at[i];
    }
    chosen->entities.count = kept;
}

weft_status weft__selection_check(struct entity_selection *chosen, const weft_world *world,
                                  const weft_selection *selection, size_t selection_size,
                                  const char *call) {
    *chosen = (struct entity_selection){0};
    weft_selection *const ours = &chosen->selection;
    weft_status status =
        weft__read_desc(world, ours, sizeof *ours, selection, selection_size, call);
    if (!status && ours->component_count) {
        status = weft__check_given(world, ours->components, "list of components", call);
    }
    for (size_t i = 0; !status && i < ours->component_count; i++) {
        uint32_t index;
        status = weft__schema_index(world, KIND_COMPONENT, ours->components[i].id, call, &index);
    }
    const weft_entity_set *const set = ours->entities;
    if (status || !set || !set->count) return status;
    if (!set->entities) return weft__check_given(world, NULL, "list of entities", call);
    if (!VEC_RESERVE(&world->memory, chosen->entities, set->count)) {
        return weft__no_memory(world, "sort a set of entities");
    }
    memcpy(chosen->entities.at, set->entities, set->count * sizeof *set->entities);
    chosen->entities.count = (uint32_t)set->count;
    sort_entities(chosen);
    return WEFT_OK;
}

bool weft__selection_list(struct entity_selection *chosen, const weft_snapshot *snapshot) {
    if (chosen->selection.entities) return true;
    if (!VEC_RESERVE(&snapshot->schema_world->memory, chosen->entities, snapshot->alive))
        return false;
    for (uint32_t slot = 0; slot < snapshot->slots; slot++) {
        const weft_entity generation = record_at(snapshot, slot)->generation;
        if (generation & 1) chosen->entities.at[chosen->entities.count++] = generation << 32 | slot;
    }
    sort_entities(chosen);
    return true;
}

bool weft__selection_has(const struct entity_selection *chosen, weft_entity entity) {
    return chosen->entities.count &&
           bsearch(&entity, chosen->entities.at, chosen->entities.count, sizeof entity, by_id);
}

struct place weft__selected_place(const struct entity_selection *chosen, struct place place) {
    for (size_t i = 0; i < chosen->selection.component_count; i++) {
        const uint32_t component = handle_index(chosen->selection.components[i].id);
        if (column_at(place, component) != NO_COLUMN) return place;
    }
    return chosen->selection.component_count ? (struct place){0} : place;
}

uint64_t weft__hash_entity(const struct entity_selection *chosen, const weft_world *world,
                           weft_entity id, struct place place, bool *failed) {
    const struct chunk *const chunk = weft__selected_place(chosen, place).chunk;
    if (!chunk) return 0;
    uint64_t sum = is_active(place);
    for (uint32_t i = 0; i < chunk->archetype->column_count; i++) {
        const struct type *const type = column_type(world, chunk->archetype, i);
        if (!selects_component(chosen, type->named.index)) continue;
        sum += hash_combine(type->named.hash + is_masked(chunk, i, place.row),
                            weft__hash_value(type, value_at(chunk, i, place.row), failed));
    }
    const struct chunk_tags *const tags = chosen->selection.without_tags ? NULL : chunk->tags;
    for (uint32_t nth = 0; tags && nth < tags->count; nth++) {
        if (!bit_at(tag_mask_at(chunk, nth), place.row)) continue;
        sum += mix64(named_at(world, KIND_TAG, tags->ids[nth])->hash);
    }
    return hash_combine(id, sum);
}

static uint64_t never_zero(uint64_t hash) {
    return hash ? hash : 1;
}

uint64_t weft__hash_finish(const weft_world *world, uint64_t sum, bool failed, const char *call) {
    if (!failed) return never_zero(hash_combine(0, sum));
    weft__save_failed(world, call);
    return 0;
}

uint64_t weft_snapshot_hash_sized(const weft_snapshot *snapshot, const weft_selection *selection,
                                  size_t selection_size) {
    const char *const call = "weft_snapshot_hash";
    if (weft__check_given(NULL, snapshot, "snapshot", call)) return 0;
    const weft_world *const schema_world = snapshot->schema_world;
    struct entity_selection chosen;
    const weft_status status =
        weft__selection_check(&chosen, schema_world, selection, selection_size, call);
    uint64_t sum = 0;
    bool failed = false;
    for (uint32_t i = 0; i < chosen.entities.count; i++) {
        const weft_entity entity = chosen.entities.at[i];
        sum += weft__hash_entity(&chosen, schema_world, entity,
                                 locate_in_snapshot(snapshot, entity), &failed);
    }
    for (uint32_t i = 0; !status && !chosen.selection.entities && i < snapshot->chunk_order.count;
         i++) {
        struct chunk *const chunk = &snapshot_chunk_at(snapshot, i)->chunk;
        for (uint32_t row = 0; row < chunk->count; row++) {
            sum += weft__hash_entity(&chosen, schema_world, entities_of(chunk)[row],
                                     (struct place){chunk, row}, &failed);
        }
    }
    selection_free(&chosen, schema_world);
    return status ? 0 : weft__hash_finish(schema_world, sum, failed, call);
}

static uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed) {
    ASSUME(bytes);
    return XXH64(bytes, size, seed);
}

/// A held column keeps its values' hashes, for all the chunks that share it.
static uint64_t hash_value_at(const struct type *type, const struct chunk *chunk, uint32_t column,
                              uint32_t row, bool *failed) {
    struct held_column *const held = held_column_of(chunk, column);
    uint64_t hash = held ? atomic_load_explicit(&held->hashes[row], memory_order_relaxed) : 0;
    if (hash) return hash;
    hash = weft__hash_value(type, value_at(chunk, column, row), failed);
    if (held && !*failed) atomic_store_explicit(&held->hashes[row], hash, memory_order_relaxed);
    return hash;
}

static uint64_t hash_chunk(const weft_world *schema_world, const struct chunk *chunk,
                           bool *failed) {
    const struct archetype *const layout = chunk->archetype;
    const size_t mask_size = layout->words * sizeof(uint64_t);
    uint64_t hash = hash_bytes(entities_of(chunk), chunk->count * sizeof(weft_entity), 0), tags = 0;
    hash = hash_bytes(mask_of(chunk, 0), masks_size(layout), hash);
    for (uint32_t i = 0; i < layout->column_count; i++) {
        const struct type *const type = column_type(schema_world, layout, i);
        hash = hash_combine(hash, type->named.hash);
        if (type->coverage == COVER_BYTES) {
            hash = hash_bytes(value_at(chunk, i, 0), (size_t)chunk->count * type->size, hash);
            continue;
        }
        for (uint32_t row = 0; type->coverage != COVER_NOTHING && row < chunk->count; row++) {
            hash = hash_combine(hash, hash_value_at(type, chunk, i, row, failed));
        }
    }
    for (uint32_t nth = 0; chunk->tags && nth < chunk->tags->count; nth++) {
        tags += XXH64(tag_mask_at(chunk, nth), mask_size,
                      named_at(schema_world, KIND_TAG, chunk->tags->ids[nth])->hash);
    }
    return never_zero(hash_combine(hash, tags));
}

/// Threads that race to fill in a hash store the same number, so relaxed order is enough.
static uint64_t kept_hash(const weft_world *schema_world, struct snapshot_chunk *stored,
                          bool *failed) {
    uint64_t hash = atomic_load_explicit(&stored->hash, memory_order_relaxed);
    if (hash) return hash;
    hash = hash_chunk(schema_world, &stored->chunk, failed);
    if (!*failed) atomic_store_explicit(&stored->hash, hash, memory_order_relaxed);
    return hash;
}

static void keep_hashes_without_hooks(void *arg, size_t begin, size_t end) {
    const weft_snapshot *const snapshot = arg;
    bool failed = false;
    for (size_t i = begin; i < end; i++) {
        struct snapshot_chunk *const stored = snapshot_chunk_at(snapshot, (uint32_t)i);
        if (weft__hashes_by_hook(snapshot->schema_world, stored->chunk.archetype)) continue;
        (void)kept_hash(snapshot->schema_world, stored, &failed);
    }
}

static uint64_t hash_rows(const weft_snapshot *snapshot, const weft_executor *executor,
                          bool *failed) {
    uint64_t sum = atomic_load_explicit(&snapshot->hash, memory_order_relaxed);
    if (sum) return sum;
    if (executor->workers > 1) {
        weft__parallel_for(executor, snapshot->chunk_order.count, CHUNKS_PER_RANGE,
                           keep_hashes_without_hooks, (void *)snapshot);
    }
    for (uint32_t i = 0; i < snapshot->chunk_order.count; i++) {
        sum += kept_hash(snapshot->schema_world, snapshot_chunk_at(snapshot, i), failed);
        if (*failed) return 0;
    }
    atomic_store_explicit(&((weft_snapshot *)snapshot)->hash, sum, memory_order_relaxed);
    return sum;
}

uint64_t weft__identity(const weft_snapshot *snapshot, const struct entity_selection *chosen,
                        const weft_executor *executor, bool *failed) {
    const weft_selection *const selection = &chosen->selection;
    uint64_t sum = selection->without_tags + 2U * !selection->entities;
    for (size_t i = 0; i < selection->component_count; i++) {
        const uint64_t id = selection->components[i].id;
        if (!is_handle(snapshot->schema_world, KIND_COMPONENT, id)) continue;
        sum += named_at(snapshot->schema_world, KIND_COMPONENT, handle_index(id))->hash;
    }
    for (uint32_t i = 0; selection->entities && i < chosen->entities.count; i++) {
        const weft_entity entity = chosen->entities.at[i];
        if (locate_in_snapshot(snapshot, entity).chunk) sum += mix64(entity);
    }
    return never_zero(hash_combine(hash_rows(snapshot, executor, failed), sum));
}

// Restoring resources, streams and relations. What the snapshot lacks becomes as it was when new.
#include "ecs/snapshot/restore_arrays.h"

#include "ecs/snapshot/value.h"
#include "ecs/storage/relation.h"
#include "ecs/storage/stream.h"

static const struct snapshot_array *array_for(const struct restoring *restoring,
                                              enum array_kind kind, const struct type *ours) {
    return array_named(restoring->snapshot, kind, ours->named.name);
}

static const struct snapshot_array *entries_for(const struct restoring *restoring,
                                                const struct stream *stream) {
    return array_for(restoring, stream->is_log ? ARRAY_LOG : ARRAY_QUEUE, stream->type);
}

/// Nothing in the snapshot may go without a place in the world.
static weft_status check_counterparts(const struct restoring *restoring) {
    const weft_snapshot *const snapshot = restoring->snapshot;
    for (enum array_kind kind = 0; kind < ARRAY_KINDS; kind++) {
        for (uint32_t i = 0; i < snapshot->arrays[kind].count; i++) {
            const struct type *const theirs =
                type_at(snapshot->schema_world, kind_of_array(kind), i);
            if (!snapshot->arrays[kind].at[i]) continue;
            if (kind == ARRAY_RESOURCE && is_blank(theirs)) continue;
            const struct type *ours;
            const weft_status status =
                weft__counterpart(restoring, kind_of_array(kind), theirs, &ours);
            if (status) return status;
        }
    }
    return WEFT_OK;
}

static const char *resource_value(const struct restoring *restoring, const struct type *ours) {
    const weft_snapshot *const snapshot = restoring->snapshot;
    const struct type *const theirs =
        type_named(snapshot->schema_world, KIND_RESOURCE, ours->named.name);
    if (!theirs || is_blank(theirs)) return NULL;
    const struct snapshot_array *const array =
        array_at(snapshot, ARRAY_RESOURCE, theirs->named.index);
    return array ? array->values : NULL;
}

static weft_status prepare_stream(struct restoring *restoring, struct stream *stream) {
    const struct snapshot_array *const array = entries_for(restoring, stream);
    if (!array) return WEFT_OK;
    if (stream->room < array->count &&
        !weft__stream_reserve(restoring->world, stream, array->count)) {
        return weft__restore_no_memory(restoring);
    }
    return weft__prepare_values(restoring, stream->type, array->values, array->count);
}

static bool is_unchanged(const struct restoring *restoring, const struct relation *relation,
                         const struct snapshot_array *array) {
    if (!array) return !relation->count;
    const struct snapshot_cache *const cache = restoring->cache;
    const uint32_t index = relation->type.named.index;
    return cache && !relation->dirty && index < cache->relations.capacity &&
           cache->relations.at[index] == array->shared.version;
}

static weft_status prepare_relation(struct restoring *restoring, const struct relation *relation) {
    weft_world *const world = restoring->world;
    const struct snapshot_array *const array =
        array_for(restoring, ARRAY_RELATION, &relation->type);
    if (is_unchanged(restoring, relation, array)) return WEFT_OK;
    if (!VEC_ROOM(&world->memory, restoring->relations)) return weft__restore_no_memory(restoring);
    struct relation *const fresh = &restoring->relations.at[restoring->relations.count++];
    fresh->type = relation->type;
    fresh->despawn_sources = relation->despawn_sources;
    fresh->dirty = true;
    if (!array) return WEFT_OK;
    if (!weft__pairs_reserve(world, fresh, array->count, 0)) {
        return weft__restore_no_memory(restoring);
    }
    weft_status status = WEFT_OK;
    for (size_t i = 0; !status && i < array->count; i++) {
        status = weft__pair_put(world, fresh, array->entities[2 * i], array->entities[2 * i + 1],
                                array->values + i * fresh->type.size);
    }
    return status;
}

weft_status weft__prepare_arrays(struct restoring *restoring) {
    const weft_world *const world = restoring->world;
    weft_status status = restoring->cache ? WEFT_OK : check_counterparts(restoring);
    for (uint32_t i = 0; !status && i < count_of_kind(world, KIND_RESOURCE); i++) {
        const struct type *const type = type_at(world, KIND_RESOURCE, i);
        const char *const value = resource_value(restoring, type);
        if (value) status = weft__prepare_values(restoring, type, value, 1);
    }
    for (uint32_t i = 0; !status && i < count_of_kind(world, KIND_QUEUE); i++) {
        status = prepare_stream(restoring, queue_stream(world, i));
    }
    for (uint32_t i = 0; !status && i < world->logs.count; i++) {
        status = prepare_stream(restoring, world->logs.at[i]);
    }
    for (uint32_t i = 0; !status && i < count_of_kind(world, KIND_RELATION); i++) {
        status = prepare_relation(restoring, relation_at(world, i));
    }
    return status;
}

static void install_stream(struct restoring *restoring, struct stream *stream) {
    const struct snapshot_array *const array = entries_for(restoring, stream);
    const size_t count = array ? array->count : 0;
    weft__stream_drop(stream, stream->end);
    stream->end = MAX_LAG;
    stream->base = MAX_LAG - count;
    stream->first = MAX_LAG - min_size(count, stream->bound);
    stream->settled = MAX_LAG - (array ? array->unsettled : 0);
    for (uint32_t i = 0; i < stream->cursors.count; i++) {
        stream->cursors.at[i]->next = stream->settled;
        stream->cursors.at[i]->window = (weft_events){0};
    }
    if (!count) return;
    if (stream->is_log) memcpy(stream->entities, array->entities, count * sizeof(weft_entity));
    weft__install_values(restoring, stream->type, stream->values, array->values, stream->entities,
                         count);
}

static void install_relation(const struct restoring *restoring, struct relation *fresh) {
    const uint32_t index = fresh->type.named.index;
    struct relation *const relation = relation_at(restoring->world, index), old;
    memcpy(&old, relation, sizeof old);
    memcpy(relation, fresh, sizeof old);
    memcpy(fresh, &old, sizeof old);
    const struct snapshot_array *const array =
        array_for(restoring, ARRAY_RELATION, &relation->type);
    if (!restoring->cache || !array) return;
    restoring->cache->relations.at[index] = array->shared.version;
    relation->dirty = false;
}

void weft__install_arrays(struct restoring *restoring) {
    const weft_world *const world = restoring->world;
    for (uint32_t i = 0; i < count_of_kind(world, KIND_RESOURCE); i++) {
        const struct resource *const resource =
            (struct resource *)named_at(world, KIND_RESOURCE, i);
        const struct type *const type = &resource->type;
        if (!type->size) continue;
        detach(type, resource->value, 0);
        weft__install_values(restoring, type, resource->value, resource_value(restoring, type),
                             NULL, 1);
    }
    for (uint32_t i = 0; i < count_of_kind(world, KIND_QUEUE); i++) {
        install_stream(restoring, queue_stream(world, i));
    }
    for (uint32_t i = 0; i < world->logs.count; i++) install_stream(restoring, world->logs.at[i]);
    for (uint32_t i = 0; i < restoring->relations.count; i++) {
        install_relation(restoring, &restoring->relations.at[i]);
    }
}

// Getting from a snapshot. Nothing here writes, so any number of threads may do it at once.
#include "ecs/snapshot/read.h"

#include "ecs/core/check.h"
#include "ecs/snapshot/saved_state.h"
#include "ecs/storage/tags.h"

weft_status weft__check_read(const weft_snapshot *snapshot, enum kind kind, uint64_t id,
                             const size_t *size, const char *call, uint32_t *index) {
    *index = NO_INDEX;
    if (!snapshot) return weft__check_given(NULL, snapshot, "snapshot", call);
    const weft_status status = weft__schema_index(snapshot->schema_world, kind, id, call, index);
    if (status || !size || *index == NO_INDEX) return status;
    const struct type *const type = type_at(snapshot->schema_world, kind, *index);
    if (*size == type->size) return WEFT_OK;
    *index = NO_INDEX;
    return weft__bad_size(snapshot->schema_world, type, *size, call);
}

static struct place find(const weft_snapshot *snapshot, weft_entity entity, const char *call) {
    if (snapshot) return locate_in_snapshot(snapshot, entity);
    weft__check_given(NULL, snapshot, "snapshot", call);
    return (struct place){0};
}

size_t weft_snapshot_count(const weft_snapshot *snapshot) {
    return weft__check_given(NULL, snapshot, "snapshot", __func__) ? 0 : snapshot->alive;
}

bool weft_snapshot_alive(const weft_snapshot *snapshot, weft_entity entity) {
    return find(snapshot, entity, __func__).chunk != NULL;
}

bool weft_snapshot_active(const weft_snapshot *snapshot, weft_entity entity) {
    return is_active(find(snapshot, entity, __func__));
}

bool weft_snapshot_has_tag(const weft_snapshot *snapshot, weft_entity entity, weft_tag tag) {
    const uint32_t index = index_to_read(snapshot, KIND_TAG, tag.id, NULL, __func__);
    return index != NO_INDEX && is_tagged(locate_in_snapshot(snapshot, entity), index);
}

weft_presence weft_snapshot_presence_of(const weft_snapshot *snapshot, weft_entity entity,
                                        weft_component component) {
    const uint32_t index = index_to_read(snapshot, KIND_COMPONENT, component.id, NULL, __func__);
    return index == NO_INDEX ? WEFT_ABSENT
                             : presence_at(locate_in_snapshot(snapshot, entity), index);
}

const void *weft_snapshot_get(const weft_snapshot *snapshot, weft_entity entity,
                              weft_component component, size_t size) {
    const uint32_t index = index_to_read(snapshot, KIND_COMPONENT, component.id, &size, __func__);
    if (index == NO_INDEX) return NULL;
    const struct place place = locate_in_snapshot(snapshot, entity);
    return presence_at(place, index) == WEFT_ENABLED ? raw_value(place, index) : NULL;
}

const void *weft_snapshot_get_raw(const weft_snapshot *snapshot, weft_entity entity,
                                  weft_component component, size_t size) {
    const uint32_t index = index_to_read(snapshot, KIND_COMPONENT, component.id, &size, __func__);
    return index == NO_INDEX ? NULL : present_value(locate_in_snapshot(snapshot, entity), index);
}

const void *weft_snapshot_resource(const weft_snapshot *snapshot, weft_resource resource,
                                   size_t size) {
    const uint32_t index = index_to_read(snapshot, KIND_RESOURCE, resource.id, &size, __func__);
    const struct snapshot_array *const array =
        index == NO_INDEX ? NULL : array_at(snapshot, KIND_RESOURCE, index);
    return array ? array->values : NULL;
}

uint64_t weft_snapshot_next_tick(const weft_snapshot *snapshot, const char *sched_name) {
    if (weft__check_given(NULL, snapshot, "snapshot", __func__)) return 0;
    const struct saved_state *const state =
        weft__saved_state_find(snapshot, weft__sched_key(sched_name, 0));
    return state ? state->time : 0;
}

// The public calls on prefabs and copies: their checks, and then a change or, inside a hook, a
// command.
#include "ecs/change/apply.h"
#include "ecs/change/copy.h"
#include "ecs/core/check.h"
#include "ecs/storage/builtin.h"

weft_component weft_prefab_marker(weft_world *world) {
    if (check_entry(world, __func__)) return (weft_component){0};
    if (!world->hierarchy.prefab &&
        (weft__check_settled(world, __func__) || weft__register_prefab(world)))
        return (weft_component){0};
    return (weft_component){world->registries[KIND_COMPONENT].base +
                            world->hierarchy.prefab->type.named.index};
}

weft_entity weft_prefab_define(weft_world *world, const weft_value *values, size_t value_count) {
    if (check_entry(world, __func__) || weft__check_values(world, values, value_count, __func__))
        return 0;
    const weft_component marker = weft_prefab_marker(world);
    if (!marker.id) return 0;
    weft_value all[WEFT_MAX_ENTITY_COMPONENTS + 1];
    for (size_t i = 0; i < value_count; i++) all[i] = values[i];
    all[value_count] = weft_zeroed(marker);
    return weft_spawn(world, all, value_count + 1);
}

weft_status weft_copy_sized(weft_world *world, weft_copy_kind kind, weft_entity original,
                            size_t count, weft_entity *roots, const weft_copy_desc *desc,
                            size_t desc_size) {
    const char *const call = kind == WEFT_COPY_CLONE    ? "weft_clone"
                             : kind == WEFT_COPY_PREFAB ? "weft_prefab_derive"
                                                        : "weft_instantiate";
    weft_status status = check_entry(world, call);
    if (status) return status;
    if (world->change.hook)
        return weft_cmd_copy_sized(world->change.hook, kind, original, count, roots, desc,
                                   desc_size);
    struct copy_request request = {.kind = kind, .count = count};
    char fault[COPY_FAULT_SIZE];
    status = weft__copy_request_read(world, &request, desc, desc_size, fault);
    if (status) return weft__fail(world, status, "%s got %s", call, fault);
    if (!locate(world, original).chunk) return weft__dead_entity(world, original, call);
    if (request.parent && !locate(world, request.parent).chunk)
        return weft__dead_entity(world, request.parent, call);
    status = check_structural(world, call);
    return status ? status : finish_change(world, weft__copy(world, original, request, roots));
}

// The values of a restore. Those that own something are copied before anything changes.
#include "ecs/snapshot/restore_values.h"

#include "ecs/core/check.h"
#include "ecs/snapshot/blocks.h"
#include "ecs/snapshot/value.h"

weft_status weft__restore_no_memory(const struct restoring *restoring) {
    return weft__no_memory(restoring->world, "restore a snapshot");
}

weft_status weft__counterpart(const struct restoring *restoring, enum kind kind,
                              const struct type *theirs, const struct type **ours) {
    const char *const name = theirs->named.name;
    *ours = type_named(restoring->world, kind, name);
    if (!*ours) {
        return weft__fail(restoring->world, WEFT_ERR_UNKNOWN,
                          "the snapshot has the %s \"%s\", which this world lacks; register it",
                          kind_name(kind), name);
    }
    if (weft__same_layout(*ours, theirs)) return WEFT_OK;
    return weft__fail(restoring->world, WEFT_ERR_SIZE,
                      "the snapshot's %s \"%s\" is not laid out as this world's; save the "
                      "snapshot and load it, to convert it",
                      kind_name(kind), name);
}

weft_status weft__prepare_values(struct restoring *restoring, const struct type *type,
                                 const char *values, size_t count) {
    if (!is_held(type)) return WEFT_OK;
    weft_world *const world = restoring->world;
    struct snapshot_array *const copies =
        VEC_ROOM(&world->memory, restoring->staged)
            ? weft__array_create(world, KIND_RESOURCE, type, count)
            : NULL;
    if (!copies) return weft__restore_no_memory(restoring);
    restoring->staged.at[restoring->staged.count++] = (struct staged){type, copies};
    return weft__duplicate(world, type, copies->values, values, count, &copies->held);
}

void weft__install_values(struct restoring *restoring, const struct type *type, char *to,
                          const char *values, const weft_entity *entities, size_t count) {
    if (values && !is_blank(type)) {
        if (is_held(type)) {
            WEFT_ASSERT(restoring->installed < restoring->staged.count &&
                        restoring->staged.at[restoring->installed].type == type);
            struct snapshot_array *const copies =
                restoring->staged.at[restoring->installed++].copies;
            copies->held = 0;
            values = copies->values;
        }
        memcpy(to, values, count * type->size);
        return;
    }
    memset(to, 0, count * type->size);
    for (size_t i = 0; type->owns && i < count; i++) {
        attach(type, to + i * type->size, entities ? entities[i] : 0);
    }
}

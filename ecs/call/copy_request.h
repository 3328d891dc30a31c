// What a call or a command asks to be copied, checked as far as that needs no entities.
#ifndef WEFT_ECS_CALL_COPY_REQUEST_H
#define WEFT_ECS_CALL_COPY_REQUEST_H

#include "ecs/storage/names.h"

struct copy_request {
    weft_copy_kind kind;
    size_t count;
    weft_entity parent;
    const weft_override *overrides;
    size_t override_count;
    bool without_children;
    uint32_t first_pending; // In a command: the slot of its first root.
    struct entity_name name;
};

enum { COPY_FAULT_SIZE = WEFT_MAX_NAME + 200 };

/// Fills in the request, or `fault` with a phrase for what the call got.
weft_status weft__copy_request_read(const weft_world *world, struct copy_request *request,
                                    const weft_copy_desc *desc, size_t desc_size,
                                    char fault[static COPY_FAULT_SIZE]);

static inline const struct type *type_of_override(const weft_world *world,
                                                  const weft_override *override) {
    return &component_at(world, handle_index(override->value.component.id))->type;
}

/// How many values the override supplies.
static inline size_t values_in(const struct copy_request *request, const weft_override *override) {
    return !override->value.data ? 0 : override->per_copy ? request->count : 1;
}

#endif

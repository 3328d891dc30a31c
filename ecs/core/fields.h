// From a descriptor's fields and details to a type's.
#ifndef WEFT_ECS_CORE_FIELDS_H
#define WEFT_ECS_CORE_FIELDS_H

#include "ecs/core/details.h"
#include "ecs/core/state.h"

/// Fills a zeroed type that has its name, and reports a failure. Either way, the type then holds
/// memory of the world's, which weft__fields_free() releases.
weft_status weft__type_fill(const weft_world *world, struct type *type,
                            const weft_component_desc *desc);
void weft__fields_free(const weft_allocator *memory, struct type *type);

/// The type whose fields a descriptor lists: for a buffer, that of its elements.
static inline const struct type *fields_owner(const struct type *type) {
    return type->element ? type->element : type;
}

/// The detail of a field, or at `field_count` of the type itself. It is all zeros if there is none.
const weft_detail *weft__field_detail(const struct type *type, uint32_t index);

static inline const weft_detail *type_detail(const struct type *type) {
    return weft__field_detail(type, fields_owner(type)->field_count);
}

#endif

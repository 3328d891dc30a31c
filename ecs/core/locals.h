// The type of a system's locals. Systems come and go, so it is not registered: the system and the
// snapshots that have its locals share it.
#ifndef WEFT_ECS_CORE_LOCALS_H
#define WEFT_ECS_CORE_LOCALS_H

#include "ecs/core/fields.h"

struct locals_type {
    atomic_size_t references;
    weft_allocator memory;
    struct type type; // It has the system's name, and its former ones.
};

/// Gives a reference, or reports a failure.
weft_status weft__locals_type_create(const weft_world *world, const weft_component_desc *desc,
                                     struct locals_type **made);

/// Gives a system that has its name and `locals_size` a type, unless both lists are NULL.
weft_status weft__locals_declare(const weft_world *world, struct system_state *system,
                                 const weft_field *fields, const weft_detail *details);

// These three take NULL too.

void weft__locals_type_release(struct locals_type *locals);

static inline struct locals_type *locals_type_retain(struct locals_type *locals) {
    if (locals) atomic_fetch_add_explicit(&locals->references, 1, memory_order_relaxed);
    return locals;
}

/// The type, if it has fields.
static inline const struct type *locals_fields(const struct locals_type *locals) {
    return locals && locals->type.field_count ? &locals->type : NULL;
}

#endif

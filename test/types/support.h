// Worlds with the fixture's allocator and log, and loads that keep a list of their changes.
#ifndef WEFT_TEST_TYPES_SUPPORT_H
#define WEFT_TEST_TYPES_SUPPORT_H

#include "test/snapshot/support.h"

#define REGISTER(world, ...) weft_component_register(world, &(weft_component_desc){__VA_ARGS__})

/// The latest load_noting()'s changes, each as "kind name.field<former@entity's slot;".
extern char changes[4096];

/// `desc` has all but its input and its callback.
weft_status load_noting(weft_world *world, weft_buffer bytes, weft_load_desc desc);

/// Saves a world whose entities have these values of one type, in the first slots.
weft_buffer save_values(const weft_component_desc *desc, const void *values, size_t count);

static inline weft_entity in_slot(uint32_t slot) {
    return (weft_entity)1 << 32 | slot;
}

#endif

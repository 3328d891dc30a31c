// What a world or a snapshot holds, as a number for each entity, read only through describe.h. The
// numbers do not depend on handles, on the layout of types, or on names that have changed.
#ifndef WEFT_STRESS_CENSUS_H
#define WEFT_STRESS_CENSUS_H

#include <weft/describe.h>

#include "test/stress/trial.h"

struct census {
    uint64_t entities[SLOTS]; // By the slot of the original.
    uint64_t resources;
    uint64_t waiting; // Unread events and removals, letters and timers.
};

struct census_desc {
    weft_contents contents;
    /// The entity that this one stands for, or 0 to leave it out with its pairs and the references
    /// to it. Default: itself, even if it is dead.
    weft_entity (*original)(weft_entity entity, const void *user);
    const void *user;
    const char *left_out; // The name of a component.
    bool without_waiting;
};

void census_take(struct census *census, const struct census_desc *desc);

/// Faults unless the census of `desc` is the expected one.
void census_check(struct trial *trial, const char *what, const struct census *expected,
                  const struct census_desc *desc);

uint64_t sum_bytes(const void *bytes, size_t size);

/// An `original` that leaves out the dead. Its `user` is the world.
weft_entity census_if_alive(weft_entity entity, const void *world);

#endif

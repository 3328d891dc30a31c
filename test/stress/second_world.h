// A second world with the types of a program's, for that one's entities to be carried into. It
// shares the program's allocator, and any diagnostic of its but for memory is a fault.
#ifndef WEFT_STRESS_SECOND_WORLD_H
#define WEFT_STRESS_SECOND_WORLD_H

#include "test/stress/trial.h"

/// Renames, converts, moves and adds what it likes, so long as every value loads exactly.
struct later_build {
    uint64_t dice;
    bool makes_buffers;  // Of components that were single values.
    const char *dropped; // Gets the name of the component that it no longer has, if any.
};

/// With no `later`, the types are the same.
weft_world *second_world_create(struct trial *trial, struct later_build *later);

/// Checks its invariants first.
void second_world_destroy(struct trial *trial, weft_world *world);

weft_diagnostics second_world_diagnostics(struct trial *trial);
weft_allocator second_world_allocator(struct trial *trial);

/// What does not depend on the manner is done in one run of a program, or in all that starve it.
static inline bool is_run_for_second_world(const struct trial *trial) {
    return trial->leading || trial->alloc_failure;
}

/// As CALL, for such a run. Only starved runs, which all make it, note it.
#define SECOND_CALL(trial, what, status)                                                           \
    do {                                                                                           \
        if ((trial)->alloc_failure) {                                                              \
            CALL(trial, what, status);                                                             \
        } else if (status) {                                                                       \
            fault(trial, "%s failed", what);                                                       \
        }                                                                                          \
    } while (0)

#endif

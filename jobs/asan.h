// Tells AddressSanitizer and LeakSanitizer about switches between stacks.
#ifndef WEFT_JOBS_ASAN_H
#define WEFT_JOBS_ASAN_H

#include "jobs/compiler.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef WEFT_ASAN

struct asan_stack {
    const void *bottom; ///< NULL for a thread's own stack, until the first switch away from it.
    size_t size;
    void *fake_stack;
    struct asan_stack *previous;           ///< The stack that last switched to this one.
    const void *live;                      ///< Where the frames of a waiting stack begin, or NULL.
    const void *live_fake, *live_fake_end; ///< The range of its fake frames, or NULL.
    bool has_roots;                        ///< LeakSanitizer knows both ranges.
};

/// Call these just before a switch, on the old stack, and just after it, on the new one.
void weft__asan_leave(struct asan_stack *from, struct asan_stack *to, bool in_use);
void weft__asan_enter(struct asan_stack *stack);
/// Frees what the sanitizer keeps for a stack that will not run again.
void weft__asan_free(struct asan_stack *stack);

#endif

#endif

// Switches between stacks, and tells the sanitizers. Only callee-saved registers are switched; the
// signal mask stays with the thread.
#ifndef WEFT_JOBS_CONTEXT_H
#define WEFT_JOBS_CONTEXT_H

#if !defined(WEFT_USE_UCONTEXT) && !defined(__x86_64__) && !defined(__aarch64__)
#define WEFT_USE_UCONTEXT
#endif

#include "jobs/asan.h"

#include <stdbool.h>
#include <stddef.h>
#ifdef WEFT_USE_UCONTEXT
#include <ucontext.h>
#endif

/// Where a stack was left. A switch away from the stack fills it.
struct context {
#ifdef WEFT_USE_UCONTEXT
    ucontext_t registers;
#else
    void *stack_pointer;
#endif
    void (*entry)(struct context *context);
    unsigned valgrind_id;
#if defined(WEFT_ASAN)
    struct asan_stack asan;
#elif defined(WEFT_TSAN)
    void *tsan_fiber;
#endif
};

/// The first switch to the context calls `entry`, which never returns.
void weft__context_init(struct context *context, void *stack, size_t size,
                        void (*entry)(struct context *));
/// The context must not be running; its frames are dropped.
void weft__context_free(struct context *context);
/// Returns when something switches back to `from`. Set `in_use` if the frames that it leaves may
/// hold the only pointers to some memory.
void weft__context_switch(struct context *from, struct context *to, bool in_use);

/// Makes the context stand for the stack that the calling thread is on.
static inline void context_init_for_thread(struct context *context) {
#ifdef WEFT_ASAN
    context->asan = (struct asan_stack){0};
#else
    (void)context;
#endif
}

#endif

// Switches between stacks, and tells the sanitizers. Only callee-saved registers are switched; the
// signal mask stays with the thread.
#ifndef WEFT_JOBS_CONTEXT_H
#define WEFT_JOBS_CONTEXT_H

#if !defined(WEFT_USE_UCONTEXT) && !defined(__x86_64__) && !defined(__aarch64__)
#define WEFT_USE_UCONTEXT
#endif

#ifdef __has_feature
#define HAS_FEATURE(name) __has_feature(name)
#else
#define HAS_FEATURE(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || HAS_FEATURE(address_sanitizer)
#define WEFT_ASAN
#endif
#if defined(__SANITIZE_THREAD__) || HAS_FEATURE(thread_sanitizer)
#define WEFT_TSAN
#endif

#include <stdbool.h>
#include <stddef.h>
#ifdef WEFT_USE_UCONTEXT
#include <ucontext.h>
#endif

/// A thread's own stack needs no set-up: switching away from it fills its context.
struct context {
#ifdef WEFT_USE_UCONTEXT
    ucontext_t registers;
#else
    void *stack_pointer;
#endif
    void (*entry)(struct context *context);
    const void *stack; ///< NULL for a thread's own stack, until AddressSanitizer tells.
    size_t stack_size;
    void *sanitizer; ///< AddressSanitizer's fake stack, or ThreadSanitizer's fiber.
    unsigned valgrind_id;
#ifdef WEFT_ASAN
    struct context *previous; ///< The context that last switched to this one.
    const void *live;         ///< Where the frames of a waiting context begin, or NULL.
    const void *live_fake, *live_fake_end; ///< The range of its fake frames, or NULL.
    bool has_roots;                        ///< LeakSanitizer knows both ranges.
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

#endif

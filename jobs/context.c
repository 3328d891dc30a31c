// Builds and switches contexts, in assembly or with ucontext. Every switch is bracketed for
// AddressSanitizer and announced to ThreadSanitizer.
#include "jobs/context.h"

#include <signal.h>
#include <stdint.h>

#ifdef WEFT_ASAN
#include <sanitizer/asan_interface.h>
#endif
#ifdef WEFT_TSAN
#include <sanitizer/tsan_interface.h>
#endif

static void finish_switch(struct context *context) {
#ifdef WEFT_ASAN
    // This is also how the bounds of a thread's own stack become known.
    struct context *previous = context->previous;
    __sanitizer_finish_switch_fiber(context->sanitizer, &previous->stack, &previous->stack_size);
#else
    (void)context;
#endif
}

static void start(struct context *context) {
    finish_switch(context);
    context->entry(context);
}

#ifdef WEFT_USE_UCONTEXT

// makecontext passes only ints.
static void start_from_halves(unsigned high, unsigned low) {
    start((struct context *)(uintptr_t)((uint64_t)high << 32 | low));
}

static void prepare(struct context *context, void *stack, size_t size) {
    uint64_t address = (uintptr_t)context;
    getcontext(&context->registers);
    context->registers.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    context->registers.uc_link = NULL;
    makecontext(&context->registers, (void (*)(void))start_from_halves, 2,
                (unsigned)(address >> 32), (unsigned)address);
}

static inline __attribute__((always_inline)) void jump(struct context *from, struct context *to) {
    // A pooled fiber must not bring along the signal mask of the thread that last ran it.
    pthread_sigmask(SIG_BLOCK, NULL, &to->registers.uc_sigmask);
    swapcontext(&from->registers, &to->registers);
}

#else

// In switch_*.S. The first lays out a frame from which a switch calls `start(context)`.
void *weft__stack_prepare(void *top, void (*start)(struct context *), struct context *context);
void weft__stack_switch(void **save, void *load);

static void prepare(struct context *context, void *stack, size_t size) {
    context->stack_pointer = weft__stack_prepare((char *)stack + size, start, context);
}

static inline __attribute__((always_inline)) void jump(struct context *from, struct context *to) {
    weft__stack_switch(&from->stack_pointer, to->stack_pointer);
}

#endif

void weft__context_init(struct context *context, void *stack, size_t size,
                        void (*entry)(struct context *)) {
    *context = (struct context){.entry = entry, .stack = stack, .stack_size = size};
    prepare(context, stack, size);
#ifdef WEFT_TSAN
    context->sanitizer = __tsan_create_fiber(0);
#endif
}

void weft__context_free(struct context *context) {
#if defined(WEFT_ASAN)
    // The dropped frames' red zones would outlive the mapping.
    __asan_unpoison_memory_region(context->stack, context->stack_size);
#elif defined(WEFT_TSAN)
    __tsan_destroy_fiber(context->sanitizer);
#else
    (void)context;
#endif
}

void weft__context_switch(struct context *from, struct context *to) {
#if defined(WEFT_ASAN)
    to->previous = from;
    __sanitizer_start_switch_fiber(&from->sanitizer, to->stack, to->stack_size);
#elif defined(WEFT_TSAN)
    from->sanitizer = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->sanitizer, 0);
#endif
    jump(from, to);
    finish_switch(from);
}

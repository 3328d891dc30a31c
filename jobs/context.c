// Builds and switches contexts, in assembly or with ucontext. Every switch is bracketed for
// AddressSanitizer and announced to ThreadSanitizer, and valgrind is told of every stack.
#include "jobs/context.h"

#include <signal.h>
#include <stdint.h>

#if __has_include(<valgrind/valgrind.h>)
#include <valgrind/valgrind.h>
#else
#define VALGRIND_STACK_REGISTER(start, end) 0
#define VALGRIND_STACK_DEREGISTER(id) (void)(id)
#endif
#ifdef WEFT_TSAN
#include <sanitizer/tsan_interface.h>
#endif

static void finish_switch(struct context *context) {
#ifdef WEFT_ASAN
    weft__asan_enter(&context->asan);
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

// In switch_*.S. The first lays out a frame from which a switch calls `start(context)`. Only
// Windows needs `bottom`.
void *weft__stack_prepare(void *top, void (*start)(struct context *), struct context *context,
                          void *bottom);
void weft__stack_switch(void **save, void *load);

static void prepare(struct context *context, void *stack, size_t size) {
    context->stack_pointer = weft__stack_prepare((char *)stack + size, start, context, stack);
}

static inline __attribute__((always_inline)) void jump(struct context *from, struct context *to) {
    weft__stack_switch(&from->stack_pointer, to->stack_pointer);
}

#endif

void weft__context_init(struct context *context, void *stack, size_t size,
                        void (*entry)(struct context *)) {
    *context = (struct context){.entry = entry};
    prepare(context, stack, size);
    context->valgrind_id = VALGRIND_STACK_REGISTER(stack, (char *)stack + size);
#if defined(WEFT_ASAN)
    context->asan = (struct asan_stack){.bottom = stack, .size = size};
#elif defined(WEFT_TSAN)
    context->tsan_fiber = __tsan_create_fiber(0);
#endif
}

void weft__context_free(struct context *context) {
    VALGRIND_STACK_DEREGISTER(context->valgrind_id);
#if defined(WEFT_ASAN)
    weft__asan_free(&context->asan);
#elif defined(WEFT_TSAN)
    __tsan_destroy_fiber(context->tsan_fiber);
#endif
}

void weft__context_switch(struct context *from, struct context *to, bool in_use) {
    (void)in_use;
#if defined(WEFT_ASAN)
    // Spills the callee-saved registers into this frame, where LeakSanitizer will look.
    __builtin_unwind_init();
    weft__asan_leave(&from->asan, &to->asan, in_use);
#elif defined(WEFT_TSAN)
    from->tsan_fiber = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->tsan_fiber, 0);
#endif
    jump(from, to);
    finish_switch(from);
}

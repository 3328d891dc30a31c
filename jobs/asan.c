// LeakSanitizer scans only the stack that each thread is on, so a waiting stack's frames are
// registered as roots. Only the live part is, or stale pointers below it would hide real leaks.
#include "jobs/asan.h"

#ifdef WEFT_ASAN

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

// These functions read red zones and change the fake stack, so they must not be instrumented.
#define UNCHECKED __attribute__((noinline, no_sanitize_address))

static size_t distance(const void *begin, const void *end) {
    return (size_t)((const char *)end - (const char *)begin);
}

static const void *stack_top(const struct asan_stack *stack) {
    return (const char *)stack->bottom + stack->size;
}

// Locals may be in frames on the fake stack. A real frame points to its fake one.
static UNCHECKED void find_fake_frames(struct asan_stack *stack) {
    stack->live_fake = stack->live_fake_end = NULL;
    for (void *const *word = stack->live;
         stack->fake_stack && (const void *)word < stack_top(stack); word++) {
        void *begin, *end;
        if (!__asan_addr_is_in_fake_stack(stack->fake_stack, *word, &begin, &end)) continue;
        if (!stack->live_fake || begin < stack->live_fake) stack->live_fake = begin;
        if (!stack->live_fake_end || end > stack->live_fake_end) stack->live_fake_end = end;
    }
}

static UNCHECKED void add_roots(struct asan_stack *stack) {
    find_fake_frames(stack);
    __lsan_register_root_region(stack->live, distance(stack->live, stack_top(stack)));
    if (stack->live_fake)
        __lsan_register_root_region(stack->live_fake,
                                    distance(stack->live_fake, stack->live_fake_end));
    stack->has_roots = true;
}

static void remove_roots(struct asan_stack *stack) {
    __lsan_unregister_root_region(stack->live, distance(stack->live, stack_top(stack)));
    if (stack->live_fake)
        __lsan_unregister_root_region(stack->live_fake,
                                      distance(stack->live_fake, stack->live_fake_end));
    stack->has_roots = false;
}

UNCHECKED void weft__asan_leave(struct asan_stack *from, struct asan_stack *to, bool in_use) {
    to->previous = from;
    from->live = in_use ? __builtin_frame_address(0) : NULL;
    from->fake_stack = __asan_get_current_fake_stack();
    if (from->live && from->bottom) add_roots(from);
    __sanitizer_start_switch_fiber(&from->fake_stack, to->bottom, to->size);
}

UNCHECKED void weft__asan_enter(struct asan_stack *stack) {
    // This is also how the bounds of a thread's own stack become known.
    struct asan_stack *previous = stack->previous;
    __sanitizer_finish_switch_fiber(stack->fake_stack, &previous->bottom, &previous->size);
    if (previous->live && !previous->has_roots) add_roots(previous);
    if (stack->has_roots) remove_roots(stack);
}

// A fake stack is freed at the last switch away from its real one. This tells the sanitizer of
// a switch to the stack and of such a last switch back, without making either.
UNCHECKED void weft__asan_free(struct asan_stack *stack) {
    // The dropped frames' red zones would outlive the mapping.
    __asan_unpoison_memory_region(stack->bottom, stack->size);
    if (!stack->fake_stack) return;
    void *own_fake_stack;
    const void *own_stack;
    size_t own_size;
    __sanitizer_start_switch_fiber(&own_fake_stack, stack->bottom, stack->size);
    __sanitizer_finish_switch_fiber(stack->fake_stack, &own_stack, &own_size);
    __sanitizer_start_switch_fiber(NULL, own_stack, own_size);
    __sanitizer_finish_switch_fiber(own_fake_stack, NULL, NULL);
}

#endif

// LeakSanitizer scans only the stack that each thread is on, so a waiting context's frames are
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

static const void *stack_top(const struct context *context) {
    return (const char *)context->stack + context->stack_size;
}

// Locals may be in frames on the fake stack. A real frame points to its fake one.
static UNCHECKED void find_fake_frames(struct context *context) {
    context->live_fake = context->live_fake_end = NULL;
    for (void *const *word = context->live;
         context->sanitizer && (const void *)word < stack_top(context); word++) {
        void *begin, *end;
        if (!__asan_addr_is_in_fake_stack(context->sanitizer, *word, &begin, &end)) continue;
        if (!context->live_fake || begin < context->live_fake) context->live_fake = begin;
        if (!context->live_fake_end || end > context->live_fake_end) context->live_fake_end = end;
    }
}

static UNCHECKED void add_roots(struct context *context) {
    find_fake_frames(context);
    __lsan_register_root_region(context->live, distance(context->live, stack_top(context)));
    if (context->live_fake)
        __lsan_register_root_region(context->live_fake,
                                    distance(context->live_fake, context->live_fake_end));
    context->has_roots = true;
}

static void remove_roots(struct context *context) {
    __lsan_unregister_root_region(context->live, distance(context->live, stack_top(context)));
    if (context->live_fake)
        __lsan_unregister_root_region(context->live_fake,
                                      distance(context->live_fake, context->live_fake_end));
    context->has_roots = false;
}

UNCHECKED void weft__asan_leave(struct context *from, struct context *to, bool in_use) {
    to->previous = from;
    from->live = in_use ? __builtin_frame_address(0) : NULL;
    from->sanitizer = __asan_get_current_fake_stack();
    if (from->live && from->stack) add_roots(from);
    __sanitizer_start_switch_fiber(&from->sanitizer, to->stack, to->stack_size);
}

UNCHECKED void weft__asan_enter(struct context *context) {
    // This is also how the bounds of a thread's own stack become known.
    struct context *previous = context->previous;
    __sanitizer_finish_switch_fiber(context->sanitizer, &previous->stack, &previous->stack_size);
    if (previous->live && !previous->has_roots) add_roots(previous);
    if (context->has_roots) remove_roots(context);
}

// A fake stack is freed when its context leaves for good. This tells the sanitizer of a switch to
// the context and of such a last switch back, without making either.
UNCHECKED void weft__asan_free(struct context *context) {
    // The dropped frames' red zones would outlive the mapping.
    __asan_unpoison_memory_region(context->stack, context->stack_size);
    if (!context->sanitizer) return;
    void *own_fake_stack;
    const void *own_stack;
    size_t own_size;
    __sanitizer_start_switch_fiber(&own_fake_stack, context->stack, context->stack_size);
    __sanitizer_finish_switch_fiber(context->sanitizer, &own_stack, &own_size);
    __sanitizer_start_switch_fiber(NULL, own_stack, own_size);
    __sanitizer_finish_switch_fiber(own_fake_stack, NULL, NULL);
}

#endif

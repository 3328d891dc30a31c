// Makes Criterion and the sanitizers work together, under ctest or run by hand: every report fails
// its test. test/checks plants one fault of each kind to show that it does.
#include <stdlib.h>

const char *__asan_default_options(void);
const char *__ubsan_default_options(void);
const char *__tsan_default_options(void);

// Criterion ignores the exit status of a test that has passed, but not its death by a signal.
// Guard-page tests expect a plain SIGSEGV; add handle_segv=1 to the environment for a backtrace.
const char *__asan_default_options(void) {
    return "abort_on_error=1:handle_segv=0:allocator_may_return_null=1";
}

const char *__ubsan_default_options(void) {
    return "abort_on_error=1:print_stacktrace=1";
}

const char *__tsan_default_options(void) {
    return "halt_on_error=1:abort_on_error=1:handle_segv=0:allocator_may_return_null=1";
}

#if defined(WEFT_THREAD_SANITIZER) && defined(__x86_64__)
// Criterion's sandbox maps its arena at an address made from rand_r, and most such addresses lie in
// ThreadSanitizer's shadow memory. These values put it where the application may map.
int rand_r(unsigned *seed) {
    *seed += 1;
    return (int)(0x350000 + *seed % 0x1000);
}
#endif

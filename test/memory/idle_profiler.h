// Some allocations are made only for a scheduler that has a profiler.
#ifndef WEFT_TEST_MEMORY_IDLE_PROFILER_H
#define WEFT_TEST_MEMORY_IDLE_PROFILER_H

#include <weft/sched.h>

static inline uint64_t begin_no_zone(void *user, const weft_zone *zone) {
    (void)user, (void)zone;
    return 0;
}

static inline void end_no_zone(void *user, uint64_t token) {
    (void)user, (void)token;
}

static inline weft_profiler idle_profiler(void) {
    return (weft_profiler){begin_no_zone, end_no_zone, NULL};
}

#endif

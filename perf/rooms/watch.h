// Runs a runtime for a while in real time, and measures this process meanwhile.
#ifndef PERF_ROOMS_WATCH_H
#define PERF_ROOMS_WATCH_H

#include <weft/runtime.h>

enum { MEMORY_SAMPLES = 11 };

typedef struct measurement {
    double seconds;
    double cpu_percent; ///< Of one core.
    uint64_t ticks;
    double p50_ms, p90_ms, p99_ms, p999_ms, max_ms; ///< Of the ticks' lateness.
    double resident_mib[MEMORY_SAMPLES];            ///< At even intervals, from start to end.
} measurement;

/// Every room's `on_ticked` must call this.
void watch_tick(const weft_room_state *state);

/// Runs the loop for `warm_up_ms`, measures it for `seconds`, and returns with the runtime still
/// going. Returns false if it was stopped first.
bool watch(weft_runtime *runtime, uint64_t warm_up_ms, uint64_t seconds, measurement *result);

#endif

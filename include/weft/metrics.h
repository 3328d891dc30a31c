// What a runtime has measured, as structs and as Prometheus text. Any thread may ask, at any time.
#ifndef WEFT_METRICS_H
#define WEFT_METRICS_H

#include <weft/runtime.h>

WEFT_BEGIN_C

/// The percentiles are within 4%, and favour recent samples: a sample's weight halves with every
/// 2,048 later ones. The other members cover all samples, exactly.
typedef struct weft_timing {
    uint64_t count, sum_ns, max_ns;
    uint64_t p50_ns, p90_ns, p99_ns;
} weft_timing;

/// Totals since the room was added, then its present state.
typedef struct weft_room_stats {
    uint64_t ticks;
    uint64_t failures;  ///< Ticks that returned one.
    uint64_t fallbacks; ///< Ticks that took the serial fallback.
    uint64_t overruns;  ///< Ticks that ended after the next one's deadline.
    uint64_t slips;     ///< Deadlines that were given up.
    uint64_t overloads; ///< Times that overload started.
    uint64_t rescues;   ///< Jobs that ran on a background thread, as every worker was held.
    uint64_t inputs;    ///< Taken by the inbox.
    uint64_t inputs_refused;
    uint64_t checkpoints, checkpoint_failures;
    uint64_t checkpoint_tick; ///< The tick that would follow the last checkpoint written.
    uint64_t inbox_depth;
    uint64_t queue_depth; ///< Events left in all of the world's queues by the last tick.
    uint64_t entities, systems;
    bool paused, overloaded;
    weft_timing lateness, duration; ///< See weft_room_state.
} weft_room_stats;

WEFT_API weft_status weft_room_get_stats_sized(weft_runtime *runtime, weft_room room,
                                               weft_room_stats *stats, size_t stats_size);

WEFT_INLINE weft_status weft_room_get_stats(weft_runtime *runtime, weft_room room,
                                            weft_room_stats *stats) {
    return weft_room_get_stats_sized(runtime, room, stats, sizeof *stats);
}

typedef struct weft_system_stats {
    char name[WEFT_MAX_NAME + 1];
    uint64_t runs, skips, failures;
    weft_timing work; ///< Summed over the workers, in the ticks that the scheduler timed.
} weft_system_stats;

WEFT_API weft_status weft_room_get_system_stats_sized(weft_runtime *runtime, weft_room room,
                                                      size_t index, weft_system_stats *stats,
                                                      size_t stats_size);

/// Lists the systems of the room's last tick in plan order; WEFT_ERR_UNKNOWN, quietly, past the
/// last.
WEFT_INLINE weft_status weft_room_get_system_stats(weft_runtime *runtime, weft_room room,
                                                   size_t index, weft_system_stats *stats) {
    return weft_room_get_system_stats_sized(runtime, room, index, stats, sizeof *stats);
}

/// How many there are now. For the pool's counters, see weft_pool_get_stats().
typedef struct weft_runtime_stats {
    uint64_t rooms, tasks, waits;
} weft_runtime_stats;

WEFT_API void weft_runtime_get_stats_sized(weft_runtime *runtime, weft_runtime_stats *stats,
                                           size_t stats_size);

/// A NULL runtime gives zeros.
WEFT_INLINE void weft_runtime_get_stats(weft_runtime *runtime, weft_runtime_stats *stats) {
    weft_runtime_get_stats_sized(runtime, stats, sizeof *stats);
}

/// Writes all of the above, each queue's depth and the pool's counters in Prometheus's text format
/// 0.0.4. Any name is safe in it. The sink is called with no lock held.
WEFT_API weft_status weft_runtime_write_metrics(weft_runtime *runtime, weft_sink sink);

WEFT_END_C

#endif

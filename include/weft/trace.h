// Tracing: a profiler that records zones in memory, and writes them as Chrome trace JSON.
//
// Any thread may make any call but weft_trace_destroy(), also while others record. Threads record
// into memory of their own, with no lock.
#ifndef WEFT_TRACE_H
#define WEFT_TRACE_H

#include <weft/world.h>

WEFT_BEGIN_C

#define WEFT_MAX_TRACE_THREADS 4096 ///< The zones of any further threads are dropped.

typedef struct weft_trace weft_trace;

typedef struct weft_trace_desc {
    weft_allocator allocator;
    weft_diagnostics diagnostics;
    /// Bounds the memory for zones, which take 40 bytes each; default 64 MiB. Threads take it 16
    /// KiB at a time. Once it is used up, or the allocator refuses, new zones are dropped and
    /// counted.
    size_t max_bytes;
} weft_trace_desc;

WEFT_API weft_trace *weft_trace_create_sized(const weft_trace_desc *desc, size_t desc_size);

/// Returns a trace that is recording, or NULL.
WEFT_INLINE weft_trace *weft_trace_create(const weft_trace_desc *desc) {
    return weft_trace_create_sized(desc, sizeof *desc);
}

/// Destroy the pools and schedulers that have its profiler first. NULL is ignored.
WEFT_API void weft_trace_destroy(weft_trace *trace);

/// Returns hooks for the `.profiler` of any number of pools and schedulers. For NULL they are none.
WEFT_API weft_profiler weft_trace_profiler(weft_trace *trace);

/// Zones that begin while a trace is paused are neither kept nor counted. NULL is ignored.
WEFT_API void weft_trace_set_paused(weft_trace *trace, bool paused);

/// Counts the zones that found no room.
WEFT_API uint64_t weft_trace_dropped(const weft_trace *trace);

typedef struct weft_trace_zone {
    weft_zone zone;            ///< Its name is a copy, which lasts as long as the trace.
    uint32_t thread;           ///< Numbered from 0, in the order that they first recorded.
    uint64_t begin_ns, end_ns; ///< Since the trace was made. An open zone ends at the call.
} weft_trace_zone;

typedef void weft_trace_zone_fn(const weft_trace_zone *zone, void *user);

/// Visits the zones that began before this call: thread by thread, each in order of beginning.
/// Fails only for a null argument.
WEFT_API weft_status weft_trace_each(const weft_trace *trace, weft_trace_zone_fn *visit,
                                     void *user);

/// Writes those zones as JSON that Perfetto and chrome://tracing open, with a track for each
/// thread. A zone that does not nest there, because fibers took turns, becomes an async slice.
/// Returns WEFT_ERR_FAILED if the sink does.
WEFT_API weft_status weft_trace_write(const weft_trace *trace, weft_sink sink);

WEFT_END_C

#endif

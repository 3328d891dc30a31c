// The inspector: a web page, and JSON routes, that show a running simulation (docs/inspector.md).
// This is the library weft_inspect, which is built where Jansson and libmicrohttpd are found.
//
// It serves on threads of its own, from snapshots that it has taken between ticks. Its memory is
// the C library's, except for those.
#ifndef WEFT_INSPECT_H
#define WEFT_INSPECT_H

#include <weft/runtime.h>
#include <weft/snapshot.h>

WEFT_BEGIN_C

#define WEFT_MAX_INSPECT_TOKEN 128 ///< Characters.

typedef struct weft_inspector weft_inspector;

typedef struct weft_inspected_save {
    const char *name;
    const weft_snapshot *snapshot; ///< The inspector takes a reference of its own.
    uint64_t reserved[2];          ///< Must be zero.
} weft_inspected_save;

/// Give one of `sched`, `runtime` and `saves`. A scheduler or a runtime has one inspector at most.
typedef struct weft_inspector_desc {
    /// Make the call between its ticks. While the page has it paused, the call that starts its next
    /// tick waits.
    weft_sched *sched;
    /// All of its rooms are shown, now and later. Any thread may make the call.
    weft_runtime *runtime;
    const weft_inspected_save *saves; ///< With different names.
    size_t save_count;
    /// Serves just the runtime's /metrics, with no token and under any host name. The runtime can
    /// have another inspector too.
    bool metrics_only;

    const char *title; ///< Heads the page; default: "Weft".
    /// The IPv4 or IPv6 address to listen on; default: 127.0.0.1. On one that is not loopback, even
    /// reading needs the token, which travels unencrypted.
    const char *host;
    uint16_t port;         ///< Default: any free one.
    const char *host_name; ///< One more name that requests may have as their Host.

    /// Lets whoever has the token pause, step, edit, switch systems and turn the history on.
    bool control;
    const char *token; ///< Letters, digits and "-._~"; default: a random one.

    bool history;         ///< Keeps recent ticks from the start.
    size_t history_bytes; ///< What they may take, over all rooms; default 256 MiB.

    weft_diagnostics diagnostics; ///< Gets the failures of the calls below, and none of clients'.
} weft_inspector_desc;

WEFT_API weft_inspector *weft_inspector_create_sized(const weft_inspector_desc *desc,
                                                     size_t desc_size);

/// Returns an inspector that is listening, or NULL.
WEFT_INLINE weft_inspector *weft_inspector_create(const weft_inspector_desc *desc) {
    return weft_inspector_create_sized(desc, sizeof *desc);
}

/// The address to open, with the token if there is one. It lasts as long as the inspector. Any
/// thread may make these two calls; NULL gives "" and 0.
WEFT_API const char *weft_inspector_url(const weft_inspector *inspector);
WEFT_API uint16_t weft_inspector_port(const weft_inspector *inspector);

/// Does for the page what the start of a tick would, and like that waits while it is paused. Call
/// it now and then, on the thread that uses `sched`, while that is not ticking. Without a `sched`,
/// and for NULL, it does nothing.
WEFT_API void weft_inspector_poll(weft_inspector *inspector);

/// Closes the port, and lets a paused `sched` go on. Any thread may call it, until the inspector is
/// destroyed. NULL is ignored.
WEFT_API void weft_inspector_stop(weft_inspector *inspector);

/// Stops it and frees it: before its runtime is destroyed, and for a `sched` between its ticks or
/// after it has gone. Paused rooms stay paused. NULL is ignored.
WEFT_API void weft_inspector_destroy(weft_inspector *inspector);

WEFT_END_C

#endif

// Writes a trace as Chrome trace JSON. Viewers drop slices that overlap on a thread without
// nesting, so a zone becomes a thread's slice only if it fits inside the one that is open there.

#include <inttypes.h>
#include <stdarg.h>

#include "ecs/base/text.h"
#include "sched/trace/json_string.h"
#include "sched/trace/trace.h"

enum { MAX_DEPTH = 256 }; // Deeper zones become async slices too.

typedef struct chrome_writer {
    const weft_sink *sink;
    bool ok;
    uint32_t thread;
    uint64_t async_slices;
    size_t depth;
    uint64_t open_ends[MAX_DEPTH];
} chrome_writer;

PRINTF(2) static void print(chrome_writer *out, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    out->ok = out->ok && out->sink->write(out->sink->user, text, strlen(text));
}

// In microseconds, without the locale's decimal point.
static void print_time(chrome_writer *out, const char *key, uint64_t ns) {
    print(out, ",\"%s\":%" PRIu64 ".%03u", key, ns / 1000, (unsigned)(ns % 1000));
}

// Leaves the event's object open.
static void begin_event(chrome_writer *out, const weft_trace_zone *zone, char phase, uint64_t ns) {
    static const struct {
        const char *category, *detail;
    } kinds[] = {
        [WEFT_ZONE_TICK] = {"tick", "number"}, [WEFT_ZONE_SYSTEM] = {"system", NULL},
        [WEFT_ZONE_VIEW] = {"view", "rows"},   [WEFT_ZONE_COMMANDS] = {"commands", NULL},
        [WEFT_ZONE_JOB] = {"job", NULL},       [WEFT_ZONE_STEAL] = {"steal", "victim"},
        [WEFT_ZONE_SLEEP] = {"sleep", NULL},   [WEFT_ZONE_WAIT] = {"wait", NULL},
        [WEFT_ZONE_SPACE] = {"space", NULL},   [WEFT_ZONE_MAIL] = {"mail", NULL},
    };
    const size_t kind = (size_t)zone->zone.kind;
    const bool known = kind < sizeof kinds / sizeof *kinds;
    print(out, ",\n{\"ph\":\"%c\",\"pid\":1,\"tid\":%u,\"cat\":\"%s\",\"name\":", phase,
          zone->thread + 1, known ? kinds[kind].category : "other");
    out->ok = out->ok && weft__write_json_string(out->sink, zone->zone.name);
    print_time(out, "ts", ns);
    if (known && kinds[kind].detail) {
        print(out, ",\"args\":{\"%s\":%" PRIu64 "}", kinds[kind].detail, zone->zone.detail);
    }
}

static void begin_thread(chrome_writer *out, uint32_t thread) {
    out->thread = thread;
    out->depth = 0;
    print(out,
          ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%u,\"name\":\"thread_name\","
          "\"args\":{\"name\":\"thread %u\"}}",
          thread + 1, thread);
}

// Opens the zone on its thread, if it nests there.
static bool nest(chrome_writer *out, const weft_trace_zone *zone) {
    while (out->depth && out->open_ends[out->depth - 1] <= zone->begin_ns) out->depth--;
    if (out->depth == MAX_DEPTH) return false;
    if (out->depth && out->open_ends[out->depth - 1] < zone->end_ns) return false;
    out->open_ends[out->depth++] = zone->end_ns;
    return true;
}

static void write_zone(const weft_trace_zone *zone, void *user) {
    chrome_writer *const out = user;
    if (!out->ok) return;
    if (zone->thread != out->thread) begin_thread(out, zone->thread);
    if (zone->zone.kind == WEFT_ZONE_STEAL) {
        begin_event(out, zone, 'i', zone->begin_ns);
        print(out, ",\"s\":\"t\"}");
    } else if (nest(out, zone)) {
        begin_event(out, zone, 'X', zone->begin_ns);
        print_time(out, "dur", zone->end_ns - zone->begin_ns);
        print(out, "}");
    } else {
        begin_event(out, zone, 'b', zone->begin_ns);
        print(out, ",\"id\":%" PRIu64 "}", ++out->async_slices);
        begin_event(out, zone, 'e', zone->end_ns);
        print(out, ",\"id\":%" PRIu64 "}", out->async_slices);
    }
}

weft_status weft_trace_write(const weft_trace *trace, weft_sink sink) {
    if (!trace || !sink.write) {
        return weft__trace_fail(
            trace, WEFT_ERR_INVALID,
            "weft_trace_write() needs a trace, and a sink with a write function");
    }
    chrome_writer out = {.sink = &sink, .ok = true, .thread = UINT32_MAX};
    print(&out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
                "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"weft\"}}");
    weft_trace_each(trace, write_zone, &out);
    print(&out, "\n],\"otherData\":{\"dropped_zones\":%" PRIu64 "}}\n", weft_trace_dropped(trace));
    if (out.ok) return WEFT_OK;
    return weft__trace_fail(
        trace, WEFT_ERR_FAILED,
        "the sink refused the trace's bytes; the trace is kept, so write it again");
}

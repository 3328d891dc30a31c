// Metrics as Prometheus text. The format wants each family's lines together, so a pass over the
// rooms fills one buffer a family, and the sink is called afterwards, with no lock held.
#include "ecs/base/utf8.h"
#include "runtime/buffer.h"
#include "runtime/meters.h"
#include "runtime/room_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// Each is (key, name, type, help). In the first three lists the key is a member of their stats.
#define ROOM_FAMILIES(X)                                                                           \
    X(ticks, "room_ticks_total", "counter", "Ticks run.")                                          \
    X(failures, "room_failures_total", "counter", "Ticks that returned a failure.")                \
    X(fallbacks, "room_fallbacks_total", "counter", "Ticks that took the serial fallback.")        \
    X(overruns, "room_overruns_total", "counter", "Ticks that ended after the next deadline.")     \
    X(slips, "room_slips_total", "counter", "Deadlines given up.")                                 \
    X(overloads, "room_overloads_total", "counter", "Times that overload started.")                \
    X(rescues, "room_rescues_total", "counter", "Jobs moved to a background thread.")              \
    X(inputs, "room_inputs_total", "counter", "Inputs taken by the inbox.")                        \
    X(inputs_refused, "room_inputs_refused_total", "counter", "Inputs that found it full.")        \
    X(checkpoints, "room_checkpoints_total", "counter", "Checkpoints written.")                    \
    X(checkpoint_failures, "room_checkpoint_failures_total", "counter", "Checkpoints lost.")       \
    X(checkpoint_tick, "room_checkpoint_tick", "gauge", "The tick after the last checkpoint.")     \
    X(inbox_depth, "room_inbox_depth", "gauge", "Inputs waiting for a tick.")                      \
    X(entities, "room_entities", "gauge", "Living entities.")                                      \
    X(paused, "room_paused", "gauge", "1 while paused.")                                           \
    X(overloaded, "room_overloaded", "gauge", "1 while overloaded.")
#define POOL_FAMILIES(X)                                                                           \
    X(submitted, "pool_jobs_submitted_total", "counter", "Jobs queued.")                           \
    X(started, "pool_jobs_started_total", "counter", "Jobs begun.")                                \
    X(steals, "pool_steals_total", "counter", "Jobs taken from another thread.")                   \
    X(sleeps, "pool_sleeps_total", "counter", "Times that a thread slept.")                        \
    X(suspensions, "pool_suspensions_total", "counter", "Waits that left their stack.")            \
    X(queued, "pool_jobs_queued", "gauge", "Jobs in the queues.")                                  \
    X(stacks, "pool_stacks", "gauge", "Fiber stacks mapped.")                                      \
    X(threads, "pool_threads", "gauge", "Threads that the pool runs.")
#define RUNTIME_FAMILIES(X)                                                                        \
    X(rooms, "rooms", "gauge", "Rooms in the runtime.")                                            \
    X(tasks, "tasks", "gauge", "Background tasks that have not ended.")                            \
    X(waits, "waits", "gauge", "Pending waits for timers and requests.")
#define OTHER_FAMILIES(X)                                                                          \
    X(lateness, "room_lateness_seconds", "summary", "From a tick's deadline to its start.")        \
    X(duration, "room_tick_seconds", "summary", "A tick with its hooks on the pool.")              \
    X(queue_depth, "queue_depth", "gauge", "Events left by the last tick.")                        \
    X(system_runs, "system_runs_total", "counter", "Ticks in which the system ran.")               \
    X(system_skips, "system_skips_total", "counter", "Ticks in which it was skipped.")             \
    X(system_failures, "system_failures_total", "counter", "Ticks in which it failed.")            \
    X(system_work, "system_work_seconds", "summary", "Its work in the timed ticks.")
#define FAMILIES(X) RUNTIME_FAMILIES(X) ROOM_FAMILIES(X) OTHER_FAMILIES(X) POOL_FAMILIES(X)

#define AS_ENUM(key, name, type, help) FAMILY_##key,
enum family { FAMILIES(AS_ENUM) FAMILY_COUNT };

#define AS_ROW(key, name, type, help)                                                              \
    {"weft_" name, "# HELP weft_" name " " help "\n# TYPE weft_" name " " type "\n"},
static const struct { const char *name, *heading; } families[] = {FAMILIES(AS_ROW)};

struct page {
    struct buffer lines[FAMILY_COUNT];
    struct buffer labels; ///< Of the lines being written, without the braces.
};

static void put(struct buffer *buffer, const char *text) {
    weft__buffer_append(buffer, text, strlen(text));
}

static bool reads_as_spelt_byte(const char *text) {
    return text[0] == '\\' && text[1] == 'x' && strspn(text + 2, "0123456789abcdef") >= 2;
}

// A control character or stray byte is spelt \xNN. So is the backslash of a name that itself has
// such a spelling, so that two names never give one label.
static void add_label(struct buffer *labels, const char *key, const char *value) {
    if (labels->size) put(labels, ",");
    put(labels, key);
    put(labels, "=\"");
    for (const unsigned char *at = (const unsigned char *)value; *at;) {
        const size_t size = weft__utf8_length((const char *)at);
        if (*at == '\n') {
            put(labels, "\\n");
        } else if (!size || *at < ' ' || reads_as_spelt_byte((const char *)at)) {
            char spelt[8];
            snprintf(spelt, sizeof spelt, "\\\\x%02x", *at);
            put(labels, spelt);
        } else {
            if (*at == '"' || *at == '\\') put(labels, "\\");
            weft__buffer_append(labels, at, size);
        }
        at += size ? size : 1;
    }
    put(labels, "\"");
}

static void add_line(struct page *page, enum family family, const char *suffix,
                     const char *more_labels, const char *value) {
    struct buffer *lines = &page->lines[family];
    put(lines, families[family].name);
    put(lines, suffix);
    if (page->labels.size) {
        put(lines, "{");
        weft__buffer_append(lines, page->labels.bytes, page->labels.size);
        put(lines, more_labels);
        put(lines, "}");
    }
    put(lines, " ");
    put(lines, value);
    put(lines, "\n");
}

struct number_text {
    char text[32];
};

static struct number_text whole(uint64_t value) {
    struct number_text number;
    snprintf(number.text, sizeof number.text, "%" PRIu64, value);
    return number;
}

// Not with %f, whose decimal point follows the locale.
static struct number_text seconds(uint64_t ns) {
    struct number_text number;
    snprintf(number.text, sizeof number.text, "%" PRIu64 ".%09" PRIu64, ns / 1000000000,
             ns % 1000000000);
    return number;
}

static void add_count(struct page *page, enum family family, uint64_t value) {
    add_line(page, family, "", "", whole(value).text);
}

static void add_summary(struct page *page, enum family family, weft_timing timing) {
    static const char *const quantiles[] = {",quantile=\"0.5\"", ",quantile=\"0.9\"",
                                            ",quantile=\"0.99\""};
    const uint64_t values[] = {timing.p50_ns, timing.p90_ns, timing.p99_ns};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        const struct number_text value =
            timing.count ? seconds(values[i]) : (struct number_text){"NaN"};
        add_line(page, family, "", quantiles[i], value.text);
    }
    add_line(page, family, "_sum", "", seconds(timing.sum_ns).text);
    add_line(page, family, "_count", "", whole(timing.count).text);
}

#define ADD_MEMBER(key, name, type, help) add_count(page, FAMILY_##key, stats.key);

static void add_room(struct page *page, const struct room *room) {
    const weft_room_stats stats = weft__meters_read(room);
    add_label(&page->labels, "room", room->name);
    const size_t room_label = page->labels.size;
    ROOM_FAMILIES(ADD_MEMBER)
    add_summary(page, FAMILY_lateness, stats.lateness);
    add_summary(page, FAMILY_duration, stats.duration);
    for (size_t i = 0; i < room->queue_count; i++) {
        add_label(&page->labels, "queue", room->queues[i].name);
        add_count(page, FAMILY_queue_depth, room->queues[i].depth);
        page->labels.size = room_label;
    }
    for (size_t i = 0; i < room->system_count; i++) {
        const struct system_meter *meter = room->systems[i];
        add_label(&page->labels, "system", meter->name);
        add_count(page, FAMILY_system_runs, meter->runs);
        add_count(page, FAMILY_system_skips, meter->skips);
        add_count(page, FAMILY_system_failures, meter->failures);
        add_summary(page, FAMILY_system_work, weft__histogram_read(&meter->work));
        page->labels.size = room_label;
    }
    page->labels.size = 0;
}

static void add_pool(struct page *page, const weft_pool *pool) {
    weft_pool_stats stats;
    weft_pool_get_stats(pool, &stats);
    POOL_FAMILIES(ADD_MEMBER)
}

static void fill(struct page *page, weft_runtime *runtime) {
    weft_runtime_stats stats;
    weft_runtime_get_stats(runtime, &stats);
    RUNTIME_FAMILIES(ADD_MEMBER)
    add_pool(page, runtime->desc.pool);
    struct room_walk walk = weft__room_walk_begin(runtime);
    for (struct room *room; (room = weft__room_lock_next(runtime, &walk));) {
        add_room(page, room);
        uv_mutex_unlock(&room->lock);
    }
}

static weft_status deliver(const struct page *page, const struct env *env, const weft_sink *sink) {
    bool failed = page->labels.failed;
    for (size_t i = 0; i < FAMILY_COUNT; i++) failed |= page->lines[i].failed;
    if (failed) return weft__env_no_memory(env, "write metrics");
    for (size_t i = 0; i < FAMILY_COUNT; i++) {
        const struct buffer *lines = &page->lines[i];
        if (!lines->size) continue;
        if (!sink->write(sink->user, families[i].heading, strlen(families[i].heading)) ||
            !sink->write(sink->user, lines->bytes, lines->size))
            return weft__env_fail(env, WEFT_ERR_FAILED, "the sink refused the metrics");
    }
    return WEFT_OK;
}

weft_status weft_runtime_write_metrics(weft_runtime *runtime, weft_sink sink) {
    if (!runtime || !sink.write)
        return refuse_null(runtime, "weft_runtime_write_metrics", "a runtime and a sink");
    struct page page = {.labels.env = &runtime->env};
    for (size_t i = 0; i < FAMILY_COUNT; i++) page.lines[i].env = &runtime->env;
    fill(&page, runtime);
    const weft_status status = deliver(&page, &runtime->env, &sink);
    for (size_t i = 0; i < FAMILY_COUNT; i++) weft__buffer_free(&page.lines[i]);
    weft__buffer_free(&page.labels);
    return status;
}

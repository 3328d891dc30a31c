// A trace keeps what it is given within its bound, and always writes JSON that a viewer accepts.
#include "perf/output.h"
#include "test/perf/shell.h"
#include "test/support/alloc.h"
#include "test/support/fixture_recorder.h"
#include <weft/jobs.h>
#include <weft/trace.h>

TestSuite(trace, .init = enter_temporary_folder, .fini = remove_temporary_folder);

static uint64_t begin(weft_trace *trace, weft_zone_kind kind, const char *name) {
    const weft_profiler hooks = weft_trace_profiler(trace);
    return hooks.begin(hooks.user, &(weft_zone){kind, name, 7});
}

static void end(weft_trace *trace, uint64_t token) {
    const weft_profiler hooks = weft_trace_profiler(trace);
    hooks.end(hooks.user, token);
}

static void count_zone(const weft_trace_zone *zone, void *count) {
    if (zone->begin_ns <= zone->end_ns && zone->zone.detail == 7) ++*(size_t *)count;
}

static size_t count_zones(const weft_trace *trace) {
    size_t count = 0;
    cr_assert_eq(weft_trace_each(trace, count_zone, &count), WEFT_OK);
    return count;
}

static const char *written(const weft_trace *trace) {
    FILE *const file = output_open("trace.json");
    const weft_sink sink = output_sink(file);
    cr_assert_eq(weft_trace_write(trace, sink), WEFT_OK);
    cr_assert(output_close(file, "trace.json"));
    return parsed("trace", "trace.json");
}

Test(trace, names_are_copied_and_stay_text) {
    weft_trace *const trace = weft_trace_create(NULL);
    char name[64] = HOSTILE_NAME;
    end(trace, begin(trace, WEFT_ZONE_SYSTEM, name));
    snprintf(name, sizeof name, "at the same address");
    end(trace, begin(trace, WEFT_ZONE_STEAL, name));
    memset(name, 0, sizeof name);
    cr_assert_str_eq(written(trace), "X system " HOSTILE_AS_READ "\ni steal at the same address\n");
    weft_trace_destroy(trace);
}

static void let_time_pass(weft_trace *trace) {
    for (int i = 0; i < 100; i++) end(trace, begin(trace, WEFT_ZONE_VIEW, "view"));
}

Test(trace, zones_that_cross_a_fiber_wait_become_async_and_open_ones_end_at_the_write) {
    weft_trace *const trace = weft_trace_create(NULL);
    const uint64_t first = begin(trace, WEFT_ZONE_JOB, "first");
    const uint64_t wait = begin(trace, WEFT_ZONE_WAIT, "wait");
    const uint64_t second = begin(trace, WEFT_ZONE_JOB, "second");
    let_time_pass(trace);
    end(trace, wait);
    end(trace, first);
    let_time_pass(trace);
    end(trace, second);
    begin(trace, WEFT_ZONE_SLEEP, "open");
    cr_assert_str_eq(written(trace), "X job first\nX sleep open\nX view view\nX wait wait\n"
                                     "b job second\ne job second\n");
    weft_trace_destroy(trace);
}

Test(trace, a_full_one_drops_and_counts_and_a_paused_one_does_neither) {
    test_allocator memory = {0};
    weft_trace *const trace = weft_trace_create(
        &(weft_trace_desc){.allocator = test_allocator_hooks(&memory), .max_bytes = 40000});
    const size_t empty = memory.live_bytes;
    for (int i = 0; i < 50; i++) {
        weft_trace_set_paused(trace, i < 10);
        let_time_pass(trace);
    }
    cr_assert_leq(memory.live_bytes - empty, 40000);
    cr_assert(count_zones(trace) > 500 && weft_trace_dropped(trace) > 0);
    cr_assert_eq(count_zones(trace) + weft_trace_dropped(trace), 4000);
    weft_trace_destroy(trace);
    cr_assert(test_allocator_clean(&memory));
}

Test(trace, survives_each_allocation_failing) {
    for (size_t granted = 0; granted < 4; granted++) {
        static recorder log;
        test_allocator memory = {0};
        test_allocator_refuse(&memory, granted, 1);
        weft_trace *const trace = weft_trace_create(
            &(weft_trace_desc){test_allocator_hooks(&memory), recorder_hooks(&log), 0});
        cr_assert(granted ? trace != NULL : recorder_has(&log, WEFT_ERR_NO_MEMORY, "trace"));
        for (int i = 0; trace && i < 10; i++) let_time_pass(trace);
        if (trace) cr_assert_eq(count_zones(trace) + weft_trace_dropped(trace), 1000);
        weft_trace_destroy(trace);
        cr_assert(memory.refused == 1 && test_allocator_clean(&memory));
    }
}

static bool refuse_bytes(void *user, const void *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return false;
}

Test(trace, bad_arguments_and_a_failing_sink_are_reported) {
    static recorder log;
    test_allocator memory = {0};
    weft_trace_desc desc = {.diagnostics = recorder_hooks(&log)};
    weft_trace *const trace = weft_trace_create(&desc);
    cr_assert_eq(weft_trace_write(trace, (weft_sink){0}), WEFT_ERR_INVALID);
    cr_assert_eq(weft_trace_each(trace, NULL, NULL), WEFT_ERR_INVALID);
    cr_assert_eq(weft_trace_write(trace, (weft_sink){.write = refuse_bytes}), WEFT_ERR_FAILED);
    cr_assert(log.count == 3 && recorder_has(&log, WEFT_ERR_FAILED, "sink"));
    weft_trace_destroy(trace);

    const struct {
        weft_trace_desc known;
        uint64_t newer;
    } longer = {desc, 1};
    cr_assert_null(weft_trace_create_sized(&longer.known, sizeof longer));
    cr_assert(recorder_has(&log, WEFT_ERR_VERSION, "newer"));
    desc.allocator.allocate = test_allocator_hooks(&memory).allocate;
    cr_assert_null(weft_trace_create(&desc));
    cr_assert(recorder_has(&log, WEFT_ERR_INVALID, "both"));
}

static void record_or_read(size_t first, size_t last, void *trace) {
    (void)last;
    size_t count = 0;
    if (first % 16 == 0) weft_trace_each(trace, count_zone, &count);
    let_time_pass(trace);
}

Test(trace, threads_record_while_others_read) {
    weft_trace *const trace = weft_trace_create(NULL);
    weft_pool *const pool = weft_pool_create(&(weft_pool_desc){.workers = 7});
    weft_pool_for(pool, 200, 1, record_or_read, trace);
    weft_pool_destroy(pool);
    cr_assert_eq(count_zones(trace), 200 * 100);
    weft_trace_destroy(trace);
}

static weft_pool *waiting_pool;
static weft_job_event turns[9];

static void take_turn(void *turn) {
    weft_job_event_set((weft_job_event *)turn + 1);
    weft_pool_wait_event(waiting_pool, turn);
}

static void close_ring(void *unused) {
    (void)unused;
    weft_job_event_set(&turns[0]);
}

Test(trace, a_pool_whose_fibers_wait_gives_a_valid_file) {
    weft_trace *const trace = weft_trace_create(NULL);
    waiting_pool =
        weft_pool_create(&(weft_pool_desc){.workers = 1, .profiler = weft_trace_profiler(trace)});
    weft_group group = {0};
    for (int i = 0; i < 8; i++) {
        weft_pool_submit(waiting_pool, &group, take_turn, &turns[i]);
        if (i == 3) weft_pool_submit(waiting_pool, &group, close_ring, NULL);
    }
    weft_pool_wait(waiting_pool, &group);
    weft_pool_destroy(waiting_pool);
    const char *const events = written(trace);
    EXPECT_TEXT(events, "X job ");
    EXPECT_TEXT(events, " wait ");
    weft_trace_destroy(trace);
}

// Metrics: the counts, the percentiles, and text that any name is safe in.
#include "runtime/histogram.h"
#include "test/runtime/runtime_fixture.h"

#include <stdatomic.h>

static simulation sim, other;
static weft_buffer page;

static void set_up(void) {
    rt_open(2);
}

static void tear_down(void) {
    rt_close();
    sim_close(&sim);
    sim_close(&other);
    weft_buffer_free(&page);
}

static bool near(uint64_t got, uint64_t wanted) {
    return got >= wanted - wanted / 25 && got <= wanted + wanted / 25;
}

static const char *scrape(void) {
    const weft_sink sink = weft_buffer_sink(&page);
    page.size = 0;
    CHECK_OK(weft_runtime_write_metrics(rt.runtime, sink));
    sink.write(sink.user, "", 1);
    return (const char *)page.bytes;
}

static void take_time(const weft_room_state *state) {
    rt.now += (state->tick + 1) * 10000;
}

RUNTIME_TEST(metrics, percentiles_follow_the_ticks) {
    ADD_ROOM(&sim, .name = "hall", .after_tick = take_time);
    const uint64_t origin = rt.now;
    for (uint64_t tick = 0; tick < 100; tick++)
        rt_pass(origin + tick * PERIOD + (tick >= 98 ? 5 * MS : 0) - rt.now);
    const weft_room_stats stats = stats_of(&sim);
    CHECK(stats.ticks == 100 && stats.entities == 100 && stats.systems == 3);
    CHECK(stats.duration.count == 100 && stats.duration.sum_ns == 50500000 &&
          stats.duration.max_ns == MS);
    CHECK(near(stats.duration.p50_ns, 500000) && near(stats.duration.p90_ns, 900000) &&
          near(stats.duration.p99_ns, 990000));
    CHECK(stats.lateness.p90_ns == 0 && near(stats.lateness.p99_ns, 5 * MS));
    const char *text = scrape();
    CHECK_CONTAINS(text, "\nweft_room_tick_seconds_sum{room=\"hall\"} 0.050500000\n");
    CHECK_CONTAINS(text,
                   "\nweft_room_lateness_seconds{room=\"hall\",quantile=\"0.5\"} 0.000000000\n");
    CHECK_CONTAINS(text, "\nweft_room_ticks_total{room=\"hall\"} 100\n");
    CHECK_CONTAINS(text, "\nweft_pool_jobs_started_total ");
}

RUNTIME_TEST(metrics, percentiles_are_close_at_every_scale_and_forget_the_past) {
    for (uint64_t ns = 1; ns < (uint64_t)1 << 40; ns += ns / 7 + 1) {
        struct histogram histogram = {0};
        for (int i = 0; i < 3; i++) weft__histogram_add(&histogram, i ? ns : UINT64_MAX / 2);
        CHECK(near(weft__histogram_read(&histogram).p50_ns, ns));
    }
    struct histogram histogram = {0};
    for (int i = 0; i < 100000; i++) weft__histogram_add(&histogram, i < 80000 ? MS : 1000);
    const weft_timing timing = weft__histogram_read(&histogram);
    CHECK(near(timing.p99_ns, 1000) && timing.max_ns == MS && timing.count == 100000);
}

static weft_system_stats system_at(size_t index) {
    weft_system_stats stats = {0};
    CHECK_OK(weft_room_get_system_stats(rt.runtime, sim.room, index, &stats));
    return stats;
}

RUNTIME_TEST(metrics, systems_keep_their_counts_when_the_plan_changes) {
    ADD_ROOM(&sim, .name = "hall");
    sim.fail_at = 2;
    CHECK_OK(sim_post(&sim, 1));
    for (int i = 0; i < 3; i++) rt_pass(PERIOD);
    EXPECT_REPORT(WEFT_ERR_FAILED, "parsley");
    weft_sched_remove(sim.sched, weft_sched_find(sim.sched, "stir"));
    weft_sched_add(sim.sched, &(weft_system_desc){.name = "early",
                                                  .stage = WEFT_STAGE_FIRST,
                                                  .access = {weft_consumes(sim.nudges)},
                                                  .run = run_nothing,
                                                  .disabled = true});
    CHECK_OK(sim_post(&sim, 2));
    rt_pass(PERIOD);

    const weft_system_stats early = system_at(0), absorb = system_at(1), garnish = system_at(2);
    CHECK(!strcmp(early.name, "early") && early.runs == 0 && early.skips == 1);
    CHECK(!strcmp(absorb.name, "absorb") && absorb.runs == 2 && absorb.skips == 2);
    CHECK(garnish.runs == 4 && garnish.failures == 1 && garnish.work.count == 4 &&
          garnish.work.p50_ns > 0);
    weft_system_stats past;
    CHECK_EQ(weft_room_get_system_stats(rt.runtime, sim.room, 3, &past), WEFT_ERR_UNKNOWN);
    CHECK_EQ(stats_of(&sim).queue_depth, 1);
    const char *text = scrape();
    CHECK_CONTAINS(text, "\nweft_queue_depth{room=\"hall\",queue=\"Nudge\"} 1\n");
    CHECK_CONTAINS(
        text, "\nweft_system_work_seconds{room=\"hall\",system=\"early\",quantile=\"0.9\"} NaN\n");
    CHECK(!strstr(text, "stir"));
}

// Every sample has one line, which follows its own family's heading, and each heading comes once.
static void check_grouped(const char *text) {
    char family[128] = "";
    for (const char *line = text; *line; line = strchr(line, '\n') + 1) {
        if (sscanf(line, "# HELP %127s", family) == 1) {
            char heading[160];
            snprintf(heading, sizeof heading, "# TYPE %s ", family);
            CHECK(strstr(text, heading) == strchr(line, '\n') + 1);
        } else if (*line != '#') {
            CHECK(*family && !strncmp(line, family, strlen(family)));
        }
    }
}

RUNTIME_TEST(metrics, any_name_stays_inside_its_label) {
    ADD_ROOM(&sim, .name = "a\"} 1\nevil{b=\"\\");
    ADD_ROOM(&other, .name = "\xc3\xa9\xf0\x9f\xa7\xb5 \xff\xc0\x80\xed\xa0\x80\r\xe2\x82");
    weft_sched_add(sim.sched, &(weft_system_desc){.name = "x\ny\"", .run = run_nothing});
    rt_pass(0);
    const char *text = scrape();
    CHECK_CONTAINS(text, "{room=\"a\\\"} 1\\nevil{b=\\\"\\\\\",system=\"x\\ny\\\"\"} 1\n");
    CHECK_CONTAINS(text, "{room=\"\xc3\xa9\xf0\x9f\xa7\xb5 "
                         "\\\\xff\\\\xc0\\\\x80\\\\xed\\\\xa0\\\\x80\\\\x0d\\\\xe2\\\\x82\"} 1\n");
    CHECK_CONTAINS(text, "\nweft_rooms 2\n");
    check_grouped(text);
}

static bool refuse(void *user, const void *bytes, size_t size) {
    weft_runtime_stats stats;
    weft_runtime_get_stats(user, &stats); // No lock is held.
    return !bytes || !size;
}

RUNTIME_TEST(metrics, a_sink_that_refuses_is_a_failure) {
    CHECK_EQ(weft_runtime_write_metrics(rt.runtime, (weft_sink){refuse, rt.runtime}),
             WEFT_ERR_FAILED);
    EXPECT_REPORT(WEFT_ERR_FAILED, "sink");
}

RUNTIME_TEST(metrics, a_name_that_spells_a_byte_gets_a_series_of_its_own) {
    ADD_ROOM(&sim, .name = "a\x01\\xyz");
    ADD_ROOM(&other, .name = "a\\x01\\xyz");
    const char *text = scrape();
    CHECK_CONTAINS(text, "\nweft_room_paused{room=\"a\\\\x01\\\\xyz\"} 0\n");
    CHECK_CONTAINS(text, "\nweft_room_paused{room=\"a\\\\x5cx01\\\\xyz\"} 0\n");
}

static simulation successor, filler;
static atomic_bool replace_at_large_allocation;

static void replace_the_first_room(void *arg) {
    (void)arg;
    CHECK_OK(weft_room_remove(rt.runtime, sim.room));
    rt_pass(0);
    ADD_ROOM(&filler, .paused = true);
    ADD_ROOM(&successor, .name = "hall", .paused = true);
}

// A scrape allocates when it comes to the second room's long name, and is held there.
static void *allocate_and_replace(void *user, size_t size, size_t alignment) {
    if (size > WEFT_MAX_NAME && atomic_exchange(&replace_at_large_allocation, false)) {
        uv_thread_t thread;
        uv_thread_create(&thread, replace_the_first_room, NULL);
        uv_thread_join(&thread);
    }
    return test_allocator_hooks(user).allocate(user, size, alignment);
}

RUNTIME_TEST(metrics, a_room_that_is_replaced_during_a_scrape_is_listed_once) {
    weft_runtime_destroy(rt.runtime);
    weft_runtime_desc desc = rt_desc();
    desc.allocator.allocate = allocate_and_replace;
    rt.runtime = weft_runtime_create(&desc);
    static char long_name[WEFT_MAX_NAME + 1];
    ADD_ROOM(&sim, .name = "hall", .paused = true);
    ADD_ROOM(&other, .name = memset(long_name, 'n', WEFT_MAX_NAME), .paused = true);
    rt_pass(0);
    replace_at_large_allocation = true;
    const char *const series = "\nweft_room_paused{room=\"hall\"}";
    const char *first = strstr(scrape(), series);
    CHECK(sim.removed == 1 && first && !strstr(first + 1, series));
    CHECK_CONTAINS(scrape(), series);
    weft_runtime_stop(rt.runtime);
    CHECK_OK(weft_runtime_run(rt.runtime));
    sim_close(&successor);
    sim_close(&filler);
}

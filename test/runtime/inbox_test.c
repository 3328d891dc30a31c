// The inbox: order, bounds, and senders on many threads.
#include "test/runtime/runtime_fixture.h"

#include <sched.h>

static simulation sim, other;

static void set_up(void) {
    rt_open(2);
}

static void tear_down(void) {
    rt_close();
    sim_close(&sim);
    sim_close(&other);
}

static void post_late(const weft_room_state *state) {
    if (state->tick == 0) CHECK_OK(sim_post(&sim, 4));
}

RUNTIME_TEST(inbox, posts_become_the_next_ticks_events_in_order) {
    ADD_ROOM(&sim, .after_tick = post_late);
    for (uint64_t i = 1; i <= 3; i++) CHECK_OK(sim_post(&sim, i));
    CHECK_EQ(stats_of(&sim).inbox_depth, 3);
    rt_pass(0);
    CHECK_EQ(*sim_digest(&sim), 1002003);
    rt_pass(PERIOD);
    CHECK_EQ(*sim_digest(&sim), 1002003004);
    rt_pass(PERIOD);
    CHECK_EQ(*sim_digest(&sim), 1002003004);
}

static void check_holds_two(void) {
    for (int round = 0; round < 3; round++) {
        *sim_digest(&sim) = 0;
        CHECK_OK(sim_post(&sim, 1));
        CHECK_OK(sim_post(&sim, 2));
        CHECK_EQ(sim_post(&sim, 3), WEFT_ERR_FULL);
        CHECK_EQ(sim_post(&sim, 4), WEFT_ERR_FULL);
        CHECK_EQ(rt.log.count, 1);
        EXPECT_REPORT(WEFT_ERR_FULL, "\"small\"");
        rt_pass(PERIOD);
        CHECK_EQ(*sim_digest(&sim), 1002);
    }
    CHECK(stats_of(&sim).inputs == 6 && stats_of(&sim).inputs_refused == 6);
}

RUNTIME_TEST(inbox, is_full_one_past_its_capacity_until_the_next_tick) {
    ADD_ROOM(&sim, .name = "small", .inbox_capacity = 2);
    check_holds_two();
}

RUNTIME_TEST(inbox, is_full_one_past_its_bytes_until_the_next_tick) {
    ADD_ROOM(&sim, .name = "small", .inbox_bytes = 23);
    check_holds_two();
}

RUNTIME_TEST(inbox, by_default_holds_the_largest_event) {
    static char event[WEFT_MAX_VALUE_SIZE];
    sim_open(&sim, rt.pool, 1);
    const weft_queue queue = weft_queue_register_plain(sim.world, "Huge", sizeof event, 1);
    weft_reader *reader = weft_reader_create(sim.world, weft_consumes(queue));
    const weft_room room =
        weft_room_add(rt.runtime, &(weft_room_desc){.sched = sim.sched, .unstaggered = true});
    event[sizeof event - 1] = 9;
    CHECK_OK(weft_room_post(rt.runtime, room, queue, event, sizeof event));
    rt_pass(0);
    const weft_events got = weft_reader_take(reader, sizeof event);
    CHECK(got.count == 1 && !memcmp(got.values, event, sizeof event));
}

RUNTIME_TEST(inbox, refuses_a_wrong_queue_or_size_at_once) {
    ADD_ROOM(&sim, .name = "hall");
    sim_open(&other, NULL, 0);
    const uint64_t event = 1;
    CHECK_EQ(weft_room_post(rt.runtime, sim.room, other.nudges, &event, 8), WEFT_ERR_FOREIGN);
    EXPECT_REPORT(WEFT_ERR_FOREIGN, "hall");
    CHECK_EQ(weft_room_post(rt.runtime, sim.room, sim.nudges, &event, 4), WEFT_ERR_SIZE);
    EXPECT_REPORT(WEFT_ERR_SIZE, "hall");
    CHECK_EQ(weft_room_post(rt.runtime, sim.room, (weft_queue){0}, &event, 8), WEFT_ERR_INVALID);
    CHECK_EQ(weft_room_post(rt.runtime, sim.room, sim.nudges, NULL, 8), WEFT_ERR_INVALID);
    EXPECT_REPORT(WEFT_ERR_INVALID, "an event");
    CHECK_EQ(stats_of(&sim).inbox_depth, 0);
}

enum { SENDERS = 4, POSTS = 1000 };
static uint64_t received[SENDERS], total;

static void check_order(weft_ctx *ctx) {
    const weft_events events = weft_ctx_events(ctx, sim.nudges, sizeof(uint64_t));
    for (size_t i = 0; i < events.count; i++) {
        const uint64_t event = ((const uint64_t *)events.values)[i];
        CHECK_EQ(event / SENDERS, received[event % SENDERS]++);
    }
    total += events.count;
    if (total == SENDERS * POSTS) weft_runtime_stop(rt.runtime);
}

static void step_again(const weft_room_state *state) {
    weft_room_step(state->runtime, state->room);
}

static void send_all(void *arg) {
    for (uint64_t i = 0; i < POSTS; i++)
        while (sim_post(&sim, i * SENDERS + (uintptr_t)arg) == WEFT_ERR_FULL) sched_yield();
}

RUNTIME_TEST(inbox, loses_and_reorders_nothing_from_many_threads) {
    ADD_ROOM(&sim, .inbox_capacity = 100, .on_ticked = step_again);
    weft_sched_add(sim.sched, &(weft_system_desc){.name = "check",
                                                  .access = {weft_consumes(sim.nudges)},
                                                  .run = check_order});
    uv_thread_t threads[SENDERS];
    for (uintptr_t i = 0; i < SENDERS; i++) uv_thread_create(&threads[i], send_all, (void *)i);
    CHECK_OK(weft_runtime_run(rt.runtime));
    for (int i = 0; i < SENDERS; i++) {
        uv_thread_join(&threads[i]);
        CHECK_EQ(received[i], POSTS);
    }
    recorder_clear(&rt.log); // The inbox was full at times.
}

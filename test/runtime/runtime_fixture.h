// A runtime on a clock that only the test moves, and small simulations to put in it.
//
// Each test has a process of its own, so the fixture is one global. Closing it fails the test on a
// leak, and on a diagnostic that nothing expected.
#ifndef WEFT_TEST_RUNTIME_FIXTURE_H
#define WEFT_TEST_RUNTIME_FIXTURE_H

#include "test/support/fixture.h"

#include <uv.h>

#define MS ((uint64_t)1000000)
#define PERIOD (10 * MS) ///< Of a room that rt_add() makes.

typedef struct runtime_fixture {
    _Atomic uint64_t now;
    weft_pool *pool;
    weft_runtime *runtime;
    recorder log;          ///< The runtime's, and all the worlds'.
    test_allocator memory; ///< The runtime's.
    char folder[64];       ///< Made by rt_path().
} runtime_fixture;

extern runtime_fixture rt;

void rt_open(uint32_t workers);
weft_runtime_desc rt_desc(void);

/// Destroys the runtime, unless it is NULL, and then the rest.
void rt_close(void);

/// A test between its file's set_up() and tear_down(), whose checks then count as its own.
#define RUNTIME_TEST(suite, name) FIXTURE_TEST_(suite, name, set_up(); name(); tear_down())

/// Moves the clock, and runs all that falls due.
void rt_pass(uint64_t ns);

/// Runs the loop until the condition holds, which something must wake it for.
#define RUN_UNTIL(condition)                                                                       \
    while (!(condition)) uv_run(weft_runtime_loop(rt.runtime), UV_RUN_ONCE)

/// A file in a folder that rt_close() removes. The text lasts for eight calls.
const char *rt_path(const char *name);

/// Some unchecked diagnostic has the status and the text; then all count as checked.
#define EXPECT_REPORT(status, text)                                                                \
    (CHECK(recorder_has(&rt.log, status, text)), recorder_clear(&rt.log))

/// Every value depends on every input, on their order, and on each tick's step.
typedef struct simulation {
    weft_world *world;
    weft_sched *sched;
    weft_component value; ///< A uint64_t.
    weft_queue nudges;    ///< Of uint64_t.
    weft_resource digest; ///< A uint64_t, of the nudges so far.
    weft_entity first;
    weft_system garnish; ///< A system that can be shed.
    weft_room room;
    _Atomic uint64_t fail_at; ///< The tick, plus one, in which "garnish" fails; UINT64_MAX is all.
    _Atomic uint64_t ticked, removed;
    weft_room_state last; ///< What `on_ticked` last saw.
} simulation;

/// A NULL pool is linear mode. The simulation must not move.
void sim_open(simulation *sim, weft_pool *pool, size_t entities);
void sim_close(simulation *sim);
uint64_t *sim_digest(const simulation *sim);
weft_status sim_post(const simulation *sim, uint64_t nudge);

/// Fills in the scheduler, the user, a rate of 100 and hooks that count, where they are unset.
weft_room_desc sim_room(simulation *sim, weft_room_desc desc);

/// Opens the sim and adds it, unstaggered.
void rt_add(simulation *sim, weft_room_desc desc);
#define ADD_ROOM(sim, ...) rt_add(sim, (weft_room_desc){__VA_ARGS__})

weft_room_stats stats_of(const simulation *sim);

#endif

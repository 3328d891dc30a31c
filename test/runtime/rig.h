// A runtime on a clock that only the test moves, and small simulations to put in it.
//
// Each test has a process of its own, so the rig is one global. Closing it fails the test on a
// leak, and on a diagnostic that nothing expected.
#ifndef WEFT_TEST_RUNTIME_RIG_H
#define WEFT_TEST_RUNTIME_RIG_H

#include "test/support/fixture.h"

#include <uv.h>

#define MS ((uint64_t)1000000)
#define PERIOD (10 * MS) ///< Of a room that rig_add() makes.

typedef struct Rig {
    _Atomic uint64_t now;
    weft_pool *pool;
    weft_runtime *runtime;
    recorder log;          ///< The runtime's, and all the worlds'.
    test_allocator memory; ///< The runtime's.
    char folder[64];       ///< Made by rig_path().
} Rig;

extern Rig rig;

void rig_open(uint32_t workers);
weft_runtime_desc rig_desc(void);

/// Destroys the runtime, unless it is NULL, and then the rest.
void rig_close(void);

/// A test between its file's open_rig() and close_rig(), whose checks then count as its own.
#define RIG_TEST(suite, name) FIXTURE_TEST_(suite, name, open_rig(); name(); close_rig())

/// Moves the clock, and runs all that falls due.
void rig_pass(uint64_t ns);

/// Runs the loop until the condition holds, which something must wake it for.
#define RUN_UNTIL(condition)                                                                       \
    while (!(condition)) uv_run(weft_runtime_loop(rig.runtime), UV_RUN_ONCE)

/// A file in a folder that rig_close() removes. The text lasts for eight calls.
const char *rig_path(const char *name);

/// Some unchecked diagnostic has the status and the text; then all count as checked.
#define EXPECT_REPORT(status, text)                                                                \
    (CHECK(recorder_has(&rig.log, status, text)), recorder_clear(&rig.log))

/// Every value depends on every input, on their order, and on each tick's step.
typedef struct Sim {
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
} Sim;

/// A NULL pool is linear mode. The Sim must not move.
void sim_open(Sim *sim, weft_pool *pool, size_t entities);
void sim_close(Sim *sim);
uint64_t *sim_digest(const Sim *sim);
weft_status sim_post(const Sim *sim, uint64_t nudge);

/// Fills in the scheduler, the user, a rate of 100 and hooks that count, where they are unset.
weft_room_desc sim_room(Sim *sim, weft_room_desc desc);

/// Opens the sim and adds it, unstaggered.
void rig_add(Sim *sim, weft_room_desc desc);
#define RIG_ADD(sim, ...) rig_add(sim, (weft_room_desc){__VA_ARGS__})

weft_room_stats stats_of(const Sim *sim);

#endif

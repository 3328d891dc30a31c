// One run of a program, in one manner. All that must match linear mode is noted in order: the first
// run fills a journal, and every other must note the same.
#ifndef WEFT_STRESS_TRIAL_H
#define WEFT_STRESS_TRIAL_H

#include <stdatomic.h>

#include "test/stress/dice.h"
#include "test/stress/stress.h"
#include "test/stress/values.h"
#include "test/support/alloc.h"

enum driver { LINEAR, ONE_WORKER, POOL, HOST_TASKS, HOST_GRAPH };

struct manner {
    enum driver driver;
    uint32_t workers;
    struct weft_pool *pool;
    bool no_chains, always_spread, time_all, profiled;
    /// Also does what must change nothing: registers in another order, compacts, takes snapshots
    /// and watches from outside.
    bool noisy;
    uint64_t dice;
};

struct entry {
    const char *what;
    uint64_t value;
};

struct journal {
    struct entry *at;
    size_t count, capacity;
};

/// Fails an allocation, and maybe the rest of that call's.
struct alloc_failure {
    test_allocator allocator;
    size_t fail_at; // Counted from 1; 0 in the run that counts them, and fills `hashes`.
    bool lasting;
    bool paused; // While the test itself looks at the world.
    size_t asked, calls, before_epilogues;
    bool failed, over;
    uint64_t diagnostics;  // The sum of this call's.
    struct journal hashes; // The world's, before each call.
    /// May be NULL. It is called for each allocation that `asked` has just counted.
    void (*watch)(const struct alloc_failure *alloc_failure);
};

enum { SLOTS = 2048, MOST_TASKS = 64, MOST_ADDED_SYSTEMS = 16 };

/// The `user` of a system or a query.
struct callback_state {
    struct trial *trial;
    const struct system_spec *spec; // NULL for a query.
    const struct shape *shape;
    uint32_t index;
    weft_system system;
    weft_query *query;
    _Atomic uint64_t seen_sum; // The sum of all that its calls saw in this tick.
    bool inside[SLOTS];        // By its hooks.
    uint32_t members;
};

struct task {
    void (*run)(void *arg);
    void *arg;
};

struct trial {
    const struct program *program;
    struct stress *stress;
    struct manner manner;
    struct journal *journal;
    bool leading,
        left_journal; // It fills the journal; it has failed for memory, and left the journal.
    size_t noted;
    uint64_t digest; // Of all that was noted.
    struct alloc_failure *alloc_failure;
    bool out_of_memory, hooks_ran; // In this call of the host's.
    bool told_system;              // Likewise: a system's own direct change failed, and it went on.
    bool rolled_back;
    uint64_t float_mode; // That of the present tick.

    weft_world *world;
    weft_sched *scheds[SCHEDS];
    weft_component components[COMPONENTS];
    weft_tag tags[TAGS];
    weft_resource resources[RESOURCES];
    weft_queue queues[QUEUES];
    weft_relation relations[RELATIONS];
    weft_query *everyone;
    weft_reader *readers[2];
    const struct weft_snapshot *kept_snapshot; // A noisy run's latest.
    struct callback_state systems[SYSTEMS], queries[QUERIES];

    weft_entity known[MOST_ENTITIES]; // Alive when the step began.
    uint32_t known_count;
    uint32_t hook_budget; // Changes that hooks may yet make in this step, so that cascades end.
    uint64_t since;       // The host's cursor.
    atomic_long attached;
    struct task tasks[MOST_TASKS];
    uint32_t task_count;
    _Atomic uint64_t reached[FEATURES];
};

// trial.c

/// Returns whether the run found no fault.
bool trial_run(struct stress *stress, const struct program *program, struct manner manner,
               struct journal *journal, struct alloc_failure *alloc_failure);
void note(struct trial *trial, const char *what, uint64_t value);
__attribute__((format(printf, 2, 3))) void fault(struct trial *trial, const char *format, ...);
void journal_add(struct journal *journal, const char *what, uint64_t value);

static inline void reach(struct trial *trial, enum feature feature, uint64_t times) {
    if (times && (trial->leading || feature >= REACHED_CHAINS))
        atomic_fetch_add_explicit(&trial->reached[feature], times, memory_order_relaxed);
}

// alloc_failure.c

weft_allocator alloc_failure_allocator(struct alloc_failure *alloc_failure);
void call_begin(struct trial *trial);

/// Checks and notes a host's call, and returns whether it failed for memory and did nothing.
bool call_end(struct trial *trial, const char *what, weft_status status, bool all_or_nothing);

/// A call that does all or nothing; it is made again if it failed for memory.
#define CALL(trial, what, status)                                                                  \
    do call_begin(trial);                                                                          \
    while (call_end(trial, what, status, true))

/// The same for one that returns a handle or a pointer.
#define MAKE(trial, what, made) CALL(trial, what, (made) ? WEFT_OK : WEFT_ERR_INVALID)

/// A call that may fail part of the way.
#define ATTEMPT(trial, what, status) (call_begin(trial), call_end(trial, what, status, false))

/// Lets the test look at the world with no allocation failing, or ends that.
static inline void inspect(struct trial *trial, bool begin) {
    if (trial->alloc_failure) trial->alloc_failure->paused = begin;
}

// build.c

void build_types(struct trial *trial);
void build_query(struct trial *trial, uint32_t index);
void build_system(struct trial *trial, uint32_t index);

/// Checks the hooks' idea of each query's members, or after a restore corrects it.
void review_members(struct trial *trial, bool restored);

// bodies.c

void body_bind(weft_system_desc *desc, const struct system_spec *spec);

// changes.c

/// Usually one that was alive when the step began.
weft_entity some_entity(const struct trial *trial, uint64_t *dice);

/// Room for any value.
struct value_buffer {
    _Alignas(64) unsigned char bytes[LARGEST_VALUE];
};

weft_value some_value(const struct trial *trial, uint64_t dice, uint32_t component,
                      weft_entity target, struct value_buffer *value_buffer);

/// These make one random change, at once or by commands.
weft_status change_directly(struct trial *trial, weft_world *world, uint64_t dice,
                            weft_entity entity);
void change_by_command(struct trial *trial, weft_ctx *ctx, uint64_t *dice, weft_entity entity);

// drivers.c

weft_executor driver_executor(struct trial *trial);
weft_sched_desc driver_desc(struct trial *trial);

/// Runs the rest of a tick that has begun, and ends it.
weft_status driver_finish_tick(struct trial *trial, weft_sched *sched);

/// Gives the host's late tasks a chance to run, as another thread might now; or runs them all.
void driver_yield(struct trial *trial);
void driver_drain(struct trial *trial);

// float_mode.c

/// Gives the thread a random mode, and returns its own, for the end to put back.
uint64_t float_mode_begin(struct trial *trial, uint64_t dice);
void float_mode_end(struct trial *trial, uint64_t own);

/// A number that depends on the thread's rounding and flushing.
uint64_t float_mode_probe(void);

// held_ids.c

/// Goes back and forth under a replica and open transactions.
void held_ids_play(struct trial *trial, uint64_t dice);

// script.c

void script_play(struct trial *trial);

/// Edits the world and ticks each scheduler. What it does depends only on the world and the dice.
void script_step(struct trial *trial, uint64_t dice);

// rollback.c

/// Takes steps, goes back, and checks that they repeat.
void rollback_play(struct trial *trial, uint64_t dice);

/// Restores the snapshot, or saves and loads it.
void rollback_go_to(struct trial *trial, const struct weft_snapshot *snapshot, bool through_bytes);

/// Replaces the kept snapshot, or only lets it go.
void rollback_keep(struct trial *trial, bool another);

#endif

// A small world for tests, and the means to run one scenario in linear mode and on the pool.
//
// Each Criterion test has a process of its own, so the fixture is one global that callbacks can
// reach. Closing it fails the test on a leak, and on a diagnostic that nothing expected.
#ifndef WEFT_TEST_FIXTURE_H
#define WEFT_TEST_FIXTURE_H

#include "test/support/alloc.h"
#include "test/support/fixture_recorder.h"

#include <criterion/criterion.h>
#include <weft/plan.h>
#include <weft/weft.h>

// ThreadSanitizer makes threads slow to start, and learns nothing from long serial runs.
#if defined(__SANITIZE_THREAD__)
#define UNDER_TSAN true
#elif defined(__has_feature)
#define UNDER_TSAN __has_feature(thread_sanitizer)
#else
#define UNDER_TSAN false
#endif

enum {
    FIXTURE_CHUNK_SIZE = 256,
    FIXTURE_SLOTS = 16,
    MANY = 300,     ///< Enough entities to fill about ten chunks.
    MISSING = -999, ///< What value_of() gives where a get finds nothing.
};

typedef struct fixture_desc {
    uint32_t workers;      ///< 0 is linear mode.
    bool default_spread;   ///< Leaves `.always_spread` off, so that small work stays on the caller.
    weft_world_desc world; ///< The allocator, diagnostics and chunk size default to the fixture's.
    weft_sched_desc sched; ///< The executor, `.linear` and `.always_spread` are set for it.
} fixture_desc;

typedef struct fixture {
    uint32_t workers;
    weft_world *world;
    weft_pool *pool;   ///< NULL in linear mode.
    weft_sched *sched; ///< A test that destroys it sets this to NULL.
    recorder log;
    test_allocator memory; ///< The world's.

    weft_component a, b, c, d; ///< "Alpha", "Beta", "Gamma" and "Omega", each an int64_t.
    weft_component red, blue;  ///< The markers "Red" and "Blue".
    weft_tag hot, cold;
    weft_resource score; ///< "Score", an int64_t.
    weft_queue hits;     ///< "Hit", of int64_t.

    // The test's own, zeroed at first.
    weft_entity e[FIXTURE_SLOTS];
    _Atomic int64_t n[FIXTURE_SLOTS];
    weft_query *query;
    weft_relation relation;
} fixture;

extern fixture fx;

/// NULL is linear mode with the defaults.
void fixture_open(const fixture_desc *desc);

/// Returns a digest of all that the run showed: the hash and the reports after each tick, the
/// trace, what was observed, and the diagnostics.
uint64_t fixture_close(void);

/// Runs the scenario on a fresh fixture in linear mode, then at 1, 2, 7 and 64 workers and at 3
/// with `.default_spread`, and fails unless the digests agree. `desc` may be NULL; its `.workers`
/// is ignored. Under ThreadSanitizer the pool runs only at 7 and 3.
void fixture_compare(const fixture_desc *desc, void (*scenario)(void));

#define FIXTURE_TEST_(suite, name, ...)                                                            \
    static void name(void);                                                                        \
    Test(suite, name) {                                                                            \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    static void name(void)

/// A test whose body goes through fixture_compare(), maybe with members of a fixture_desc.
#define SCENARIO(suite, name) FIXTURE_TEST_(suite, name, fixture_compare(NULL, name))
#define SCENARIO_WITH(suite, name, ...)                                                            \
    FIXTURE_TEST_(suite, name, fixture_compare(&(fixture_desc){__VA_ARGS__}, name))

/// A test whose body runs once, in linear mode or on so many workers.
#define POOL_TEST(suite, name, count)                                                              \
    FIXTURE_TEST_(suite, name, fixture_open(&(fixture_desc){.workers = (count)}); name();          \
                  fixture_close())
#define WORLD_TEST(suite, name) POOL_TEST(suite, name, 0)

// Checks work on any thread, also inside systems, and their failures name the worker count.

void fixture_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void fixture_check_equal(const char *file, int line, const char *text, int64_t got, int64_t wanted);
void fixture_check_text(const char *file, int line, const char *text, const char *part);
void fixture_check_reported(const char *file, int line, weft_status status, const char *subjects);
void fixture_check_trace(const char *file, int line, const char *wanted);

#define CHECK(...)                                                                                 \
    ((__VA_ARGS__) ? (void)0 : fixture_fail(__FILE__, __LINE__, "%s is false", #__VA_ARGS__))
#define CHECK_EQ(got, wanted)                                                                      \
    fixture_check_equal(__FILE__, __LINE__, #got, (int64_t)(got), (int64_t)(wanted))
#define CHECK_OK(...) fixture_check_equal(__FILE__, __LINE__, #__VA_ARGS__, (__VA_ARGS__), WEFT_OK)
#define CHECK_CONTAINS(text, part) fixture_check_text(__FILE__, __LINE__, text, part)

/// The first unchecked diagnostic has the status and names the subjects; then all count as checked.
/// Several subjects are written "a|b".
#define CHECK_REPORTED(status, subjects)                                                           \
    fixture_check_reported(__FILE__, __LINE__, status, subjects)

/// `failed` holds, it was reported, and evaluating it left the world's hash alone.
#define CHECK_FAILS(failed, status, subjects)                                                      \
    do {                                                                                           \
        const uint64_t hash_before_ = weft_world_hash(fx.world);                                   \
        CHECK(failed);                                                                             \
        CHECK_REPORTED(status, subjects);                                                          \
        CHECK(weft_world_hash(fx.world) == hash_before_);                                          \
    } while (0)
#define CHECK_REFUSED(call, status, subjects) CHECK_FAILS((call) == (status), status, subjects)

/// Adds a word to the trace. Only calls that the plan orders may trace.
void trace(const char *format, ...) __attribute__((format(printf, 1, 2)));

/// The words traced since the last check, separated by spaces, are exactly these.
#define CHECK_TRACE(wanted) fixture_check_trace(__FILE__, __LINE__, wanted)

/// Adds a number to the digest. Only calls that the plan orders may observe.
void observe(uint64_t value);

// Shorthands, in fixture_verbs.c.

#define INT(component, number) WEFT_VALUE(component, (int64_t){number})
#define SPAWN(...) WEFT_SPAWN(fx.world, __VA_ARGS__)
#define QUERY(...) weft_query_create(fx.world, &(weft_query_desc){__VA_ARGS__})
#define TRY_ADD(...) weft_sched_add(fx.sched, &(weft_system_desc){__VA_ARGS__})
#define ADD(...) fixture_added(__FILE__, __LINE__, TRY_ADD(__VA_ARGS__))
#define TICK(times) fixture_tick_ok(__FILE__, __LINE__, times)

weft_system fixture_added(const char *file, int line, weft_system system);
void fixture_tick_ok(const char *file, int line, int times);

/// One tick of 1 s, whose hash and reports go into the digest.
weft_status try_tick(void);

/// Spawns entities whose Alpha counts from 0, with `other` zeroed unless it is null. The first
/// FIXTURE_SLOTS of them go to `fx.e`.
void populate(size_t count, weft_component other);
#define ALPHA_ONLY ((weft_component){0})

int64_t value_of(weft_entity entity, weft_component component);
int64_t sum_of(weft_component component); ///< Over the active entities where it is enabled.
size_t count_of(weft_term term);
int64_t *score(void);
int slot_of(weft_entity entity); ///< Its index in `fx.e`, or -1.

const weft_tick_report *last_tick(void);
const weft_system_report *report_of(const char *system);
uint32_t batch_of(const char *system);          ///< Compiles first.
const char *plan_text(weft_plan_format format); ///< Lasts until the next call.

/// Returns true once `*counter` has reached `target`, or false after 20 s.
bool await_count(const _Atomic int64_t *counter, int64_t target);

// Ready-made callbacks.

void run_nothing(weft_ctx *ctx);
void each_nothing(weft_ctx *ctx, const weft_view *view);
void trace_user(weft_ctx *ctx);                        ///< Its `.user` is a string.
void trace_rows(weft_ctx *ctx, const weft_view *view); ///< Each row's slot_of().
void trace_enter(weft_ctx *ctx, weft_entity entity);   ///< "+slot", after any `.user` string.
void trace_exit(weft_ctx *ctx, weft_entity entity);    ///< "-slot", likewise.
void increment(weft_ctx *ctx, const weft_view *view);  ///< Adds 1 to column 0.
bool gate_is_open(weft_ctx *ctx);                      ///< Whether the Score is not 0.

#endif

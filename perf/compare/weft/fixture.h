// The fixture of Weft's contenders: a world of moving bodies, with its pool and scheduler.
// Every call is checked, so a contender cannot be fast by failing.
#ifndef PERF_COMPARE_WEFT_FIXTURE_H
#define PERF_COMPARE_WEFT_FIXTURE_H

#include "perf/compare/contender.h"
#include "perf/compare/kernels.h"

#include <stdatomic.h>
#include <weft/weft.h>

/// Counts the bytes that a world holds.
typedef struct meter {
    _Atomic size_t live, peak;
} meter;

weft_allocator meter_allocator(meter *bytes);

typedef struct fixture {
    compare_setting setting;
    weft_world *world;
    weft_pool *pool;
    weft_sched *sched;
    weft_component pos, vel;
    weft_entity *ids; ///< Room for `setting.count`.
    meter memory;     ///< Only counts if the fixture is metered.
} fixture;

/// Returns `size` zeroed bytes that start with a fixture, whose world has no entities yet.
void *fixture_create(size_t size, const compare_setting *setting, bool metered);
void fixture_destroy(void *state);

/// Gives the heap's free pages back to the system, where the C library can.
void fixture_trim_heap(void);

/// Replaces the scheduler with one that has no systems.
void fixture_reset_sched(fixture *f);

/// Registers a component named by a word and a number; size 0 makes a marker.
weft_component fixture_component(const fixture *f, const char *word, size_t number, size_t size);
weft_resource fixture_counter(const fixture *f, size_t number);

/// Adds a system, and names it by its number.
void fixture_add(const fixture *f, weft_system_desc *desc);

/// Adds the parallel system `pos += vel / 64`.
void fixture_add_move(const fixture *f);

/// Spawns entity `index` with its first position and velocity, and up to 8 zeroed components.
void fixture_spawn(const fixture *f, size_t index, const weft_component *more, size_t more_count);
void fixture_spawn_all(const fixture *f);

void fixture_tick(void *state);
uint64_t fixture_sum_positions(void *state);

#endif

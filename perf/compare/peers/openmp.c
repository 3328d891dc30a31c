// OpenMP's threads, at its default wait policy. It is left out of the fork-join workloads, whose
// jobs must all be queued: its runtimes run a task in place once their queues are long.
#include "perf/compare/libraries.h"

#include <omp.h>
#include <stdlib.h>

#define SPELLED(macro) COMPARE_TEXT(macro)

static void *create(uint32_t workers) {
    int *threads = compare_allocate(1, sizeof *threads);
    *threads = (int)workers;
    compare_require(omp_get_thread_limit() >= *threads, "start threads; unset OMP_THREAD_LIMIT");
    omp_set_dynamic(0);
    return threads;
}

static void split(void *team, size_t count, void (*body)(size_t, size_t, void *), void *arg) {
#pragma omp parallel num_threads(*(int *)team)
    {
        const size_t own = (size_t)omp_get_thread_num(), all = (size_t)omp_get_num_threads();
        body(count * own / all, count * (own + 1) / all, arg);
    }
}

static void pairs(void *team, size_t times, void (*piece)(void *), void *arg) {
    (void)team;
    while (times--) {
#pragma omp parallel num_threads(2)
        piece(arg);
    }
}

static const compare_threads threads = {
    .create = create, .destroy = free, .split = split, .pairs = pairs};

const compare_library compare_openmp = {
    "OpenMP", SPELLED(_OPENMP), &threads, {compare_array_loops, compare_jobs}};

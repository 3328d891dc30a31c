// The job workloads, written once over any task library's threads.
#include "perf/compare/libraries.h"
#include "perf/timing.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#define PATIENCE_NS 20000000000u
enum { SPINS_PER_YIELD = 1 << 16, HALF_JOB_NS = 25000, NS_PER_SECOND = 1000000000 };

typedef struct job_state {
    const compare_threads *threads;
    void *team;
    size_t count;
    uint64_t sum;
    _Alignas(64) _Atomic uint64_t arrivals;
} job_state;

static void *create(const compare_setting *setting, const compare_threads *threads) {
    job_state *c = compare_allocate(1, sizeof *c);
    c->threads = threads;
    c->team = threads->create(setting->workers);
    c->count = setting->count;
    return c;
}

static void *create_forking(const compare_setting *setting, const compare_threads *threads) {
    return threads->submit ? create(setting, threads) : NULL;
}

static void destroy(void *state) {
    job_state *c = state;
    c->threads->destroy(c->team);
    free(c);
}

static void fib(void *state) {
    job_state *c = state;
    c->sum += c->threads->fib(c->team, (unsigned)c->count);
}

static void skynet(void *state) {
    job_state *c = state;
    c->sum += c->threads->skynet(c->team, (unsigned)c->count);
}

static void nqueens(void *state) {
    job_state *c = state;
    c->sum += c->threads->nqueens(c->team, (unsigned)c->count);
}

static uint64_t sum_answers(void *state) {
    return ((job_state *)state)->sum;
}

static void submit(void *state) {
    job_state *c = state;
    c->threads->submit(c->team, c->count, NULL);
}

static uint64_t count_submitted(void *state) {
    job_state *c = state;
    c->threads->submit(c->team, c->count, &c->sum);
    return c->sum;
}

/// Returns the number of arrivals at which the caller's partner has arrived too.
static uint64_t arrive(job_state *c) {
    return (atomic_fetch_add_explicit(&c->arrivals, 1, memory_order_relaxed) | 1) + 1;
}

static void await_partner(job_state *c, uint64_t arrivals) {
    uint64_t deadline = 0;
    for (uint32_t spins = 1; atomic_load_explicit(&c->arrivals, memory_order_relaxed) < arrivals;
         spins++) {
        if (spins % SPINS_PER_YIELD) continue;
        if (!deadline) deadline = now_ns() + PATIENCE_NS;
        compare_require(now_ns() < deadline, "get two pieces of work to meet on two threads");
        sched_yield();
    }
}

static void meet(void *state) {
    await_partner(state, arrive(state));
}

static void rendezvous(void *state) {
    job_state *c = state;
    c->threads->pairs(c->team, c->count, meet, c);
}

// Waiting for the partner keeps one thread from doing both halves.
static void work_half(void *state) {
    const uint64_t arrivals = arrive(state), end = now_ns() + HALF_JOB_NS;
    while (now_ns() < end) continue;
    await_partner(state, arrivals);
}

static void frame(void *state) {
    job_state *c = state;
    const uint64_t next = now_ns() + COMPARE_FRAME_NS;
    const struct timespec at = {(time_t)(next / NS_PER_SECOND), (long)(next % NS_PER_SECOND)};
    c->threads->pairs(c->team, 1, work_half, c);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &at, NULL) == EINTR) continue;
}

static uint64_t count_arrivals(void *state) {
    return ((job_state *)state)->arrivals;
}

const compare_contender compare_jobs[] = {
    {"fib", create_forking, fib, sum_answers, .destroy = destroy},
    {"skynet", create_forking, skynet, sum_answers, .destroy = destroy},
    {"nqueens", create_forking, nqueens, sum_answers, .destroy = destroy},
    {"submit", create_forking, submit, count_submitted, .destroy = destroy},
    {"rendezvous", create, rendezvous, count_arrivals, .destroy = destroy},
    {"idle", create, frame, count_arrivals, .destroy = destroy},
    {0},
};

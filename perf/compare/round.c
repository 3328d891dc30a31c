// Times a trial's participants in turns, so that the machine's drift falls on all of them alike.
#include "perf/compare/round.h"
#include "perf/compare/stats.h"
#include "perf/timing.h"

#include <time.h>

enum {
    ROUNDS = 7,
    // A tight target gets at least the first of these, and more while its time lasts.
    TIGHT_ROUNDS = 11,
    MOST_TIGHT_ROUNDS = 51,
    TIGHT_BUDGET_NS = 1000000000,
    // A sample grows until the fastest participant's is this long, or the slowest's is too long.
    ENOUGH_NS = 2000000,
    TOO_LONG_NS = 20000000,
};

static uint64_t cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t time_steps(const timed_rounds *r, const participant *e, size_t steps) {
    uint64_t (*const clock_ns)(void) = r->trial->cpu_time ? cpu_ns : now_ns;
    const compare_contender *c = e->contender;
    const size_t unbroken = c->prepare ? 1 : steps;
    uint64_t total = 0;
    for (size_t done = 0; done < steps; done += unbroken) {
        if (c->prepare) c->prepare(e->state);
        const uint64_t start = clock_ns();
        for (size_t i = 0; i < unbroken; i++) c->step(e->state);
        total += clock_ns() - start;
    }
    return total;
}

typedef struct span {
    uint64_t least_timed, most_spent;
} span;

static span warm_up(const timed_rounds *r, size_t steps) {
    span seen = {UINT64_MAX, 0};
    for (const participant *e = r->participants; e < r->participants + r->count; e++) {
        const uint64_t start = now_ns(), timed = time_steps(r, e, steps), spent = now_ns() - start;
        if (timed < seen.least_timed) seen.least_timed = timed;
        if (spent > seen.most_spent) seen.most_spent = spent;
    }
    return seen;
}

/// Returns whether steps are so short that cold caches and sleeping threads would show in them.
static bool calibrate(timed_rounds *r) {
    // The first step compiles plans and faults pages in, so it says little unless it is long.
    span seen = warm_up(r, 1);
    if (r->steps) return r->steps > 1;
    r->steps = 1;
    if (seen.least_timed > 5 * (uint64_t)TOO_LONG_NS) return false;
    for (;; r->steps *= 2) {
        seen = warm_up(r, r->steps);
        if (seen.least_timed >= ENOUGH_NS || seen.most_spent >= TOO_LONG_NS) break;
    }
    return seen.least_timed < 5 * (uint64_t)ENOUGH_NS;
}

static void run_round(timed_rounds *r, size_t round, bool rewarm) {
    for (size_t turn = 0; turn < r->count; turn++) {
        // Another participant starts each round, so that none always runs first.
        participant *e = &r->participants[(turn + round) % r->count];
        await_quiet();
        if (rewarm) time_steps(r, e, r->steps / 8 + 1);
        const double step_ns = (double)time_steps(r, e, r->steps) / (double)r->steps;
        const size_t units = e->setting.count * (r->trial->per_column ? e->setting.columns : 1);
        const double unit = r->trial->step_ns > 0 ? r->trial->step_ns : (double)units;
        e->costs[round] = step_ns / unit;
    }
}

static bool needs_round(const trial *t, size_t done, uint64_t spent_ns) {
    if (t->best_of_five) return done < 5;
    for (const target *goal = t->targets; goal < t->targets + TRIAL_MAX_TARGETS; goal++) {
        if (goal->limit == 0 || goal->limit >= TIGHT_LIMIT || goal->bytes) continue;
        return done < TIGHT_ROUNDS || (done < MOST_TIGHT_ROUNDS && spent_ns < TIGHT_BUDGET_NS);
    }
    return done < ROUNDS;
}

void rounds_run(timed_rounds *r) {
    const bool rewarm = calibrate(r);
    const uint64_t start = now_ns();
    size_t done = 0;
    while (r->rounds ? done < r->rounds : needs_round(r->trial, done, now_ns() - start)) {
        run_round(r, done++, rewarm);
    }
    r->rounds = done;
    for (participant *e = r->participants; e < r->participants + r->count; e++) {
        const compare_contender *c = e->contender;
        if (c->bytes) e->bytes = (double)c->bytes(e->state) / (double)e->setting.count;
        e->checksum = c->checksum(e->state);
        c->destroy(e->state);
    }
}

// The `switch` workload in Weft: two jobs on one worker, each waking the other and then waiting.
// Their sum comes out right only if they strictly alternate.
#include "perf/compare/libraries.h"

#include <stdlib.h>
#include <weft/jobs.h>

typedef struct switch_pair {
    weft_pool *pool;
    weft_job_event served, answered;
    size_t count;
    uint64_t sum;
} switch_pair;

static void *create(const compare_setting *setting, const compare_threads *threads) {
    switch_pair *r = compare_allocate(1, sizeof *r);
    r->pool = threads->create(setting->workers);
    r->count = setting->count;
    return r;
}

static void destroy(void *state) {
    weft_pool_destroy(((switch_pair *)state)->pool);
    free(state);
}

static void serve(void *arg) {
    switch_pair *r = arg;
    for (size_t i = 0; i < r->count / 2; i++) {
        r->sum++;
        weft_job_event_set(&r->served);
        weft_pool_wait_event(r->pool, &r->answered);
        weft_job_event_reset(&r->answered);
    }
}

static void answer(void *arg) {
    switch_pair *r = arg;
    for (size_t i = 0; i < r->count / 2; i++) {
        weft_pool_wait_event(r->pool, &r->served);
        weft_job_event_reset(&r->served);
        r->sum *= 3;
        weft_job_event_set(&r->answered);
    }
}

static void play(void *state) {
    switch_pair *r = state;
    weft_group both = {0};
    compare_require(!weft_pool_submit(r->pool, &both, serve, r) &&
                        !weft_pool_submit(r->pool, &both, answer, r),
                    "submit a job");
    weft_pool_wait(r->pool, &both);
}

static uint64_t sum_turns(void *state) {
    return ((switch_pair *)state)->sum;
}

const compare_contender compare_weft_switch[] = {
    {"switch", create, play, sum_turns, .destroy = destroy},
    {0},
};

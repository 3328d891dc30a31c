// The `switch` workload on the C library's contexts: two that hand one thread back and forth.
#include "perf/compare/libraries.h"

#include <stdlib.h>
#include <ucontext.h>

typedef struct switch_pair {
    ucontext_t first, second;
    size_t count;
    uint64_t sum;
    char stack[64 << 10];
} switch_pair;

static switch_pair *starting; // makecontext() passes only ints.

static void answer(void) {
    switch_pair *r = starting;
    for (;;) {
        swapcontext(&r->second, &r->first);
        r->sum *= 3;
    }
}

static void *create(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    starting = compare_allocate(1, sizeof *starting);
    starting->count = setting->count;
    compare_require(getcontext(&starting->second) == 0, "make a context");
    starting->second.uc_stack =
        (stack_t){.ss_sp = starting->stack, .ss_size = sizeof starting->stack};
    makecontext(&starting->second, answer, 0);
    swapcontext(&starting->first, &starting->second);
    return starting;
}

static void serve(void *state) {
    switch_pair *r = state;
    for (size_t i = 0; i < r->count / 2; i++) {
        r->sum++;
        swapcontext(&r->first, &r->second);
    }
}

static uint64_t sum_turns(void *state) {
    return ((switch_pair *)state)->sum;
}

const compare_contender compare_ucontext[] = {
    {"switch", create, serve, sum_turns, .destroy = free},
    {0},
};

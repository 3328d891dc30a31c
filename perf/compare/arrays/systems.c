// Dispatch and events with no library: a list of function pointers, and a growing array.
#include "perf/compare/kernels.h"
#include "perf/compare/libraries.h"

#include <stdlib.h>

typedef struct call {
    bool (*should_run)(void);
    void (*run)(uint64_t *counter);
    uint64_t *counter;
    uint64_t own;
} call;

typedef struct call_list {
    size_t count;
    call calls[];
} call_list;

static bool never(void) {
    return false;
}

static void increment(uint64_t *counter) {
    ++*counter;
}

static void *create_calls(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    if (setting->workers > 1) return NULL;
    call_list *list = compare_allocate(1, sizeof *list + setting->count * sizeof(call));
    list->count = setting->count;
    for (size_t i = 0; i < list->count; i++) {
        list->calls[i] = (call){
            .should_run = setting->variant == COMPARE_SKIPPED ? never : NULL,
            .run = increment,
            .counter = &list->calls[setting->variant == COMPARE_CONFLICTING ? 0 : i].own,
        };
    }
    return list;
}

static void call_all(void *state) {
    const call_list *list = state;
    for (const call *at = list->calls, *end = at + list->count; at < end; at++) {
        if (!at->should_run || at->should_run()) at->run(at->counter);
    }
}

static uint64_t sum_counters(void *state) {
    const call_list *list = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < list->count; i++) sum = digest(sum, *list->calls[i].counter);
    return sum;
}

typedef struct hit_list {
    size_t count, capacity;
    hit *hits;
    uint64_t sum;
} hit_list;

static void *create_hits(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    hit_list *list = compare_allocate(1, sizeof *list);
    list->count = setting->count;
    return list;
}

static void grow(hit_list *list) {
    list->capacity = 2 * list->capacity + 64;
    list->hits = realloc(list->hits, list->capacity * sizeof(hit));
    compare_require(list->hits != NULL, "grow an array of events");
}

static void append_and_read(void *state) {
    hit_list *list = state;
    const size_t count = list->count;
    for (size_t i = 0; i < count; i++) {
        if (i == list->capacity) grow(list);
        list->hits[i] = nth_hit(i);
    }
    list->sum += sum_hits(list->hits, count);
}

static uint64_t sum_read(void *state) {
    return ((hit_list *)state)->sum;
}

static void destroy_hits(void *state) {
    free(((hit_list *)state)->hits);
    free(state);
}

const compare_contender compare_array_systems[] = {
    {"systems", create_calls, call_all, sum_counters, .destroy = free},
    {"events", create_hits, append_and_read, sum_read, .destroy = destroy_hits},
    {0},
};

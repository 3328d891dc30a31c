// A scheduler has the inspector's profiler only for the ticks that are traced.
#include "runtime/inspect/sample.h"

#include <stdlib.h>
#include <time.h>
#include <weft/describe.h>

#include "sched/private_api.h"

enum { TRACE_BYTES = 4 << 20, MAX_SHARED_ZONES = 1 << 16 };

struct token_pair {
    uint64_t own, traced;
};

static uint64_t begin_both(void *user, const weft_zone *zone) {
    struct tracing *const tracing = user;
    const size_t index = tracing->token_count++;
    if (index >= MAX_SHARED_ZONES) return index;
    const weft_profiler traced = weft_trace_profiler(tracing->trace);
    tracing->tokens[index].own = tracing->own.begin(tracing->own.user, zone);
    tracing->tokens[index].traced = traced.begin(traced.user, zone);
    return index;
}

static void end_both(void *user, uint64_t index) {
    const struct tracing *const tracing = user;
    if (index >= MAX_SHARED_ZONES) return;
    const weft_profiler traced = weft_trace_profiler(tracing->trace);
    traced.end(traced.user, tracing->tokens[index].traced);
    tracing->own.end(tracing->own.user, tracing->tokens[index].own);
}

void weft__tracing_begin(struct subject *subject) {
    struct tracing *const tracing = &subject->tracing;
    if (tracing->trace) return;
    tracing->trace = weft_trace_create(&(weft_trace_desc){.max_bytes = TRACE_BYTES});
    if (!tracing->trace) return;
    tracing->own = weft_trace_profiler(tracing->trace);
    // A tick that the host runs in parts has no zone of its own.
    const weft_zone tick = {WEFT_ZONE_TICK, "tick", weft_sched_next_tick(subject->sched)};
    tracing->tick_token = tracing->own.begin(tracing->own.user, &tick);
    (void)weft_sched_swap_profiler(subject->sched, &tracing->own);
    if (!tracing->own.begin) return;
    tracing->tokens = malloc(MAX_SHARED_ZONES * sizeof *tracing->tokens);
    tracing->token_count = 0;
    if (tracing->tokens)
        (void)weft_sched_swap_profiler(subject->sched,
                                       &(weft_profiler){begin_both, end_both, tracing});
    else
        weft_trace_destroy(weft__tracing_end(subject));
}

weft_trace *weft__tracing_end(struct subject *subject) {
    struct tracing *const tracing = &subject->tracing;
    weft_trace *const trace = tracing->trace;
    if (!trace) return NULL;
    weft_trace_profiler(trace).end(trace, tracing->tick_token);
    (void)weft_sched_swap_profiler(subject->sched, &tracing->own);
    free(tracing->tokens);
    tracing->trace = NULL;
    tracing->tokens = NULL;
    return trace;
}

static bool copy_world(struct sample *sample, weft_world *world) {
    sample->snapshot = weft_snapshot_take(world);
    if (!sample->snapshot) return false;
    const weft_contents contents = weft_world_contents(world);
    size_t count = 0;
    while (weft_item_at(contents, WEFT_KIND_SPACE, count).id) count++;
    if (!count) return true;
    sample->spaces = calloc(count, sizeof *sample->spaces);
    for (size_t i = 0; sample->spaces && i < count; i++) {
        const weft_space space = {weft_item_at(contents, WEFT_KIND_SPACE, i).id};
        sample->spaces[sample->space_count] = *weft_space_describe(world, space);
        sample->spaces[sample->space_count++].name = NULL;
    }
    return sample->spaces;
}

struct sample *weft__sample_make(struct subject *subject, enum sample_kind kind) {
    weft_sched *const sched = subject->sched;
    weft_trace *const trace = kind == SAMPLE_TIMELINE ? weft__tracing_end(subject) : NULL;
    struct sample *const sample = malloc(sizeof *sample);
    if (!sample) {
        weft_trace_destroy(trace);
        return NULL;
    }
    *sample = (struct sample){.version = subject->version,
                              .tick = weft_sched_next_tick(sched),
                              .report = *weft_sched_last_tick(sched),
                              .trace = trace};
    sample->report.fallback_reason = NULL;
    sample->failed = kind == SAMPLE_WORLD ? !copy_world(sample, weft_sched_world(sched))
                                          : !weft__plan_copy(&sample->plan, sched);
    return sample;
}

void weft__sample_free(struct sample *sample) {
    if (!sample) return;
    weft_snapshot_release(sample->snapshot);
    free(sample->spaces);
    weft__plan_copy_free(&sample->plan);
    weft_trace_destroy(sample->trace);
    free(sample);
}

uint64_t weft__thread_time_ns(void) {
    struct timespec time = {0};
    (void)clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000 * MILLISECOND + (uint64_t)time.tv_nsec;
}

// The measurements take fixed memory, so that they do not show up as growth.
#include "perf/rooms/watch.h"

#include <string.h>
#include <uv.h>

// Lateness is rounded up: to a microsecond in the fine buckets, and past them to a millisecond.
enum { FINE = 20000, BUCKETS = 2 * FINE };

// Only the loop thread counts.
static struct {
    uint32_t counts[BUCKETS];
    uint64_t ticks, max_ns;
} lateness;

void watch_tick(const weft_room_state *state) {
    const uint64_t us = (state->lateness_ns + 999) / 1000;
    const uint64_t bucket = us < FINE ? us : FINE + (us + 999) / 1000;
    if (bucket < BUCKETS) lateness.counts[bucket]++;
    lateness.ticks++;
    if (state->lateness_ns > lateness.max_ns) lateness.max_ns = state->lateness_ns;
}

static double lateness_ms(double fraction) {
    uint64_t passed = 0;
    for (unsigned i = 0; i < BUCKETS; i++) {
        passed += lateness.counts[i];
        if ((double)passed >= fraction * (double)lateness.ticks)
            return i < FINE ? i / 1e3 : i - FINE;
    }
    return (double)lateness.max_ns / 1e6;
}

static double cpu_seconds(void) {
    uv_rusage_t usage = {0};
    uv_getrusage(&usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

typedef struct sampler {
    measurement *result;
    size_t taken;
    uint64_t start_ns;
    double start_cpu;
} sampler;

static void sample(uv_timer_t *timer) {
    sampler *self = timer->data;
    measurement *result = self->result;
    if (self->taken == 0) {
        memset(&lateness, 0, sizeof lateness);
        self->start_ns = uv_hrtime();
        self->start_cpu = cpu_seconds();
    }
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    result->resident_mib[self->taken++] = (double)resident / (1 << 20);
    if (self->taken < MEMORY_SAMPLES) return;

    uv_timer_stop(timer);
    uv_stop(timer->loop);
    result->seconds = (double)(uv_hrtime() - self->start_ns) / 1e9;
    result->cpu_percent = 100 * (cpu_seconds() - self->start_cpu) / result->seconds;
    result->ticks = lateness.ticks;
    result->p50_ms = lateness_ms(0.5);
    result->p90_ms = lateness_ms(0.9);
    result->p99_ms = lateness_ms(0.99);
    result->p999_ms = lateness_ms(0.999);
    result->max_ms = (double)lateness.max_ns / 1e6;
}

static void note_closed(uv_handle_t *handle) {
    handle->data = NULL;
}

bool watch(weft_runtime *runtime, uint64_t warm_up_ms, uint64_t seconds, measurement *result) {
    uv_loop_t *loop = weft_runtime_loop(runtime);
    sampler self = {.result = result};
    uv_timer_t timer = {.data = &self};
    uv_timer_init(loop, &timer);
    uv_update_time(loop);
    uv_timer_start(&timer, sample, warm_up_ms, seconds * 1000 / (MEMORY_SAMPLES - 1));
    while (self.taken < MEMORY_SAMPLES && !weft_runtime_stopping(runtime))
        uv_run(loop, UV_RUN_ONCE);
    uv_close((uv_handle_t *)&timer, note_closed);
    while (timer.data) uv_run(loop, UV_RUN_NOWAIT);
    return self.taken == MEMORY_SAMPLES;
}

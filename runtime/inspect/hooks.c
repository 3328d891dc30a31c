// With nobody looking, a tick costs two readings of the clock and a few stores, and takes no lock.
#include "runtime/inspect/hooks.h"

#include "runtime/inspect/history.h"
#include "runtime/inspect/sample.h"
#include "runtime/inspect/subject.h"
#include "sched/private_api.h"

enum {
    SAMPLING_SHARE = 40, // A kind of sample may take a 40th of the time.
    LEAST_GAP_MS = 30,
    TIMELINE_GAP_MS = 500,
    RETRY_MS = 10000,     // After a failure, which the world has reported.
    SLOW_PERIOD_MS = 200, // A room with longer ones is not left to its next tick.
};

// Relaxed: these are figures to show, which order nothing.
#define PUBLISH(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)

static void publish_world(struct subject *subject) {
    PUBLISH(subject->next_tick, weft_sched_next_tick(subject->sched));
    PUBLISH(subject->entities, weft_world_count(weft_sched_world(subject->sched)));
    subject->version++;
}

/// This and the next two are called with the lock held, and let go of it while they work.
static void take_sample(struct subject *subject, enum sample_kind kind) {
    struct sampler *const sampler = &subject->samplers[kind];
    struct sample *const unclaimed = sampler->fresh;
    sampler->fresh = NULL;
    uv_mutex_unlock(&subject->hub->lock);
    const uint64_t start = weft__thread_time_ns();
    struct sample *const sample = weft__sample_make(subject, kind);
    weft__sample_free(unclaimed);
    uint64_t gap = (weft__thread_time_ns() - start) * SAMPLING_SHARE;
    const uint64_t least_ms = !sample || sample->failed ? RETRY_MS
                              : kind == SAMPLE_TIMELINE ? TIMELINE_GAP_MS
                                                        : LEAST_GAP_MS;
    if (gap < least_ms * MILLISECOND) gap = least_ms * MILLISECOND;
    uv_mutex_lock(&subject->hub->lock);
    sampler->fresh = sample;
    sampler->wanted = false;
    sampler->due_ns = uv_hrtime() + gap;
}

static void run_task(struct subject *subject) {
    struct task *const task = subject->task;
    subject->task = NULL;
    uv_mutex_unlock(&subject->hub->lock);
    task->run(task->user);
    publish_world(subject);
    weft__history_record(subject);
    uv_mutex_lock(&subject->hub->lock);
    task->done = true;
}

static void serve(struct subject *subject) {
    if (subject->history.on) {
        uv_mutex_unlock(&subject->hub->lock);
        weft__history_record(subject);
        uv_mutex_lock(&subject->hub->lock);
    }
    if (subject->task) run_task(subject);
    if (subject->samplers[SAMPLE_WORLD].wanted) take_sample(subject, SAMPLE_WORLD);
    if (subject->samplers[SAMPLE_PLAN].wanted) take_sample(subject, SAMPLE_PLAN);
}

static bool has_work(const struct subject *subject) {
    return subject->task || subject->samplers[SAMPLE_WORLD].wanted ||
           subject->samplers[SAMPLE_PLAN].wanted;
}

static void wake_and_unlock(struct subject *subject) {
    subject->attention = has_work(subject) || subject->samplers[SAMPLE_TIMELINE].wanted ||
                         subject->history.on || subject->held || subject->awaited;
    uv_cond_broadcast(&subject->hub->changed);
    uv_mutex_unlock(&subject->hub->lock);
}

static void wait_while_held(struct subject *subject) {
    struct hub *const hub = subject->hub;
    while (subject->held && !subject->steps && !hub->closed) {
        subject->paused = true;
        uv_cond_broadcast(&hub->changed);
        if (!has_work(subject)) uv_cond_wait(&hub->changed, &hub->lock);
        serve(subject);
    }
    subject->paused = subject->held;
}

static bool before_tick(weft_sched *sched, void *user) {
    (void)sched;
    struct subject *const subject = user;
    publish_world(subject); // The host may have changed it.
    if (subject->attention) {
        uv_mutex_lock(&subject->hub->lock);
        serve(subject);
        if (!subject->room.id) wait_while_held(subject);
        const bool traces = subject->samplers[SAMPLE_TIMELINE].wanted;
        wake_and_unlock(subject);
        if (traces) weft__tracing_begin(subject);
    }
    subject->began_ns = uv_hrtime();
    return subject->edited;
}

static void after_tick(weft_sched *sched, void *user) {
    struct subject *const subject = user;
    const weft_tick_report *const report = weft_sched_last_tick(sched);
    const uint64_t now = uv_hrtime(), count = subject->ticks_run;
    const uint64_t wall_ns = report->timed ? report->wall_ns : now - subject->began_ns;
    PUBLISH(subject->tick_ms[count % CHART_TICKS], (float)wall_ns / 1e6f);
    publish_world(subject);
    subject->edited = false;
    subject->ticks_run = count + 1;
    if (subject->attention) {
        uv_mutex_lock(&subject->hub->lock);
        if (subject->steps) subject->steps--;
        if (subject->tracing.trace) take_sample(subject, SAMPLE_TIMELINE);
        wake_and_unlock(subject);
    }
    const uint64_t unused_ns = subject->unused_ns;
    if (unused_ns && now > unused_ns && uv_mutex_trylock(&subject->turn) == 0) {
        weft__subject_drop_samples(subject);
        uv_mutex_unlock(&subject->turn);
    }
}

static void on_end(weft_sched *sched, void *user) {
    (void)sched;
    weft_trace_destroy(weft__tracing_end(user));
    weft__subject_end(user);
}

weft_status weft__observe(struct hub *hub, weft_sched *sched, const char *name, weft_room room,
                          struct subject **made) {
    struct subject *const subject = weft__subject_create(hub, name, sched);
    if (!subject) return WEFT_ERR_NO_MEMORY;
    const weft_status status =
        weft_sched_set_observer(sched, &(weft_observer){before_tick, after_tick, on_end, subject});
    if (status) {
        weft__subject_release(subject);
        return status;
    }
    subject->room = room;
    publish_world(subject);
    weft__subject_publish(subject);
    *made = subject;
    return WEFT_OK;
}

static void note_room(struct subject *subject, const weft_room_state *state) {
    PUBLISH(subject->period_ns, (uint64_t)(state->dt * 1e9));
    PUBLISH(subject->overloaded, state->overloaded);
    if (!subject->ticks_run) return;
    const uint64_t last = (subject->ticks_run - 1) % CHART_TICKS;
    PUBLISH(subject->tick_ms[last], (float)state->duration_ns / 1e6f);
    PUBLISH(subject->late_ms[last], (float)state->lateness_ns / 1e6f);
}

void weft__visit_room(const weft_room_visit *visit, void *user) {
    static char refused; // Marks the slot of a room that could not be observed.
    const weft_room_state *const state = visit->state;
    struct subject *subject = *visit->slot;
    if (!subject) {
        const bool failed = weft__observe(user, state->sched, visit->name, state->room, &subject);
        *visit->slot = failed ? (void *)&refused : subject;
    }
    if (*visit->slot == &refused) return;
    if (visit->last) {
        (void)weft_sched_set_observer(state->sched, NULL);
        return;
    }
    note_room(subject, state);
    subject->paused = visit->paused;
    if (!subject->attention) return;
    uv_mutex_lock(&subject->hub->lock);
    // This is the loop's thread, so a room that will soon tick is served on the pool.
    if (visit->paused || state->dt * 1000 > SLOW_PERIOD_MS) serve(subject);
    wake_and_unlock(subject);
}

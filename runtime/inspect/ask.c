// However many clients there are, a running subject is sampled no more often than for one.
#include "runtime/inspect/ask.h"

#include "runtime/inspect/sample.h"
#include "runtime/private_api.h"

enum {
    SAMPLE_WAIT_MS = 1000,
    TASK_WAIT_MS = 3000,
    UNUSED_MS = 10000,   // Without a request, after which a subject's samples are dropped.
    SERVING_SHARE = 40,  // Requests may take a 40th of a processor.
    MOST_DELAY_MS = 500, // That one request can add.
};

/// With the lock held, which it lets go of for a moment.
static void call_attention(struct subject *subject) {
    struct hub *const hub = subject->hub;
    subject->attention = true;
    uv_cond_broadcast(&hub->changed);
    if (!subject->room.id || subject->ended) return;
    uv_mutex_unlock(&hub->lock);
    (void)weft_room_ask_visit(hub->runtime, subject->room);
    uv_mutex_lock(&hub->lock);
}

/// Returns false if there is no point in waiting longer.
static bool wait_until(const struct subject *subject, uint64_t deadline_ns) {
    const uint64_t now = uv_hrtime();
    if (subject->ended || subject->hub->closed || now >= deadline_ns) return false;
    (void)uv_cond_timedwait(&subject->hub->changed, &subject->hub->lock, deadline_ns - now);
    return true;
}

static bool is_due(const struct subject *subject, enum sample_kind kind) {
    const struct sampler *const sampler = &subject->samplers[kind];
    const struct sample *const newest = sampler->fresh ? sampler->fresh : sampler->current;
    if (!newest) return true;
    // A paused subject's next step is worth tracing, however recent the last was.
    if (kind == SAMPLE_TIMELINE && subject->paused) return true;
    if (newest->version == subject->version && !newest->failed) return false;
    return (subject->paused && !newest->failed) || uv_hrtime() >= sampler->due_ns;
}

const struct sample *weft__ask_sample(struct subject *subject, enum sample_kind kind) {
    struct sampler *const sampler = &subject->samplers[kind];
    if (!subject->sched) return sampler->current;
    uv_mutex_lock(&subject->hub->lock);
    if (!sampler->wanted && is_due(subject, kind)) {
        sampler->wanted = true;
        sampler->asked_ns = uv_hrtime();
        call_attention(subject);
    }
    // If it has stopped ticking, only the first requests wait.
    const uint64_t deadline_ns = sampler->asked_ns + SAMPLE_WAIT_MS * MILLISECOND;
    while (sampler->wanted && !(kind == SAMPLE_TIMELINE && subject->paused)) {
        if (!wait_until(subject, deadline_ns)) break;
    }
    struct sample *const fresh = sampler->fresh;
    sampler->fresh = NULL;
    subject->unused_ns = uv_hrtime() + UNUSED_MS * MILLISECOND;
    uv_mutex_unlock(&subject->hub->lock);
    if (fresh) {
        weft__sample_free(sampler->current);
        sampler->current = fresh;
    }
    return sampler->current;
}

void weft__charge_request(struct subject *subject, uint64_t cost_ns) {
    const uint64_t delay = cost_ns * SERVING_SHARE, most = MOST_DELAY_MS * MILLISECOND;
    uint64_t *const due_ns = &subject->samplers[SAMPLE_WORLD].due_ns;
    uv_mutex_lock(&subject->hub->lock);
    // Eager clients must not keep the picture from moving at all.
    const uint64_t taken_ns = subject->samplers[SAMPLE_WORLD].asked_ns;
    if (*due_ns < taken_ns + 2 * most) *due_ns += delay < most ? delay : most;
    uv_mutex_unlock(&subject->hub->lock);
}

bool weft__ask_task(struct subject *subject, void (*run)(void *user), void *user) {
    struct hub *const hub = subject->hub;
    struct task task = {run, user, false};
    const uint64_t deadline_ns = uv_hrtime() + TASK_WAIT_MS * MILLISECOND;
    uv_mutex_lock(&hub->lock);
    subject->task = &task;
    call_attention(subject);
    while (subject->task) {
        if (!wait_until(subject, deadline_ns)) break;
    }
    const bool taken = !subject->task;
    subject->task = NULL;
    while (taken && !task.done) uv_cond_wait(&hub->changed, &hub->lock);
    // Whoever asked expects to see the result.
    subject->samplers[SAMPLE_WORLD].due_ns = subject->samplers[SAMPLE_PLAN].due_ns = 0;
    uv_mutex_unlock(&hub->lock);
    return taken;
}

static void pace_room(const struct subject *subject, enum pace pace) {
    weft_runtime *const runtime = subject->hub->runtime;
    if (pace == PACE_PAUSE) (void)weft_room_pause(runtime, subject->room);
    if (pace == PACE_RESUME) (void)weft_room_resume(runtime, subject->room);
    if (pace == PACE_STEP) (void)weft_room_step(runtime, subject->room);
}

static bool has_taken_effect(const struct subject *subject, enum pace pace, uint64_t ticks_run) {
    if (pace == PACE_RESUME) return !subject->paused;
    return subject->paused &&
           (pace == PACE_PAUSE || (subject->ticks_run > ticks_run && !subject->steps));
}

bool weft__ask_pace(struct subject *subject, enum pace pace) {
    const uint64_t ticks_run = subject->ticks_run;
    const uint64_t deadline_ns = uv_hrtime() + TASK_WAIT_MS * MILLISECOND;
    if (subject->room.id) pace_room(subject, pace);
    uv_mutex_lock(&subject->hub->lock);
    if (!subject->room.id) {
        subject->held = pace != PACE_RESUME;
        subject->steps = pace == PACE_RESUME ? 0 : subject->steps + (pace == PACE_STEP);
    }
    subject->awaited = true;
    call_attention(subject);
    bool done;
    while (!(done = has_taken_effect(subject, pace, ticks_run))) {
        if (!wait_until(subject, deadline_ns)) break;
    }
    subject->awaited = false;
    uv_mutex_unlock(&subject->hub->lock);
    return done;
}

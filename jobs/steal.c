// Finds the next job. A pool thread takes any job of its thread group. A lane takes only jobs that
// one of its waits needs.
#include "jobs/steal.h"

#include "jobs/report.h"
#include "jobs/thread_group.h"
#include "jobs/wake.h"

// A victim with this many jobs holds a flat list rather than a tree, so a thief takes several.
enum { BULK_FROM = 64, BULK_JOBS = 32 };

// A worker may search this many slots for each job that it has queued, so that many waits over a
// long deque do not take quadratic time.
enum { SEARCHED_SLOTS_PER_JOB = 256 };

// Accepts the jobs of a lane's outermost wait and of its newest ones. Other threads run the jobs of
// any wait that does not fit.
static const struct job_filter *filter_of(const struct worker *worker, struct job_filter *filter) {
    if (worker->takes_any_job) return NULL;
    filter->count = 0;
    filter->ignores_roots = false;
    // A task only brings a thread into a tick, and a thread that waits on a latch is in it already.
    filter->skips_tasks = !worker->first_wait->group;
    if (worker->first_wait->scope) filter->groups[filter->count++] = worker->first_wait->scope;
    const struct waiter *waiter = worker->waits;
    for (int i = 1; i < FILTER_GROUPS && waiter != worker->first_wait; i++) {
        if (waiter->group) filter->groups[filter->count++] = waiter->group;
        waiter = waiter->older;
    }
    return filter;
}

bool weft__job_available(const struct worker *worker) {
    struct job_filter storage;
    const struct job_filter *filter = filter_of(worker, &storage);
    if (filter && filter->count == 0) return false;
    if (weft__deque_has_match(&worker->deque, filter, true)) return true;
    for (const struct worker *other = NULL;
         (other = weft__thread_group_next(worker->threads, other));)
        if (weft__deque_has_match(&other->deque, filter, false)) return true;
    return false;
}

// Moves more of the group's jobs to the thief, last first so that it runs them oldest first.
static uint64_t steal_more(struct worker *thief, struct worker *victim,
                           const struct job_group *group) {
    struct job_filter same = {.count = 1, .groups = {group}};
    struct job jobs[BULK_JOBS];
    uint64_t count = 0;
    while (count < BULK_JOBS && weft__deque_steal(&victim->deque, &same, &jobs[count])) count++;
    for (uint64_t i = count; i > 0; i--) deque_push(&thief->deque, jobs[i - 1]);
    notify_pushed(thief->threads, NULL);
    return count;
}

static bool steal_from(struct worker *thief, struct worker *victim, const struct job_filter *filter,
                       struct job *job) {
    if (!weft__deque_steal(&victim->deque, filter, job)) return false;
    if (victim == thief) return true;
    uint64_t count = 1;
    // Detached jobs must start in order, so they are taken one by one.
    if (job->group && !(RELAXED(&victim->last_user) & HOLDS_DETACHED) &&
        deque_size(&victim->deque) >= BULK_FROM && deque_size(&thief->deque) == 0)
        count += steal_more(thief, victim, job->group);
    count_up(&thief->counters.steals, count);
    if (thief->profiled)
        weft__pool_zone_end(thief, weft__pool_zone_begin(thief, WEFT_ZONE_STEAL, victim->index));
    return true;
}

// Goes round from where it last stopped, so that one busy lane cannot shut out the others.
static bool steal_from_lanes(struct worker *thief, const struct job_filter *filter,
                             struct job *job) {
    struct worker *head = atomic_load(&thief->threads->lanes);
    struct worker *first = thief->lane_cursor ? thief->lane_cursor : head;
    for (struct worker *lane = first; lane;) {
        if (steal_from(thief, lane, filter, job)) {
            thief->lane_cursor = lane->next_lane;
            return true;
        }
        lane = lane->next_lane ? lane->next_lane : head;
        if (lane == first) break;
    }
    return false;
}

bool weft__job_steal(struct worker *worker, const struct job_filter *filter, struct job *job) {
    if (steal_from_lanes(worker, filter, job)) return true;
    const struct thread_group *threads = worker->threads;
    const uint16_t *order = NULL;
    if (!worker->is_lane && threads == &worker->pool->foreground)
        order = placement_order(&worker->pool->placement, worker->index);
    for (uint32_t i = 0, next = worker->index % threads->size; i < threads->size; i++) {
        next = next + 1 < threads->size ? next + 1 : 0;
        if (steal_from(worker, &threads->workers[order ? order[i] : next], filter, job))
            return true;
    }
    return false;
}

static bool take(struct worker *worker, const struct job_filter *filter, struct job *job) {
    if (filter && filter->count == 0) return false;
    if (weft__deque_has_match(&worker->deque, filter, true) && deque_pop(&worker->deque, NULL, job))
        return true;
    return weft__job_steal(worker, filter, job);
}

bool weft__job_take(struct worker *worker, struct job *job) {
    struct job_filter storage;
    return take(worker, filter_of(worker, &storage), job);
}

static bool move_to_bottom(struct worker *worker, const struct job_filter *filter) {
    if (!filter || filter->count == 0 || !weft__deque_move_to_bottom(&worker->deque, filter))
        return false;
    notify_pushed(worker->threads, NULL);
    return true;
}

bool weft__job_take_needed(struct worker *worker, const struct job_group *group, struct job *job) {
    struct job_filter needed = {.count = 1, .groups = {group}};
    return take(worker, &needed, job) ||
           (move_to_bottom(worker, &needed) && take(worker, &needed, job));
}

void weft__job_inherit_root(struct worker *worker, struct job *job) {
    const struct job_group *root = worker->frame->job.root;
    if (!root) return;
    job->root = root;
    weft__deque_reroot(&worker->deque, job->group, root);
    notify_pushed(worker->threads, root);
}

bool weft__job_move_runnable_to_bottom(struct worker *lane) {
    struct job_filter storage;
    return move_to_bottom(lane, filter_of(lane, &storage));
}

static struct job_filter only(const struct job_group *group) {
    return (struct job_filter){.count = 1, .ignores_roots = true, .groups = {group}};
}

void weft__job_bring_forward(struct worker *worker, const struct job_group *group) {
    struct deque *deque = &worker->deque;
    const uint64_t size = deque_size(deque);
    if (size < 2) return;
    const struct job_filter own = only(group);
    if (weft__deque_has_match(deque, &own, true)) return;
    struct job oldest;
    if (weft__deque_steal(deque, &own, &oldest)) {
        deque_push(deque, oldest);
        notify_pushed(worker->threads, oldest.root);
        return;
    }
    const uint64_t queued =
        RELAXED(&worker->counters.submitted) + RELAXED(&worker->counters.steals);
    if (worker->searched_slots > queued * SEARCHED_SLOTS_PER_JOB) return;
    worker->searched_slots += size;
    move_to_bottom(worker, &own);
}

bool weft__job_take_for(struct worker *worker, const struct job_group *group, struct job *job) {
    if (group && deque_size(&worker->deque)) {
        const struct job_filter own = only(group);
        if (deque_pop(&worker->deque, group, job) || weft__job_steal(worker, &own, job))
            return true;
    }
    return weft__job_take(worker, job);
}

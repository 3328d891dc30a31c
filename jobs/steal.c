// Finds the next job. A thread takes any job of its crew; a guest only those that one of its waits
// cannot end without.
#include "jobs/pool.h"

// A victim with this many jobs holds a flat list rather than a tree, and is robbed in bulk.
enum { BULK_FROM = 64, BULK_JOBS = 32 };

// Lists a guest's outermost wait and its newest ones. Leaving one out only costs some help.
static const Filter *filter_of(const Worker *worker, Filter *filter) {
    if (worker->takes_any_job) return NULL;
    filter->count = 0;
    // A thread that waits on a latch takes part in its tick already, and needs no task to.
    filter->skips_tasks = !worker->first_wait->group;
    if (worker->first_wait->scope) filter->groups[filter->count++] = worker->first_wait->scope;
    const Waiter *waiter = worker->waits;
    for (int i = 1; i < FILTER_GROUPS && waiter != worker->first_wait; i++) {
        if (waiter->group) filter->groups[filter->count++] = waiter->group;
        waiter = waiter->older;
    }
    return filter;
}

uint64_t weft__crew_queued(const Crew *crew, uint64_t enough) {
    uint64_t queued = 0;
    for (const Worker *worker = NULL; queued < enough && (worker = weft__crew_next(crew, worker));)
        queued += deque_size(&worker->deque);
    return queued;
}

bool weft__job_in_sight(const Worker *worker) {
    Filter storage;
    const Filter *filter = filter_of(worker, &storage);
    if (filter && filter->count == 0) return false;
    if (weft__deque_offers(&worker->deque, filter, true)) return true;
    for (const Worker *other = NULL; (other = weft__crew_next(worker->crew, other));)
        if (weft__deque_offers(&other->deque, filter, false)) return true;
    return false;
}

// Moves more of the group's jobs to the thief, last first so that it runs them oldest first.
static uint64_t steal_more(Worker *thief, Worker *victim, const Group *group) {
    Filter same = {.count = 1, .groups = {group}};
    Job jobs[BULK_JOBS];
    uint64_t count = 0;
    while (count < BULK_JOBS && weft__deque_steal(&victim->deque, &same, &jobs[count])) count++;
    for (uint64_t i = count; i > 0; i--) deque_push(&thief->deque, jobs[i - 1]);
    crew_notify(thief->crew, NULL);
    return count;
}

static bool steal_from(Worker *thief, Worker *victim, const Filter *filter, Job *job) {
    if (!weft__deque_steal(&victim->deque, filter, job)) return false;
    if (victim == thief) return true;
    uint64_t count = 1;
    // Detached jobs must start in order, so they are taken one by one.
    if (job->group && !(RELAXED(&victim->tenant) & DETACHED_TENANT) &&
        deque_size(&victim->deque) >= BULK_FROM && deque_size(&thief->deque) == 0)
        count += steal_more(thief, victim, job->group);
    count_up(&thief->counters.steals, count);
    if (thief->profiled)
        weft__pool_zone_end(thief, weft__pool_zone_begin(thief, WEFT_ZONE_STEAL, victim->index));
    return true;
}

// Goes round from where it last stopped, so that one busy lane cannot shut out the others.
static bool steal_from_lanes(Worker *thief, const Filter *filter, Job *job) {
    Worker *head = atomic_load(&thief->crew->lanes);
    Worker *first = thief->lane_cursor ? thief->lane_cursor : head;
    for (Worker *lane = first; lane;) {
        if (steal_from(thief, lane, filter, job)) {
            thief->lane_cursor = lane->next_lane;
            return true;
        }
        lane = lane->next_lane ? lane->next_lane : head;
        if (lane == first) break;
    }
    return false;
}

bool weft__job_steal(Worker *worker, const Filter *filter, Job *job) {
    if (steal_from_lanes(worker, filter, job)) return true;
    const Crew *crew = worker->crew;
    const uint16_t *order = NULL;
    if (!worker->is_lane && crew == &worker->pool->foreground)
        order = placement_order(&worker->pool->placement, worker->index);
    for (uint32_t i = 0, next = worker->index % crew->size; i < crew->size; i++) {
        next = next + 1 < crew->size ? next + 1 : 0;
        if (steal_from(worker, &crew->workers[order ? order[i] : next], filter, job)) return true;
    }
    return false;
}

static bool take(Worker *worker, const Filter *filter, Job *job) {
    if (filter && filter->count == 0) return false;
    if (weft__deque_offers(&worker->deque, filter, true) && deque_pop(&worker->deque, NULL, job))
        return true;
    return weft__job_steal(worker, filter, job);
}

bool weft__job_take(Worker *worker, Job *job) {
    Filter storage;
    return take(worker, filter_of(worker, &storage), job);
}

static bool surface(Worker *worker, const Filter *filter) {
    if (!filter || filter->count == 0 || !weft__deque_surface(&worker->deque, filter)) return false;
    crew_notify(worker->crew, NULL);
    return true;
}

bool weft__job_dig(Worker *worker, const Group *group, Job *job) {
    Filter needed = {.count = 1, .groups = {group}};
    return take(worker, &needed, job) || (surface(worker, &needed) && take(worker, &needed, job));
}

void weft__job_adopt(Worker *worker, Job *job) {
    const Group *root = worker->frame->job.root;
    if (!root) return;
    job->root = root;
    weft__deque_reroot(&worker->deque, job->group, root);
    crew_notify(worker->crew, root);
}

bool weft__job_surface(Worker *guest) {
    Filter storage;
    return surface(guest, filter_of(guest, &storage));
}

// The waking half of the protocol in sleep.c.
#include "jobs/wake.h"

#include "jobs/thread_group.h"

// The most sleepers that a worker wakes when it stops searching.
enum { FAN_OUT = 2 };

bool weft__sleeper_claim(struct thread_group *threads, uint32_t index) {
    uint64_t bit = UINT64_C(1) << index % 64;
    if (!(atomic_fetch_and(&threads->asleep[index / 64], ~bit) & bit)) return false;
    atomic_fetch_sub(&threads->sleep_counts, OWN_SLEEPER);
    return true;
}

// Finds the lowest index, so that a light load keeps to the same few threads and their warm caches.
static bool find_sleeper(const struct thread_group *threads, uint32_t *index) {
    for (uint32_t word = 0; word * 64 < threads->size; word++) {
        uint64_t bits = atomic_load(&threads->asleep[word]);
        if (!bits) continue;
        *index = word * 64 + (uint32_t)__builtin_ctzll(bits);
        return true;
    }
    return false;
}

static void wake_one(struct thread_group *threads) {
    // A pusher may trust the count raised here, so look again after lowering it.
    for (uint32_t index; find_sleeper(threads, &index);) {
        atomic_fetch_add(&threads->searching, 1);
        if (weft__sleeper_claim(threads, index)) {
            weft__unpark(&threads->workers[index].parker);
            return;
        }
        atomic_fetch_sub(&threads->searching, 1);
    }
}

static void unpark_all(const struct thread_group *threads) {
    for (struct worker *worker = NULL; (worker = weft__thread_group_next(threads, worker));)
        weft__unpark(&worker->parker);
}

static void wake_outside_sleepers(struct thread_group *threads, const struct job_group *root) {
    _Atomic(struct worker *) *slot = sleeping_lane_slot(threads, root);
    struct worker *lane = root ? atomic_load(slot) : NULL;
    if (lane && atomic_load(&lane->scope) == root) {
        if (atomic_compare_exchange_strong(slot, &lane, NULL)) weft__unpark(&lane->parker);
    }
    // A sleeping outside thread may depend on this job. If no pool thread can start, wake all of
    // them, so that one runs the job itself.
    if (weft__thread_group_start(threads, 1) != 0) {
        unpark_all(threads);
        unpark_all(&threads->pool->background);
    }
}

void weft__wake_for_job(struct thread_group *threads, const struct job_group *root) {
    if (sleepers(threads) && atomic_load(&threads->searching) == 0) wake_one(threads);
    if (atomic_load(&threads->sleep_counts) >= OUTSIDE_SLEEPER)
        wake_outside_sleepers(threads, root_unmarked(root));
}

void weft__worker_stop_searching(struct worker *worker) {
    if (!worker->searching) return;
    struct thread_group *threads = worker->threads;
    WEFT_ASSERT(!worker->is_lane && atomic_load(&threads->searching) > 0);
    worker->searching = false;
    uint64_t others = atomic_fetch_sub(&threads->searching, 1) - 1;
    if (!sleepers(threads)) return;
    uint64_t queued = weft__thread_group_queued(threads, others + FAN_OUT);
    for (uint64_t woken = 0; woken < FAN_OUT && others + woken < queued; woken++) wake_one(threads);
}

void weft__worker_stop_awaiting_stack(struct worker *worker) {
    if (worker->awaits_stack_since && !worker->is_lane)
        atomic_fetch_sub(&worker->threads->awaiting_stack, 1);
    worker->awaits_stack_since = 0;
}

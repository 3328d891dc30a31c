// Defines the pool's globals, and makes its workers.
#include "jobs/state.h"

#include <string.h>

_Thread_local struct worker *weft__current;

struct worker **weft__current_slot(void) {
    return &weft__current;
}

void weft__worker_init(struct worker *worker, struct thread_group *threads, uint32_t index) {
    memset(worker, 0, offsetof(struct worker, first_slots));
    weft__deque_init(&worker->deque, worker->first_slots);
    worker->index = index;
    worker->pool = threads->pool;
    worker->threads = threads;
    worker->frame = &threads->pool->no_frame;
    worker->profiled = threads->pool->desc.profiler.begin != NULL;
    worker->is_lane = index == threads->size;
    worker->takes_any_job = true;
    worker->env.default_mode = threads->pool->float_mode;
}

struct worker *weft__workers_allocate(const struct thread_group *threads, uint32_t count) {
    const weft_allocator *allocator = &threads->pool->desc.allocator;
    return allocator->allocate(allocator->user, count * sizeof(struct worker),
                               _Alignof(struct worker));
}

// A set of threads that share jobs: a pool's workers, or its background threads.
#ifndef WEFT_JOBS_THREAD_GROUP_H
#define WEFT_JOBS_THREAD_GROUP_H

#include "jobs/state.h"

bool weft__thread_group_init(struct thread_group *threads, weft_pool *pool, uint32_t size,
                             uint32_t lanes);
/// Starts threads until `count` run. Returns 0, or the errno value of the first failure.
int weft__thread_group_start(struct thread_group *threads, uint32_t count);
/// Waits until no lane is leased.
void weft__thread_group_await_lanes(const struct thread_group *threads);
/// Joins the threads, once the pool is stopping.
void weft__thread_group_stop(struct thread_group *threads);
void weft__thread_group_free(struct thread_group *threads);
/// Returns the worker after this one, threads before lanes; the first for NULL.
struct worker *weft__thread_group_next(const struct thread_group *threads,
                                       const struct worker *worker);
/// Counts the queued jobs and those being pushed, stopping once it has `enough`.
uint64_t weft__thread_group_queued(const struct thread_group *threads, uint64_t enough);

/// Returns once the pushes that have begun can be seen.
void weft__thread_group_await_pushes(const struct thread_group *threads);

#endif

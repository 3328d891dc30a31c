// Finds a job for a worker, in its own deque or in another.
#ifndef WEFT_JOBS_STEAL_H
#define WEFT_JOBS_STEAL_H

#include "jobs/state.h"

/// Tells whether weft__job_take would find something.
bool weft__job_available(const struct worker *worker);
/// Takes a job that the worker may run, from its own deque or another's.
bool weft__job_take(struct worker *worker, struct job *job);
/// Steals a job that the filter accepts, lanes first.
bool weft__job_steal(struct worker *worker, const struct job_filter *filter, struct job *job);
/// Takes a job that the group needs, even from the middle of the worker's own deque.
bool weft__job_take_needed(struct worker *worker, const struct job_group *group, struct job *job);
/// Gives the running job's root to `job` and to its siblings at the bottom of the deque, because
/// the running job is about to wait for them.
void weft__job_inherit_root(struct worker *worker, struct job *job);
/// Moves the jobs that a lane may run to the bottom of its deque. False if there are none.
bool weft__job_move_runnable_to_bottom(struct worker *lane);

/// Moves a job of the group to the bottom of the worker's deque, if newer jobs lie on top of it.
void weft__job_bring_forward(struct worker *worker, const struct job_group *group);
/// Like weft__job_take, but prefers a job of `group`, which may be NULL, to the worker's other
/// jobs.
bool weft__job_take_for(struct worker *worker, const struct job_group *group, struct job *job);

#endif

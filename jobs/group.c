// A group's count, waiters and completion. The exchange that makes the state 0 is the pool's last
// touch of the group, so the last job takes the waiters and the completion out before it.
#include "jobs/group.h"

// Acquires the lock, and with it the ends of the jobs that were uncounted before.
static bool try_lock(struct job_group *group, uint64_t *state) {
    if (*state & GROUP_LOCKED) {
        weft__os_yield();
        *state = atomic_load(&group->state);
        return false;
    }
    return atomic_compare_exchange_weak(&group->state, state,
                                        *state | GROUP_LOCKED | GROUP_WATCHED);
}

// Fails if the group is done. While it is locked, it cannot become so.
static bool lock_unfinished(struct job_group *group) {
    for (uint64_t state = atomic_load(&group->state); state;)
        if (try_lock(group, &state)) return true;
    return false;
}

static void unlock(struct job_group *group) {
    WEFT_ASSERT(RELAXED(&group->state) & GROUP_LOCKED);
    atomic_fetch_sub(&group->state, GROUP_LOCKED);
}

bool weft__group_enlist(struct job_group *group, struct waiter *waiter) {
    if (!lock_unfinished(group)) return false;
    waiter->next = group->waiters;
    group->waiters = waiter;
    unlock(group);
    return true;
}

weft_status weft__group_attach(struct job_group *group, const struct completion *completion) {
    if (!lock_unfinished(group)) return WEFT_ERR_ORDER;
    bool taken = group->completion.fn != NULL;
    if (!taken) {
        group->completion = *completion;
        if (completion->next) group_add(completion->next);
    }
    unlock(group);
    return taken ? WEFT_ERR_BUSY : WEFT_OK;
}

// The caller has the lock and the last jobs. Unlocks and fails if more have been submitted since.
static bool try_close(struct job_group *group, uint64_t state, struct watchers *watchers) {
    *watchers = (struct watchers){group->waiters, group->completion};
    group->waiters = NULL;
    group->completion.fn = NULL;
    if (atomic_compare_exchange_strong(&group->state, &state, 0)) return true;
    group->waiters = watchers->waiters;
    group->completion.fn = watchers->completion.fn;
    unlock(group);
    return false;
}

bool weft__group_finish(struct job_group *group, uint64_t jobs, uint64_t state,
                        struct watchers *watchers) {
    for (;;) {
        WEFT_ASSERT(state / GROUP_JOB >= jobs);
        if (state / GROUP_JOB != jobs || !(state & GROUP_WATCHED)) {
            if (atomic_compare_exchange_weak(&group->state, &state, state - jobs * GROUP_JOB))
                return false;
        } else if (try_lock(group, &state)) {
            if (try_close(group, state | GROUP_LOCKED, watchers)) return true;
        }
    }
}

bool weft_group_done(const weft_group *group) {
    return !group || group_is_done((const struct job_group *)group);
}

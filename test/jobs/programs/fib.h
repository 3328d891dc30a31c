// A fork and join for the plain programs. Each file that includes it calls its own copy of the
// pool.
#ifndef WEFT_TEST_JOBS_PROGRAMS_FIB_H
#define WEFT_TEST_JOBS_PROGRAMS_FIB_H

#include <weft/jobs.h>

struct fib_call {
    weft_pool *pool;
    weft_job_fn *own, *other; ///< The job that runs this call, and the one that runs its children.
    long value;               ///< The argument, and then the result.
};

static inline void fib_job(void *arg) {
    struct fib_call *call = arg;
    if (call->value < 2) return;
    struct fib_call children[2];
    weft_group groups[2] = {0};
    for (int i = 0; i < 2; i++) {
        children[i] = (struct fib_call){call->pool, call->other, call->own, call->value - 1 - i};
        weft_pool_submit(call->pool, &groups[i], call->other, &children[i]);
    }
    for (int i = 0; i < 2; i++) weft_pool_wait(call->pool, &groups[i]);
    call->value = children[0].value + children[1].value;
}

/// Computes fib(15) with the two jobs taking turns by level, and tells whether it is right.
static inline bool fib_is_right(weft_pool *pool, weft_job_fn *other) {
    struct fib_call call = {pool, fib_job, other, 15};
    fib_job(&call);
    return call.value == 610;
}

#endif

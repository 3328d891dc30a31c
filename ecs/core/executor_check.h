// The check of an executor that a call is given.
#ifndef WEFT_ECS_CORE_EXECUTOR_CHECK_H
#define WEFT_ECS_CORE_EXECUTOR_CHECK_H

#include <weft/executor.h>

#include "ecs/core/check.h"

/// How many chunks are worth handing to another thread.
enum { CHUNKS_PER_RANGE = 4 };

static inline weft_status check_executor(const weft_world *world, const weft_executor *executor,
                                         const char *call) {
    if (executor->workers > WEFT_MAX_WORKERS) {
        return weft__fail(world, WEFT_ERR_LIMIT,
                          "the executor of %s has %u workers; the limit is %d", call,
                          executor->workers, WEFT_MAX_WORKERS);
    }
    if ((executor->submit ? executor->workers > 0 : executor->workers <= 1) &&
        !executor->wait == !executor->signal) {
        return WEFT_OK;
    }
    return weft__fail(world, WEFT_ERR_INVALID,
                      "the executor of %s needs submit with workers, and wait with signal; give "
                      "both of a pair or neither",
                      call);
}

#endif

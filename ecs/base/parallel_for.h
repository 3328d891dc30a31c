// A loop whose ranges an executor's tasks may help with.
#ifndef WEFT_ECS_BASE_PARALLEL_FOR_H
#define WEFT_ECS_BASE_PARALLEL_FOR_H

#include <weft/executor.h>

typedef void range_fn(void *arg, size_t begin, size_t end);

/// Calls `run` for ranges that cover 0 up to `count` once, in any order and on any of the
/// executor's threads, and returns when all have ended. The caller works too, and alone if the
/// executor is NULL or no help comes. Shared ranges have at most `grain` items. It cannot fail.
void weft__parallel_for(const weft_executor *executor, size_t count, size_t grain, range_fn *run,
                        void *arg);

#endif

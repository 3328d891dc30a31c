// oneTBB as a scheduler's executor. It is built in only where BENCH_TBB_HOST is defined.
#ifndef PERF_TBB_HOST_H
#define PERF_TBB_HOST_H

#include <weft/executor.h>

WEFT_BEGIN_C

/// Returns an executor on a task arena of its own; its `submit` is NULL on failure.
weft_executor tbb_host_create(uint32_t workers);

/// Waits for the executor's tasks, and frees it.
void tbb_host_destroy(weft_executor executor);

WEFT_END_C

#endif

// Fork-join trees on the pool, with no serial cutoff. Call them from any thread.
#ifndef PERF_SCENES_TREES_H
#define PERF_SCENES_TREES_H

#include <weft/base.h>

WEFT_BEGIN_C

struct weft_pool;

/// The nth Fibonacci number. Each call queues fib(n - 1) as a job, and runs fib(n - 2) itself.
uint64_t tree_fib(struct weft_pool *pool, unsigned n);

/// The sum of the leaves' indices in a tree of 10^depth leaves. Each node queues ten jobs.
uint64_t tree_skynet(struct weft_pool *pool, unsigned depth);

enum { TREE_MAX_QUEENS = 16 };

/// The number of ways to place n queens. Each safe placement in the next row is a job; the attacked
/// squares are three bit masks.
uint64_t tree_nqueens(struct weft_pool *pool, unsigned n);

WEFT_END_C

#endif

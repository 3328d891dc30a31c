// Weft's pool behind the interface that the job workloads use.
#include "perf/compare/kernels.h"
#include "perf/compare/libraries.h"
#include "perf/scenes/trees.h"

#include <weft/jobs.h>

static void *create(uint32_t workers) {
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.workers = workers});
    compare_require(pool != NULL, "make a pool");
    return pool;
}

static void destroy(void *pool) {
    weft_pool_destroy(pool);
}

static void pairs(void *pool, size_t times, void (*piece)(void *), void *arg) {
    weft_group group = {0};
    while (times--) {
        compare_require(weft_pool_submit(pool, &group, piece, arg) == WEFT_OK, "submit a job");
        piece(arg);
        weft_pool_wait(pool, &group);
    }
}

static void submit(void *pool, size_t count, void *arg) {
    weft_group group = {0};
    while (count--) weft_pool_submit(pool, &group, compare_empty_job, arg);
    weft_pool_wait(pool, &group);
}

static uint64_t fib(void *pool, unsigned n) {
    return tree_fib(pool, n);
}

static uint64_t skynet(void *pool, unsigned depth) {
    return tree_skynet(pool, depth);
}

static uint64_t nqueens(void *pool, unsigned n) {
    return tree_nqueens(pool, n);
}

const compare_threads compare_pool_threads = {
    .create = create,
    .destroy = destroy,
    .pairs = pairs,
    .submit = submit,
    .fib = fib,
    .skynet = skynet,
    .nqueens = nqueens,
};

// The fork-join trees. Each node's children live in its stack frame until it has waited for them.
#include "perf/scenes/trees.h"

#include <weft/jobs.h>

// A job that cannot be queued runs here, so that the answer is right even without memory.
static inline void fork_job(weft_pool *pool, weft_group *group, weft_job_fn *job, void *arg) {
    if (weft_pool_submit(pool, group, job, arg) != WEFT_OK) job(arg);
}

static void run_root(weft_pool *pool, weft_job_fn *job, void *arg) {
    weft_group group = {0};
    fork_job(pool, &group, job, arg);
    weft_pool_wait(pool, &group);
}

typedef struct fib_node {
    weft_pool *pool;
    uint64_t value; // n going down, and the answer coming up.
} fib_node;

static void fib_job(void *arg);

static uint64_t fib(weft_pool *pool, uint64_t n) {
    if (n < 2) return n;
    weft_group group = {0};
    fib_node forked = {pool, n - 1};
    fork_job(pool, &group, fib_job, &forked);
    const uint64_t own = fib(pool, n - 2);
    weft_pool_wait(pool, &group);
    return forked.value + own;
}

static void fib_job(void *arg) {
    fib_node *const node = arg;
    node->value = fib(node->pool, node->value);
}

uint64_t tree_fib(weft_pool *pool, unsigned n) {
    fib_node root = {pool, n};
    run_root(pool, fib_job, &root);
    return root.value;
}

typedef struct skynet_node {
    weft_pool *pool;
    uint64_t leaves;
    uint64_t value; // The first leaf's index going down, and the sum coming up.
} skynet_node;

static void skynet_job(void *arg) {
    skynet_node *const node = arg;
    if (node->leaves == 1) return;
    const uint64_t leaves = node->leaves / 10;
    weft_group group = {0};
    skynet_node children[10];
    for (unsigned i = 0; i < 10; i++) {
        children[i] = (skynet_node){node->pool, leaves, node->value + i * leaves};
        fork_job(node->pool, &group, skynet_job, &children[i]);
    }
    weft_pool_wait(node->pool, &group);
    node->value = 0;
    for (unsigned i = 0; i < 10; i++) node->value += children[i].value;
}

uint64_t tree_skynet(weft_pool *pool, unsigned depth) {
    skynet_node root = {pool, 1, 0};
    while (depth--) root.leaves *= 10;
    run_root(pool, skynet_job, &root);
    return root.value;
}

typedef struct queens_node {
    weft_pool *pool;
    uint32_t open, left, right; // Columns with no queen, and those attacked along each diagonal.
    uint64_t solutions;
} queens_node;

static void queens_job(void *arg) {
    queens_node *const node = arg;
    node->solutions = !node->open;
    uint32_t safe = node->open & ~(node->left | node->right);
    if (!safe) return;
    weft_group group = {0};
    queens_node children[TREE_MAX_QUEENS];
    unsigned count = 0;
    for (; safe; safe &= safe - 1) {
        const uint32_t queen = safe & -safe;
        children[count] = (queens_node){node->pool, node->open ^ queen, (node->left | queen) << 1,
                                        (node->right | queen) >> 1, 0};
        fork_job(node->pool, &group, queens_job, &children[count++]);
    }
    weft_pool_wait(node->pool, &group);
    while (count--) node->solutions += children[count].solutions;
}

uint64_t tree_nqueens(weft_pool *pool, unsigned n) {
    if (n > TREE_MAX_QUEENS) return 0;
    queens_node root = {.pool = pool, .open = (1u << n) - 1};
    run_root(pool, queens_job, &root);
    return root.solutions;
}

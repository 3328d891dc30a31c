// Which job a wait starts first, and which jobs a ticking thread helps with.
#include "test/jobs/support.h"

POOL_SUITE(order);

static atomic_int awaited_runs, too_early;

struct shape {
    int older, awaited,
        newer; ///< How many jobs of each kind, in the order that they are submitted.
};

static void other_job(void *shape) {
    too_early += awaited_runs < ((const struct shape *)shape)->awaited;
}

static void wait_for_the_middle(void *arg) {
    const struct shape *shape = arg;
    weft_group awaited = {0}, others = {0};
    awaited_runs = 0;
    for (int i = 0; i < shape->older; i++) weft_pool_submit(pool, &others, other_job, arg);
    for (int i = 0; i < shape->awaited; i++) {
        weft_pool_submit(pool, &awaited, increment, &awaited_runs);
        for (int j = 0; j < shape->newer; j++) weft_pool_submit(pool, &others, other_job, arg);
    }
    weft_pool_wait(pool, &awaited);
    weft_pool_wait(pool, &others);
}

Test(order, wait_starts_its_own_jobs_before_newer_ones) {
    struct shape shapes[] = {{0, 1, 1}, {1, 1, 1}, {0, 5, 2}, {3, 200, 1}, {7, 1, 20000}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        open_pool((weft_pool_desc){.workers = 1});
        run_job(wait_for_the_middle, &shapes[i]);
        cr_assert(too_early == 0 && awaited_runs == shapes[i].awaited, "shape %zu", i);
        close_pool();
    }
}

static weft_group elsewhere;
static atomic_int step;

static void wait_for_a_job_queued_elsewhere(void *unused) {
    (void)unused;
    weft_group others = {0};
    increment(&step);
    spin_until(&step, 2);
    weft_pool_submit(pool, &others, other_job, &(struct shape){.awaited = 1});
    weft_pool_wait(pool, &elsewhere);
    weft_pool_wait(pool, &others);
}

Test(order, wait_steals_its_own_job_before_it_starts_a_newer_one) {
    open_pool((weft_pool_desc){.workers = 1});
    weft_pool_detach(pool, NULL, wait_for_a_job_queued_elsewhere, NULL);
    spin_until(&step, 1);
    weft_pool_submit(pool, &elsewhere, increment, &awaited_runs);
    increment(&step);
    close_pool();
    cr_assert(too_early == 0 && awaited_runs == 1);
}

static void spin_for_lead(void *lead_ran) {
    spin_until(lead_ran, 1);
}

// The shape of a physics step whose helper tasks spin until its lead task has begun.
static void lead_and_helper(void *unused) {
    (void)unused;
    atomic_int lead_ran = 0;
    weft_group lead = {0}, helper = {0};
    weft_pool_submit(pool, &lead, increment, &lead_ran);
    weft_pool_submit(pool, &helper, spin_for_lead, &lead_ran);
    weft_pool_wait(pool, &lead);
    weft_pool_wait(pool, &helper);
    increment(&step);
}

Test(order, helpers_that_spin_for_an_older_job_do_not_hang) {
    EACH_POOL() {
        weft_group steps = {0};
        step = 0;
        for (int i = 0; i < 50; i++) weft_pool_submit(pool, &steps, lead_and_helper, NULL);
        weft_pool_wait(pool, &steps);
        cr_assert_eq(step, 50);
    }
}

static atomic_int met;
static weft_latch latch;

// The pool's only thread runs this, so only the ticking thread can be the second to arrive.
static void meet_in_static_group(void *unused) {
    (void)unused;
    const uint64_t sleeps = stats().sleeps;
    increment(&step);
    await_sleeps(sleeps + 1);
    weft_pool_submit(pool, &elsewhere, meet, &met);
    meet(&met);
    weft_pool_wait(pool, &elsewhere);
    weft_pool_executor(pool).signal(pool, &latch);
}

static void tick(void *unused) {
    const weft_executor executor = weft_pool_executor(pool);
    if (!executor.submit(executor.user, meet_in_static_group, unused)) abort();
    spin_until(&step, 1);
    executor.wait(executor.user, &latch);
}

Test(order, ticking_thread_helps_with_a_group_that_is_on_no_stack) {
    open_pool((weft_pool_desc){.workers = 2});
    tick(NULL);
    cr_assert(met == 2 && stats().threads == 1);
    close_pool();
}

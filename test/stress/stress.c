// The manners in which each program is run.
#include <stdlib.h>
#include <weft/jobs.h>

#include "test/stress/trial.h"

#define STRESS_FEATURE_NAME(id, name) name,

const char *feature_name(enum feature feature) {
    static const char *const names[] = {STRESS_FEATURES(STRESS_FEATURE_NAME)};
    return names[feature];
}

static struct manner vary(uint64_t *dice, enum driver driver, uint32_t workers) {
    struct manner manner = {.driver = driver, .workers = workers};
    manner.no_chains = driver != ONE_WORKER && one_in(dice, 3);
    manner.always_spread = !one_in(dice, 3);
    manner.time_all = one_in(dice, 4);
    manner.profiled = one_in(dice, 2);
    manner.noisy = one_in(dice, 3);
    manner.dice = stir(dice, driver);
    return manner;
}

static uint64_t begin(struct stress *stress, struct program *program, uint64_t seed) {
    program_generate(program, seed);
    if (stress->verbose) program_print(program);
    stress->programs++;
    return ~seed;
}

bool stress_compare(struct stress *stress, uint64_t seed) {
    static const uint32_t pool_workers[POOLS] = {2, 7, 64}, host_workers[] = {2, 3, 7, 64};
    struct program program;
    uint64_t dice = begin(stress, &program, seed);
    struct manner manners[4 + POOLS] = {{.driver = LINEAR, .workers = 1}};
    uint32_t count = 1;
    manners[count++] = vary(&dice, ONE_WORKER, 1);
    manners[count++] = vary(&dice, HOST_GRAPH, 1);
    const uint32_t workers = PICK(&dice, host_workers);
    manners[count++] = vary(&dice, HOST_TASKS, workers);
    for (uint32_t i = 0; !stress->no_pools && i < POOLS; i++) {
        // Beyond the CPUs, a worker that spins only keeps another from its work.
        const weft_pool_desc desc = {.workers = pool_workers[i], .spin_us = i ? -1 : 0};
        if (!stress->pools[i]) stress->pools[i] = weft_pool_create(&desc);
        if (!stress->pools[i]) abort();
        manners[count] = vary(&dice, POOL, pool_workers[i]);
        manners[count++].pool = stress->pools[i];
    }
    if (stress->one_way) {
        // Each takes half as many programs as the one before. The last two cost the most.
        static const uint32_t ways[] = {4, 3, 1, 2, 5, 6};
        uint32_t nth = stress->no_pools;
        while (nth < (stress->no_pools ? 3U : 5U) && one_in(&dice, 2)) nth++;
        manners[1] = manners[ways[nth]];
        count = 2;
    }
    struct journal journal = {0};
    bool agreed = true;
    for (uint32_t i = 0; agreed && i < count; i++) {
        manners[i].always_spread |= stress->no_pools; // Else the clock has a say.
        agreed = trial_run(stress, &program, manners[i], &journal, NULL);
    }
    free(journal.at);
    return agreed;
}

bool stress_fail_allocations(struct stress *stress, uint64_t seed) {
    static const enum driver drivers[] = {LINEAR, ONE_WORKER, HOST_TASKS, HOST_GRAPH};
    struct program program;
    uint64_t dice = begin(stress, &program, seed);
    // Nothing is left to the clock, so that every run makes the same allocations.
    const enum driver driver = drivers[seed % 4];
    struct manner manner = vary(&dice, driver, driver == HOST_TASKS ? 3 : 1);
    manner.always_spread = manner.time_all = manner.profiled = true;
    manner.noisy = false;
    struct journal journal = {0};
    struct alloc_failure counting_run = {0};
    bool survived = trial_run(stress, &program, manner, &journal, &counting_run);
    bool failed = true;
    const size_t skipped =
        stress->only_epilogue && *stress->only_epilogue ? counting_run.before_epilogues : 0;
    for (size_t run = skipped * 2; survived && failed; run += 1 + stress->runs_skipped) {
        struct alloc_failure alloc_failure = {
            .fail_at = run / 2 + 1, .lasting = run % 2, .hashes = counting_run.hashes};
        survived = trial_run(stress, &program, manner, &journal, &alloc_failure);
        failed = alloc_failure.failed;
        stress->refusals += failed;
    }
    free(journal.at);
    free(counting_run.hashes.at);
    return survived;
}

void stress_end(struct stress *stress) {
    for (uint32_t i = 0; i < POOLS; i++) {
        weft_pool_destroy(stress->pools[i]);
        stress->pools[i] = NULL;
    }
}

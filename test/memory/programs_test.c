// Random programs, each run again only for the allocations whose stacks no earlier one had. That
// reaches the takes from bump allocators, and programs too large to starve at every allocation.
#include <criterion/criterion.h>
#include <stdlib.h>

#include "test/memory/stacks.h"
#include "test/stress/trial.h"

enum { FRAMES = 5, MOST_NEW = 4096 };

static struct { size_t count, at[MOST_NEW]; } listed;

static void list_if_new(const struct alloc_failure *run) {
    if (listed.count < MOST_NEW && stack_is_new(FRAMES)) listed.at[listed.count++] = run->asked;
}

static void log_if_refused(const struct alloc_failure *run) {
    if (run->asked == run->fail_at) stack_log();
}

static void starve_new_stacks(struct stress *stress, uint64_t seed) {
    static const enum driver drivers[] = {LINEAR, ONE_WORKER, HOST_TASKS, HOST_GRAPH};
    const struct manner manner = {.driver = drivers[seed % 4],
                                  .workers = drivers[seed % 4] == HOST_TASKS ? 3 : 1,
                                  .always_spread = true,
                                  .time_all = true,
                                  .dice = seed};
    struct program program;
    program_generate(&program, seed);
    struct journal journal = {0};
    struct alloc_failure counting_run = {.watch = list_if_new};
    listed.count = 0;
    bool survived = trial_run(stress, &program, manner, &journal, &counting_run);
    for (size_t i = 0; survived && i < listed.count; i++) {
        struct alloc_failure one = {
            .fail_at = listed.at[i], .hashes = counting_run.hashes, .watch = log_if_refused};
        survived = trial_run(stress, &program, manner, &journal, &one);
        stress->refusals += one.failed;
    }
    cr_expect(survived, "%s", stress->fault);
    *stress->fault = 0;
    free(journal.at);
    free(counting_run.hashes.at);
}

Test(programs, survive_a_refusal_at_each_stack) {
    static const uint64_t seeds[] = {34, 85, 2, 3, 37, 47, 103, 392};
    struct stress stress = {.only_epilogue = ""};
    for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++) starve_new_stacks(&stress, seeds[i]);
    for (size_t i = 0; (stress.only_epilogue = epilogue_name(i)); i++) {
        for (size_t n = 0; n < 3 && !epilogue_has_own_worlds(stress.only_epilogue); n++)
            starve_new_stacks(&stress, seeds[n]);
    }
    const char *const more = getenv("WEFT_MEMORY_SEEDS");
    for (uint64_t seed = more ? strtoull(more, NULL, 10) : 0; seed; seed--) {
        stress.only_epilogue = NULL;
        starve_new_stacks(&stress, seed);
    }
    cr_expect(stress.refusals > 300, "only %d were refused", (int)stress.refusals);
}

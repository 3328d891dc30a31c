// How `compare` measures and judges, shown on contenders that only record what is asked of them.
#include "perf/commands.h"
#include "perf/compare/libraries.h"
#include "perf/compare/outcome.h"
#include "perf/timing.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct step_counter {
    char letter;
    uint64_t steps;
} step_counter;

static char turns[64];

static void *create_first(const compare_setting *setting, const compare_threads *threads) {
    (void)setting, (void)threads;
    step_counter *p = compare_allocate(1, sizeof *p);
    p->letter = 'a';
    return p;
}

static void *create_second(const compare_setting *setting, const compare_threads *threads) {
    step_counter *p = create_first(setting, threads);
    p->letter = 'b';
    return p;
}

static void step(void *state) {
    step_counter *p = state;
    if (strlen(turns) + 1 < sizeof turns) turns[strlen(turns)] = p->letter;
    p->steps++;
}

static uint64_t count_steps(void *state) {
    return ((step_counter *)state)->steps;
}

static uint64_t miscount_steps(void *state) {
    return count_steps(state) + 1;
}

static size_t thirty_bytes(void *state) {
    (void)state;
    return 30;
}

const compare_library *compare_library_at(size_t index) {
    static const compare_contender first[] = {
        {"fair", create_first, step, count_steps, free, .bytes = thirty_bytes},
        {"cheat", create_first, step, count_steps, .destroy = free},
        {0},
    };
    static const compare_contender second[] = {
        {"fair", create_second, step, count_steps, .destroy = free},
        {"cheat", create_second, step, miscount_steps, .destroy = free},
        {0},
    };
    static const compare_library all[] = {
        {COMPARE_WEFT, "1", NULL, {first}}, {"rival", "2", NULL, {second}}, {.name = "absent"}};
    return index < 3 ? &all[index] : NULL;
}

const trial *trial_at(size_t index) {
    static const trial all[] = {
        {"fair", .setting = {.count = 10, .workers = 1}, .quick_count = 10, .unit = "ns",
         .targets = {{2, .rival = "absent"}}},
        {"cheat", .setting = {.count = 10, .workers = 1}, .quick_count = 10, .unit = "ns"},
    };
    return index < 2 ? &all[index] : NULL;
}

static const outcome *measured(const trial *t, size_t rounds, size_t steps) {
    static outcome result;
    outcome_measure(&result, t, &(method){.rounds = rounds, .steps = steps});
    return &result;
}

Test(method, contenders_take_turns_after_a_warm_up_and_swap_places) {
    measured(trial_at(0), 3, 1);
    cr_assert_str_eq(turns, "ababbaab");
}

Test(method, calibration_gives_every_contender_the_same_steps) {
    const outcome *result = measured(trial_at(0), 0, 0);
    cr_assert(result->agreed);
    cr_assert_eq(result->rounds, 7);
    cr_assert_geq(result->checksum, 7 * result->steps);
}

Test(method, a_tight_target_gets_more_rounds) {
    trial tight = *trial_at(0);
    tight.targets[0] = (target){1.25, .rival = "rival"};
    cr_assert_geq(measured(&tight, 0, 1)->rounds, 11);
}

Test(method, a_missing_rival_leaves_its_target_unmeasured) {
    const outcome *result = measured(trial_at(0), 1, 1);
    cr_assert_eq(result->count, 2);
    cr_assert_str_eq(result->findings[0].rival.text, "absent");
    cr_assert_eq(result->findings[0].verdict, VERDICT_UNMEASURED);
    cr_assert_str_eq(result->findings[1].rival.text, "rival");
    cr_assert_eq(result->findings[1].verdict, VERDICT_NONE);
}

Test(method, costs_at_two_counts_are_compared_per_unit) {
    trial growing = *trial_at(0);
    growing.targets[0] = (target){0.25, .count = 5, .bytes = true};
    const finding *found = measured(&growing, 1, 1)->findings;
    cr_assert_str_eq(found->rival.text, "own 5");
    cr_assert(found->cost == 3 && found->rival_cost == 6 && found->ratio.value == 0.5);
    cr_assert_eq(found->verdict, VERDICT_MISSED);
}

Test(method, unequal_checksums_fail_the_command) {
    cr_redirect_stdout();
    cr_redirect_stderr();
    cr_assert_eq(compare_main(4, (char *[]){"compare", "fair", "--quick", "--rounds=2"}), 0);
    cr_assert_eq(compare_main(4, (char *[]){"compare", "cheat", "--quick", "--rounds=2"}), 1);
    cr_assert_stderr_eq_str("weft-bench: cheat 10 1w: the checksum of Weft is 0000000000000003, "
                            "but that of rival is 0000000000000004\n");
}

Test(method, the_interval_is_that_of_the_sign_test) {
    static const size_t known[][2] = {{1, 0},  {7, 0},  {9, 1},    {11, 1},
                                      {12, 2}, {20, 5}, {100, 39}, {1000, 468}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        cr_assert_eq(interval_margin(known[i][0]), known[i][1], "%zu samples", known[i][0]);
    }
}

Test(method, only_a_tight_target_gets_the_benefit_of_the_doubt) {
    cr_assert_eq(judge((estimate){1.1, 1.0, 1.4}, 1.1), VERDICT_MET);
    cr_assert_eq(judge((estimate){1.2, 1.0, 1.4}, 1.1), VERDICT_UNCLEAR);
    cr_assert_eq(judge((estimate){1.2, 1.15, 1.4}, 1.1), VERDICT_MISSED);
    cr_assert_eq(judge((estimate){2.1, 1.0, 2.4}, 2), VERDICT_MISSED);
}

static _Atomic enum { UNSTARTED, SPINNING, DONE } spinner;

static void *spin(void *arg) {
    const uint64_t end = now_ns() + 50000000;
    spinner = SPINNING;
    while (now_ns() < end) continue;
    spinner = DONE;
    return arg;
}

Test(method, a_spinning_thread_is_waited_out) {
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, spin, NULL), 0);
    while (spinner == UNSTARTED) continue;
    await_quiet();
    cr_assert_eq(spinner, DONE);
    pthread_join(thread, NULL);
}

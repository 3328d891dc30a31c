// The scenes melt and flock, through weft-bench: their figures, hashes, saves and logs.
#include "test/perf/shell.h"
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

TestSuite(space_scenes, .init = enter_temporary_folder, .fini = remove_temporary_folder);

static const char *const scenes[][2] = {
    {"melt", "--entities 256"}, {"flock", "--entities 600"}, {"flock", "--entities 600 --crowd"}};

enum { SCENES = sizeof scenes / sizeof *scenes };

/// Runs weft-bench, and returns the hash that it prints.
static uint64_t hash_of(const char *command, const char *subject, const char *shape,
                        const char *rest) {
    char arguments[200];
    snprintf(arguments, sizeof arguments, "%s %s %s %s", command, subject, shape, rest);
    bench(0, arguments);
    const char *const hash = strstr(file_text("out"), "\nhash ");
    cr_assert_not_null(hash, "%s", arguments);
    return strtoull(hash + strlen("\nhash "), NULL, 16);
}

static double figure(const char *quoted_name) {
    const char *const name = strstr(file_text("out"), quoted_name);
    cr_assert_not_null(name, "no %s", quoted_name);
    return strtod(name + strlen(quoted_name) + 1, NULL);
}

// The figures are those of LAMMPS (29 Sep 2021) from the same starts.
Test(space_scenes, melt_matches_lammps) {
    static const struct {
        const char *flags;
        double temperature, pair_energy, pressure;
    } runs[] = {
        {"--entities 4000 --ticks 0", 3.012812962951, -6.773368053259, -3.692536420939},
        {"--entities 4000 --ticks 100 --save 100.weft", 1.663706621837, -4.757104194871,
         5.820834097122},
        {"--load 100.weft --ticks 150", 1.614798680946, -4.682025960698, 6.173043766825},
        {"--entities 108 --seed 7 --ticks 200", 1.712596947709, -4.876572641195, 5.412402729789},
        {"--entities 256 --seed 0 --ticks 100", 1.579915284126, -4.816167055463, 5.472989384660},
    };
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
#ifdef __SANITIZE_THREAD__
        if (i == 1 || i == 2) continue; // They would take half a minute.
#endif
        char arguments[100];
        snprintf(arguments, sizeof arguments, "run melt --json %s", runs[i].flags);
        bench(0, arguments);
        cr_assert_leq(fabs(figure("\"temperature\"") - runs[i].temperature), 1e-9, "%s", arguments);
        cr_assert_leq(fabs(figure("\"pair_energy\"") - runs[i].pair_energy), 1e-9, "%s", arguments);
        cr_assert_leq(fabs(figure("\"pressure\"") - runs[i].pressure), 1e-9, "%s", arguments);
    }
}

Test(space_scenes, melt_names_the_nearest_counts_that_it_takes) {
    bench(2, "run melt --entities 4001");
    EXPECT_TEXT(file_text("err"), "4000 and 5324");
    bench(2, "run melt --entities 32");
    EXPECT_TEXT(file_text("err"), "108 and 256");
}

Test(space_scenes, each_has_one_hash_on_any_workers_and_another_for_another_seed) {
    static const char *const others[] = {"--workers 1", "--workers 2", "--workers 7", "--seed 2"};
    for (size_t s = 0; s < SCENES; s++) {
        char shape[100];
        snprintf(shape, sizeof shape, "%s --ticks 25 --chunk-size 2048", scenes[s][1]);
        const uint64_t linear = hash_of("run", scenes[s][0], shape, "--linear");
        for (size_t i = 0; i < 4; i++)
            cr_assert_eq(hash_of("run", scenes[s][0], shape, others[i]) == linear, i < 3, "%s %s",
                         shape, others[i]);
    }
}

Test(space_scenes, each_goes_on_from_a_save_and_replays_with_no_flags_repeated) {
    for (size_t s = 0; s < SCENES; s++) {
        const char *const name = scenes[s][0], *const shape = scenes[s][1];
        const uint64_t straight = hash_of("run", name, shape, "--ticks 25 --record whole.log");
        cr_assert_eq(hash_of("replay", "whole.log", "", "--linear"), straight);
        cr_assert_neq(hash_of("run", name, shape, "--ticks 15 --save half.weft"), straight);
        cr_assert_eq(hash_of("run", name, "--load - <half.weft", "--ticks 10 --record rest.log"),
                     straight);
        cr_assert_eq(hash_of("replay", "rest.log", "", ""), straight);
    }
}

Test(space_scenes, the_plan_and_the_trace_show_flocks_spaces_and_mail) {
    bench(0, "run flock --entities 300 --ticks 2 --dot plan.dot --trace trace.json");
    EXPECT_TEXT(file_text("out"), "space boids: sync builds, steer searches, hunt searches\n");
    EXPECT_TEXT(file_text("out"), "mailbox Bite: sync delivers, bleed opens, hunt sends\n");
    EXPECT_TEXT(file_text("plan.dot"), "mailbox0 [shape=ellipse, label=\"mailbox Bite\"]");
    EXPECT_TEXT(parsed("trace", "trace.json"), "X space boids\n");
    EXPECT_TEXT(parsed("trace", "trace.json"), "X mail Bite\n");
}

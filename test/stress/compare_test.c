// A seeded share of what weft-stress does. Each test fails if its programs miss a feature.
#include "test/stress/stress.h"
#include "test/support/fixture.h"

static void expect_every_feature(const struct stress *stress) {
    for (enum feature feature = 0; feature < FEATURES; feature++) {
        if (stress->only_epilogue && feature >= FIRST_OF_EPILOGUES && feature < REACHED_CHAINS)
            continue;
        cr_expect(stress->reached[feature], "no program reached: %s", feature_name(feature));
    }
}

Test(random_programs, agree_with_linear_mode, .timeout = 200) {
    struct stress stress = {0};
    for (uint64_t seed = 1; seed <= (UNDER_TSAN ? 40 : 200); seed++)
        cr_assert(stress_compare(&stress, seed), "%s", stress.fault);
    stress_end(&stress);
    expect_every_feature(&stress);
}

// AddressSanitizer would take minutes over every run, so it takes a ninth of them. A plain build
// takes all, and so does `weft-stress --starve`.
#ifdef __SANITIZE_ADDRESS__
enum { ONE_RUN_IN = 9 };
#else
enum { ONE_RUN_IN = 1 };
#endif

// These run on one thread.
Test(starved_programs, survive_each_allocation_failing, .timeout = 200, .disabled = UNDER_TSAN) {
    // Small programs that between them use everything; a change to the generator needs new ones.
    static const uint64_t seeds[] = {2,   3,   34,  37,  47,  85,  103, 127,
                                     185, 215, 293, 333, 389, 392, 690};
    struct stress stress = {.only_epilogue = "", .runs_skipped = ONE_RUN_IN - 1};
    for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++)
        cr_assert(stress_fail_allocations(&stress, seeds[i]), "%s", stress.fault);
    expect_every_feature(&stress);
    cr_expect(stress.refusals * ONE_RUN_IN > 400 * stress.programs,
              "the programs had few allocations refused");
    cr_log_info("%llu runs had an allocation fail", (unsigned long long)stress.refusals);
}

Test(starved_epilogues, survive_each_allocation_failing, .timeout = 200, .disabled = UNDER_TSAN) {
    for (size_t i = 0; epilogue_name(i); i++) {
        if (epilogue_has_own_worlds(epilogue_name(i))) continue;
        struct stress stress = {.only_epilogue = epilogue_name(i), .runs_skipped = ONE_RUN_IN - 1};
        // A session allocates so often that the larger program would take seconds.
        for (size_t n = !strcmp(epilogue_name(i), "sessions"); n < 2; n++)
            cr_assert(stress_fail_allocations(&stress, n ? 34 : 85), "%s: %s", epilogue_name(i),
                      stress.fault);
        cr_expect(stress.refusals * ONE_RUN_IN > 20, "%s had few allocations refused",
                  epilogue_name(i));
    }
}

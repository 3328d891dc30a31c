// A seeded share of what weft-stress does.
#include <criterion/criterion.h>

#include "test/stress/stress.h"

Test(random_programs, agree_with_linear_mode, .timeout = 200) {
    struct stress stress = {0};
    for (uint64_t seed = 1; seed <= 200; seed++)
        cr_assert(stress_compare(&stress, seed), "%s", stress.fault);
    stress_end(&stress);
    for (enum feature feature = 0; feature < FEATURES; feature++)
        cr_expect(stress.reached[feature], "no program reached: %s", feature_name(feature));
}

Test(random_programs, survive_each_allocation_failing, .timeout = 200) {
    struct stress stress = {0};
    cr_assert(stress_starve(&stress, 3), "%s", stress.fault);
}

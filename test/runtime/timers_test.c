// The heap of deadlines, against a search of all of them.
#include "runtime/timers.h"

#include <criterion/criterion.h>

enum { COUNT = 200 };

static struct timer *earliest(struct timer *all) {
    struct timer *best = NULL;
    for (struct timer *timer = all; timer < all + COUNT; timer++) {
        if (!timer->pending) continue;
        if (!best || timer->deadline < best->deadline ||
            (timer->deadline == best->deadline && timer->serial < best->serial))
            best = timer;
    }
    return best;
}

Test(timers, the_first_is_the_earliest_after_any_changes) {
    static struct timer all[COUNT];
    struct timers timers = {0};
    uint64_t dice = 1;
    for (int i = 0; i < 20000; i++) {
        dice = dice * 6364136223846793005u + 1442695040888963407u;
        struct timer *timer = &all[(dice >> 33) % COUNT];
        if (dice >> 62 == 0)
            weft__loop_timers_cancel(&timers, timer);
        else if (dice >> 62 == 1 && timers.first)
            weft__loop_timers_cancel(&timers, timers.first);
        else
            weft__loop_timers_set(&timers, timer, (dice >> 20) % 50);
        if (timers.first != earliest(all)) cr_assert_fail("after %d changes", i);
    }
}

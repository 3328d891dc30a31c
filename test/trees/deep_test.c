// The short cuts that keep deep structures, and names that many have in turn, cheap to build.
#include "test/trees/tree.h"

enum { COUNT = 200 };

static weft_entity all[COUNT];

/// A plain search through the pairs, which are only ever to one of `all`.
static bool leads_to(uint32_t from, uint32_t goal) {
    bool seen[COUNT] = {0};
    uint32_t queue[COUNT] = {from}, count = 1;
    seen[from] = true;
    for (uint32_t i = 0; i < count; i++) {
        for (weft_pairs p = weft_pairs_of(fx.world, fx.relation, all[queue[i]], 0);
             weft_pairs_next(&p);) {
            if (!seen[(uint32_t)p.target]) seen[queue[count++] = (uint32_t)p.target] = true;
        }
    }
    return seen[goal];
}

WORLD_TEST(deep, just_the_pairs_that_close_a_cycle_are_refused) {
    CHECK_OK(weft_spawn_many(fx.world, COUNT, NULL, 0, all));
    uint64_t dice = 1;
    for (int exclusive = 0; exclusive < 2; exclusive++) {
        fx.relation = RELATION(exclusive ? "Tree" : "Web", .exclusive = exclusive, .acyclic = true);
        int refused = 0;
        for (int i = 0; i < 3000; i++) {
            // Most pairs go to a neighbour, so that paths are long.
            const uint32_t source = next_random(&dice, COUNT);
            const uint32_t target = i > 600 && i % 8 == 0 ? next_random(&dice, COUNT)
                                                          : (source + 1 + (i % 5 == 0)) % COUNT;
            const bool closes = leads_to(target, source);
            CHECK_EQ(weft_relate(fx.world, fx.relation, all[source], all[target], NULL, 0),
                     closes ? WEFT_ERR_CYCLE : WEFT_OK);
            if (closes) CHECK_REPORTED(WEFT_ERR_CYCLE, "cycle");
            refused += closes;
            recorder_clear(&fx.log);
        }
        CHECK(refused > 20);
    }
}

WORLD_TEST(deep, a_name_that_is_handed_on_is_found_after_any_rollback) {
    CHECK_OK(weft_spawn_many(fx.world, COUNT, NULL, 0, all));
    weft_snapshot *kept[COUNT / 2];
    for (int i = 0; i < COUNT; i += 2) {
        CHECK_OK(weft_set_name(fx.world, all[i + 1], "wheel"));
        CHECK_REFUSED(weft_set_name(fx.world, all[i], "wheel"), WEFT_ERR_DUPLICATE, "wheel");
        kept[i / 2] = weft_snapshot_take(fx.world);
        CHECK_OK(weft_set_parent(fx.world, all[i + 1], all[i]));
    }
    for (int n = 0; n < COUNT / 2; n++) {
        const int last = n * 37 % (COUNT / 2) * 2;
        CHECK_OK(weft_world_restore(fx.world, kept[last / 2]));
        weft_snapshot_release(kept[last / 2]);
        CHECK(weft_lookup(fx.world, 0, "wheel") == all[last + 1]);
        for (int i = 0; i < COUNT; i += 2)
            CHECK(weft_lookup(fx.world, all[i], "wheel") == (i < last ? all[i + 1] : 0));
    }
}

// A command with more overrides than it may keep.
#include "test/trees/tree.h"

enum { COUNT = WEFT_MAX_OVERRIDES_SIZE / WEFT_MAX_VALUE_SIZE };

static weft_override overrides[COUNT];

static void ask_for_a_copy(weft_ctx *ctx) {
    const weft_copy_desc desc = {.overrides = overrides, .override_count = (size_t)fx.n[0]};
    (void)weft_cmd_instantiate_many(ctx, fx.e[0], 1, &desc, NULL);
}

WORLD_TEST(limits, overrides_past_a_gibibyte_are_refused_and_make_nothing) {
    static char bytes[WEFT_MAX_VALUE_SIZE];
    const weft_component large = weft_component_register_plain(fx.world, "Large", sizeof bytes, 0);
    for (size_t i = 0; i < COUNT; i++)
        overrides[i].value = weft_value_of(large, bytes, sizeof bytes);
    fx.e[0] = WEFT_PREFAB(fx.world, weft_zeroed(fx.a));
    fx.n[0] = COUNT;
    CHECK_REFUSED(weft_world_run(fx.world, ask_for_a_copy, NULL), WEFT_ERR_LIMIT,
                  "WEFT_MAX_OVERRIDES_SIZE");
    CHECK_EQ(weft_world_count(fx.world), 1);
    fx.n[0] = 1;
    CHECK_OK(weft_world_run(fx.world, ask_for_a_copy, NULL));
    CHECK_EQ(weft_world_count(fx.world), 2);
}

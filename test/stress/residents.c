// A resident component and an ordinary twin get the same commands, beside a program's own systems.
// Whatever can be seen of the two must agree.
#include "test/stress/epilogue.h"

struct twins {
    struct trial *trial;
    weft_component components[2]; // The resident one is first.
};

static void change_twins(weft_ctx *ctx, const weft_view *view) {
    const struct twins *const twins = weft_ctx_user(ctx);
    WEFT_EACH_ROW(view, row) {
        const weft_entity entity = weft_view_entity(view, row);
        for (uint64_t bits = weft_ctx_random(ctx, entity, 0); bits & 3; bits >>= 4) {
            for (int i = 0; i < 2; i++) {
                const weft_component component = twins->components[i];
                if (bits & 4) {
                    weft_cmd_remove(ctx, entity, component);
                } else if (bits & 8) {
                    weft_cmd_add(ctx, entity, component);
                } else {
                    weft_cmd_set(ctx, entity, WEFT_VALUE(component, bits));
                }
            }
        }
    }
}

static void add_ids(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, row) *(uint64_t *)weft_ctx_user(ctx) += weft_view_entity(view, row);
}

static void compare_twins(const struct twins *twins, weft_query *const *excluding) {
    struct trial *const trial = twins->trial;
    uint64_t sums[2] = {0};
    inspect(trial, true);
    for (int i = 0; i < 2; i++) {
        (void)weft_query_each(excluding[i], add_ids, &sums[i]);
        for (uint32_t n = 0; n < trial->known_count; n++) {
            const uint64_t *const value =
                weft_get_raw(trial->world, trial->known[n], twins->components[i], sizeof *value);
            stir(&sums[i], value ? *value + 1 : 0);
        }
    }
    inspect(trial, false);
    if (sums[0] != sums[1] && !trial->left_journal) fault(trial, "a resident is not as its twin");
}

static void residents(struct trial *trial, uint64_t dice) {
    struct twins twins = {.trial = trial};
    weft_query *excluding[2];
    for (int i = 0; i < 2; i++) {
        const weft_component_desc desc = {
            .name = i ? "twin" : "resident", .size = sizeof(uint64_t), .resident = !i};
        MAKE(trial, "type",
             (twins.components[i] = weft_component_register(trial->world, &desc)).id);
        const weft_query_desc query = {.terms = {weft_excluded(twins.components[i])}};
        MAKE(trial, "query", excluding[i] = weft_query_create(trial->world, &query));
    }
    const weft_system_desc desc = {.name = "twins",
                                   .query = {weft_optional_reads(twins.components[0])},
                                   .each = change_twins,
                                   .user = &twins,
                                   .parallel = true};
    weft_system system;
    MAKE(trial, "system", (system = weft_sched_add(trial->scheds[0], &desc)).id);
    for (uint32_t step = 0; step < 2; step++) {
        script_step(trial, stir(&dice, step));
        compare_twins(&twins, excluding);
    }
    rollback_play(trial, stir(&dice, 2));
    compare_twins(&twins, excluding);
    CALL(trial, "remove", weft_sched_remove(trial->scheds[0], system));
}

EPILOGUE(residents)

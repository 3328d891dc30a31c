// A plan that has taken in new archetypes is the plan that a new scheduler would compile.
#include "test/stress/dice.h"
#include "test/support/fixture.h"

#include <stdio.h>
#include <stdlib.h>

enum { COMPONENTS = 7, SYSTEMS = 12, PROGRAMS = 120, STEPS = 16, WIDE = 19 };

static weft_component components[COMPONENTS];

static void pick_terms(uint64_t *dice, weft_term *terms) {
    static weft_term (*const kinds[])(weft_component) = {
        weft_reads,   weft_reads,    weft_writes,   weft_writes,
        weft_toggles, weft_required, weft_excluded, weft_optional_reads};
    const uint32_t first = roll(dice, COMPONENTS), count = 1 + roll(dice, 3);
    for (uint32_t i = 0; i < count; i++)
        terms[i] = PICK(dice, kinds)(components[(first + 2 * i) % COMPONENTS]);
}

/// Wide groups of systems that disagree meet through joins.
static void add_wide_groups(weft_sched *sched) {
    for (int i = 0; i < 2 * WIDE; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "w%d", i);
        weft_system_desc desc = {.name = name, .run = run_nothing, .stage = 2};
        desc.access[0] = i < WIDE ? weft_emits(fx.hits) : weft_receives(fx.hits);
        desc.access[1] = i % 7 ? weft_reads(components[1]) : weft_uses_query(fx.query);
        CHECK(weft_sched_add(sched, &desc).id);
    }
}

/// `fx.query` must exist. The same dice give the same systems.
static weft_sched *random_sched(uint64_t dice, const char *sched_name) {
    weft_sched *const sched = weft_sched_create(fx.world, &(weft_sched_desc){.name = sched_name});
    for (int i = 0; i < SYSTEMS; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "s%d", i);
        weft_system_desc desc = {.name = name, .each = each_nothing, .stage = i >= 9};
        pick_terms(&dice, desc.query);
        if (one_in(&dice, 5)) desc.changed[0] = PICK(&dice, components);
        if (i > 1 && one_in(&dice, 8)) desc.after[0] = "s1";
        switch (roll(&dice, 10)) {
        case 0: desc.access[0] = weft_writes(PICK(&dice, components)); break;
        case 1: desc.access[0] = weft_uses_query(fx.query); break;
        case 2:
            desc.access[0] = weft_writes_resource(fx.score);
            desc.access[1] = weft_reads(PICK(&dice, components));
            break;
        default: desc.parallel = true;
        }
        CHECK(weft_sched_add(sched, &desc).id);
    }
    if (one_in(&dice, 20)) add_wide_groups(sched);
    return sched;
}

static weft_entity spawn_at_random(uint64_t *dice) {
    weft_value values[COMPONENTS];
    size_t count = 0;
    for (size_t i = 0; i < COMPONENTS; i++) {
        if (one_in(dice, 2)) values[count++] = weft_zeroed(components[i]);
    }
    return weft_spawn(fx.world, values, count);
}

static bool write_to_file(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

/// Every edge with its reason, and every system's batch and chain, for free().
static char *plan_of(weft_sched *sched) {
    char *text = NULL;
    size_t size = 0;
    FILE *const file = open_memstream(&text, &size);
    CHECK_OK(weft_sched_write_plan(sched, WEFT_PLAN_TABLE, (weft_sink){write_to_file, file}));
    CHECK_OK(weft_sched_write_plan(sched, WEFT_PLAN_DOT, (weft_sink){write_to_file, file}));
    CHECK_EQ(fclose(file), 0);
    return text;
}

static void grow_and_compare(uint64_t seed) {
    uint64_t dice = ~seed;
    fixture_open(NULL);
    for (int i = 0; i < COMPONENTS; i++) {
        const char name[] = {(char)('z' - i * 3 % COMPONENTS), '\0'};
        components[i] = weft_component_register_plain(fx.world, name, 8, 0);
    }
    fx.query = QUERY(.terms = {weft_writes(components[0]), weft_toggles(components[3])});
    weft_sched *const grown = random_sched(seed, "grown");
    for (int step = 0; step < STEPS; step++) {
        weft_entity latest = 0;
        for (uint32_t left = 1 + roll(&dice, 3); left--;) latest = spawn_at_random(&dice);
        if (one_in(&dice, 10)) {
            CHECK_OK(weft_sched_compile(grown));
            CHECK_OK(weft_despawn(fx.world, latest));
            CHECK_OK(weft_world_compact(fx.world));
            spawn_at_random(&dice);
        }
        weft_sched *const fresh = random_sched(seed, "fresh");
        char *const got = plan_of(grown), *const wanted = plan_of(fresh);
        cr_assert_str_eq(got, wanted);
        free(got), free(wanted);
        weft_sched_destroy(fresh);
    }
    weft_sched_destroy(grown);
    fixture_close();
}

Test(replan, edges_reasons_batches_and_chains_are_those_of_a_whole_search) {
    for (uint64_t seed = 0; seed < (UNDER_TSAN ? 2 : PROGRAMS); seed++) grow_and_compare(seed);
}

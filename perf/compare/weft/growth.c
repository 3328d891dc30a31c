// How Weft's costs grow. A step fills a new world with `count` of one thing and ticks it, so its
// time and its peak memory depend on that count alone.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

#include <stdlib.h>

enum {
    SYSTEMS_PER_COUNTER = 10,
    SYSTEM_TICKS = 4,
    MARKER_SETS = 3, // One marker of each set makes an archetype, so all are equally wide.
    MARKERS_PER_SET = 64,
    COMMAND_TARGETS = 100,
};

typedef struct growth {
    compare_setting setting;
    fixture *fixture;
    size_t empty_bytes;
} growth;

static void *create(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    growth *g = compare_allocate(1, sizeof *g);
    g->setting = *setting;
    return g;
}

static void renew(void *state) {
    growth *g = state;
    if (g->fixture) fixture_destroy(g->fixture);
    // Otherwise a small world reuses pages that a large one has to fault in.
    fixture_trim_heap();
    g->fixture = fixture_create(sizeof *g->fixture, &g->setting, true);
    g->empty_bytes = g->fixture->memory.live;
}

static void destroy(void *state) {
    fixture_destroy(((growth *)state)->fixture);
    free(state);
}

static uint64_t hash_world(void *state) {
    return weft_world_hash(((growth *)state)->fixture->world);
}

static size_t peak_bytes(void *state) {
    const growth *g = state;
    return g->fixture->memory.peak - g->empty_bytes;
}

static void grow_entities(void *state) {
    fixture *f = ((growth *)state)->fixture;
    fixture_add_move(f);
    fixture_spawn_all(f);
    fixture_tick(f);
}

// The handle travels in a spare element of the fixture's ids.
static void increment(weft_ctx *ctx) {
    const weft_resource counter = {*(const uint64_t *)weft_ctx_user(ctx)};
    ++*WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, counter);
}

static void grow_systems(void *state) {
    fixture *f = ((growth *)state)->fixture;
    weft_resource counter = {0};
    for (size_t i = 0; i < f->setting.count; i++) {
        if (i % SYSTEMS_PER_COUNTER == 0) counter = fixture_counter(f, i);
        f->ids[i] = counter.id;
        fixture_add(f, &(weft_system_desc){.access = {weft_writes_resource(counter)},
                                           .run = increment,
                                           .user = &f->ids[i]});
    }
    for (int tick = 0; tick < SYSTEM_TICKS; tick++) fixture_tick(f);
}

static void grow_archetypes(void *state) {
    fixture *f = ((growth *)state)->fixture;
    weft_component markers[MARKER_SETS * MARKERS_PER_SET], chosen[MARKER_SETS];
    for (size_t i = 0; i < sizeof markers / sizeof *markers; i++) {
        markers[i] = fixture_component(f, "Marker", i, 0);
    }
    fixture_add_move(f);
    for (size_t i = 0; i < f->setting.count; i++) {
        for (size_t set = 0, digits = i; set < MARKER_SETS; set++, digits /= MARKERS_PER_SET) {
            chosen[set] = markers[set * MARKERS_PER_SET + digits % MARKERS_PER_SET];
        }
        fixture_spawn(f, i, chosen, MARKER_SETS);
    }
    fixture_tick(f);
}

static void record_sets(weft_ctx *ctx) {
    const fixture *f = weft_ctx_user(ctx);
    for (size_t i = 0; i < f->setting.count; i++) {
        const vec3 pos = {(float)i, 0, 0};
        weft_cmd_set(ctx, f->ids[i % COMMAND_TARGETS], WEFT_VALUE(f->pos, pos));
    }
}

static void grow_commands(void *state) {
    fixture *f = ((growth *)state)->fixture;
    for (size_t i = 0; i < COMMAND_TARGETS; i++) fixture_spawn(f, i, NULL, 0);
    fixture_add(f,
                &(weft_system_desc){.access = {weft_no_access()}, .run = record_sets, .user = f});
    fixture_tick(f);
}

const compare_contender compare_weft_growth[] = {
    {"growth-entities", create, grow_entities, hash_world, destroy, renew, .bytes = peak_bytes},
    {"growth-systems", create, grow_systems, hash_world, destroy, renew, .bytes = peak_bytes},
    {"growth-archetypes", create, grow_archetypes, hash_world, destroy, renew, .bytes = peak_bytes},
    {"growth-commands", create, grow_commands, hash_world, destroy, renew, .bytes = peak_bytes},
    {0},
};

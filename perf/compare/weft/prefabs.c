// Bulk instantiation with a position for each root, against weft_spawn_many() of the same rows. The
// prefab of `instantiate-tree` is a root with three children; the spawns make its rows, but no
// pairs. Both despawn in one order, so that both reuse ids in one order.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

#include <stdlib.h>

enum { TREE_PARTS = 4 };

typedef struct stamping {
    fixture f;
    size_t parts, copies;
    weft_entity prefab;
    vec3 *positions, *velocities; // For all the rows, part by part.
} stamping;

static void *create(const compare_setting *setting, size_t parts) {
    stamping *const s = fixture_create(sizeof *s, setting, false);
    s->parts = parts;
    s->copies = setting->count / parts;
    s->positions = compare_allocate(setting->count, sizeof(vec3));
    s->velocities = compare_allocate(setting->count, sizeof(vec3));
    for (size_t i = 0; i < s->copies * parts; i++) {
        s->positions[i] = first_pos(i < s->copies ? i : i / s->copies);
        s->velocities[i] = first_vel(i / s->copies);
    }
    for (size_t part = 0; part < parts; part++) {
        const weft_entity entity =
            WEFT_PREFAB(s->f.world, WEFT_VALUE(s->f.pos, s->positions[part * s->copies]),
                        WEFT_VALUE(s->f.vel, s->velocities[part * s->copies]));
        if (!part) s->prefab = entity;
        compare_require(entity && !(part && weft_set_parent(s->f.world, entity, s->prefab)),
                        "make a prefab");
    }
    return s;
}

static void *create_single(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    return create(setting, 1);
}

static void *create_tree(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    return create(setting, TREE_PARTS);
}

static void spawn(const stamping *s) {
    const size_t rows = s->copies * s->parts;
    const weft_value values[] = {{s->f.pos, s->positions, sizeof(vec3)},
                                 {s->f.vel, s->velocities, sizeof(vec3)}};
    compare_require(!weft_spawn_many(s->f.world, rows, values, 2, s->f.ids), "spawn");
}

static void step(void *state) {
    const stamping *const s = state;
    if (s->f.setting.variant == COMPARE_BATCHED) {
        spawn(s);
        return;
    }
    const weft_override placed = {{s->f.pos, s->positions, sizeof(vec3)}, .per_copy = true};
    const weft_copy_desc desc = {.overrides = &placed, .override_count = 1};
    compare_require(!weft_instantiate_many(s->f.world, s->prefab, s->copies, &desc, s->f.ids),
                    "instantiate");
}

/// Puts the instances' children among the ids, where the spawns have them.
static void list_children(const stamping *s) {
    for (size_t i = 0; i < s->copies; i++) {
        size_t at = i;
        for (weft_pairs p = weft_children_of(s->f.world, s->f.ids[i]); weft_pairs_next(&p);)
            s->f.ids[at += s->copies] = p.source;
    }
}

static void clear(void *state) {
    const stamping *const s = state;
    if (!s->f.ids[0]) return;
    list_children(s);
    for (size_t part = s->parts; part--;) {
        compare_require(!weft_despawn_many(s->f.world, s->f.ids + part * s->copies, s->copies),
                        "despawn");
    }
}

static uint64_t digest_entity(uint64_t sum, const stamping *s, weft_entity entity) {
    sum = digest_vec3(sum, *WEFT_GET(s->f.world, entity, vec3, s->f.pos));
    return digest_vec3(sum, *WEFT_GET(s->f.world, entity, vec3, s->f.vel));
}

static uint64_t checksum(void *state) {
    const stamping *const s = state;
    uint64_t sum = 0;
    list_children(s);
    for (size_t i = 0; i < s->copies * s->parts; i++) sum = digest_entity(sum, s, s->f.ids[i]);
    return sum;
}

static void destroy(void *state) {
    stamping *const s = state;
    free(s->positions);
    free(s->velocities);
    fixture_destroy(state);
}

const compare_contender compare_weft_prefabs[] = {
    {"instantiate", create_single, step, checksum, destroy, .prepare = clear},
    {"instantiate-tree", create_tree, step, checksum, destroy, .prepare = clear},
    {0},
};

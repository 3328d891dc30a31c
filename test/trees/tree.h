// Small trees in the fixture's world.
#ifndef WEFT_TEST_TREES_TREE_H
#define WEFT_TEST_TREES_TREE_H

#include "test/support/fixture.h"

#define RELATION(...) weft_relation_register(fx.world, &(weft_relation_desc){__VA_ARGS__})
#define RELATE(source, target)                                                                     \
    weft_relate(fx.world, fx.relation, fx.e[source], fx.e[target], NULL, 0)

/// Spawns 0 with the children 1 and 2, and 1 with 3 and 4, as `fx.e`. `fx.relation` becomes the
/// parent relation.
static inline void grow_small_tree(void) {
    populate(5, ALPHA_ONLY);
    fx.relation = weft_parent_relation(fx.world);
    for (int i = 1; i < 5; i++) CHECK_OK(weft_set_parent(fx.world, fx.e[i], fx.e[(i - 1) / 2]));
}

/// Traces the Alpha of each child.
static inline void trace_children(weft_entity parent) {
    for (weft_pairs p = weft_children_of(fx.world, parent); weft_pairs_next(&p);)
        trace("%d", (int)value_of(p.source, fx.a));
}

static inline uint32_t next_random(uint64_t *state, uint32_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % bound;
}

/// Saves the fixture's world and loads it into `world`.
static inline weft_status load_into(weft_world *world) {
    weft_buffer saved = {0};
    CHECK_OK(weft_world_save(fx.world, weft_buffer_sink(&saved)));
    const weft_status status =
        weft_world_load(world, &(weft_load_desc){.bytes = saved.bytes, .size = saved.size});
    weft_buffer_free(&saved);
    return status;
}

#endif

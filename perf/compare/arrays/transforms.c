// Transforms over arrays in which parents come before their children, sorted by depth at first.
#include "perf/compare/transforms.h"
#include "perf/compare/libraries.h"

#include <stdlib.h>

typedef struct tree {
    size_t count, moves;
    uint64_t dice;
    uint32_t *parents;
    affine *locals, *globals;
} tree;

static void *create(const compare_setting *setting, const compare_threads *threads) {
    if (threads || setting->workers > 1) return NULL;
    tree *const t = compare_allocate(1, sizeof *t);
    t->count = setting->count;
    t->moves = setting->variant == COMPARE_REPARENTED ? TREE_MOVES : 0;
    t->parents = compare_allocate(t->count, sizeof *t->parents);
    t->locals = compare_allocate(t->count, sizeof *t->locals);
    t->globals = compare_allocate(t->count, sizeof *t->globals);
    for (size_t i = 0; i < t->count; i++) {
        t->parents[i] = i ? (uint32_t)first_parent(i) : 0;
        t->locals[i] = local_transform(i);
    }
    return t;
}

static void step(void *state) {
    tree *const t = state;
    for (size_t n = 0; n < t->moves; n++) {
        const tree_move move = next_tree_move(&t->dice, t->count);
        t->parents[move.node] = (uint32_t)move.parent;
    }
    affine *const globals = t->globals;
    const affine *const locals = t->locals;
    const uint32_t *const parents = t->parents;
    globals[0] = locals[0];
    for (size_t i = 1, count = t->count; i < count; i++)
        compose(&globals[i], &globals[parents[i]], &locals[i]);
}

static uint64_t checksum(void *state) {
    const tree *const t = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < t->count; i++) sum = digest_affine(sum, &t->globals[i]);
    return sum;
}

static void destroy(void *state) {
    tree *const t = state;
    free(t->parents);
    free(t->locals);
    free(t->globals);
    free(t);
}

const compare_contender compare_array_transforms[] = {
    {"transforms", create, step, checksum, .destroy = destroy},
    {0},
};

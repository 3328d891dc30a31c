// The work of `transforms`: affine transforms down a tree in which each node starts with four
// children. Nodes are numbered breadth first, and a parent's number is always the lower.
#ifndef PERF_COMPARE_TRANSFORMS_H
#define PERF_COMPARE_TRANSFORMS_H

#include "perf/compare/kernels.h"

enum { TREE_MOVES = 100 }; // Nodes that change parents in a step of COMPARE_REPARENTED.

typedef struct affine {
    float at[3][4];
} affine;

static inline size_t first_parent(size_t node) {
    return (node - 1) / 4;
}

/// A quarter turn about some axis and a shift by sixteenths, so that products are exact.
static inline affine local_transform(size_t node) {
    const uint64_t bits = scramble(node);
    affine local = {{{0}}};
    for (size_t row = 0; row < 3; row++) {
        local.at[row][(row + bits % 3) % 3] = bits >> (8 + row) & 1 ? 1.0F : -1.0F;
        local.at[row][3] = (float)(bits >> (16 + 8 * row) & 0xff) / 16;
    }
    return local;
}

static inline void compose(affine *restrict to, const affine *restrict parent,
                           const affine *restrict local) {
    static const float last_row[4] = {0, 0, 0, 1};
    for (size_t row = 0; row < 3; row++) {
        const float *const by = parent->at[row];
        for (size_t i = 0; i < 4; i++) {
            to->at[row][i] = by[0] * local->at[0][i] + by[1] * local->at[1][i] +
                             by[2] * local->at[2][i] + by[3] * last_row[i];
        }
    }
}

typedef struct tree_move {
    size_t node, parent;
} tree_move;

static inline tree_move next_tree_move(uint64_t *dice, size_t count) {
    const size_t node = 1 + dice_roll(dice) % (count - 1);
    return (tree_move){node, dice_roll(dice) % node};
}

static inline uint64_t digest_affine(uint64_t sum, const affine *value) {
    // Adding 0 makes -0 and 0 alike.
    return digest_vec3(sum, (vec3){value->at[0][3] + 0, value->at[1][3] + 0, value->at[2][3] + 0});
}

#endif

// Searching for the k nearest. Any sphere that holds k points holds the nearest, so the search
// guesses a radius from the density around it, and widens it as needed. The guess affects only the
// time.
#include <math.h>

#include "ecs/call/output.h"
#include "ecs/space/walk.h"
#include "ecs/space/within.h"

enum { MOST_BY_INSERTION = 32 };

/// The radius of a sphere that should hold somewhat more than k points.
static double guess_radius(const struct space *space, const struct sphere *sphere, uint32_t k) {
    const struct grid *const grid = &space->grid;
    struct cell_walk walk;
    walk_init(&walk, grid, space->index, sphere->at, grid->side / 2);
    weft_point_run runs[MAX_RUNS];
    if (walk.more) (void)walk_runs(&walk, runs);
    const uint32_t near = walk.points + 1;
    // Those were two cells each way. The factors are their volume over that of a unit sphere.
    const float share = (1.5F * (float)k + 4) / (float)near;
    return grid->side * (grid->dimensions == 3 ? cbrtf(share * 1.91F) : sqrtf(share * 1.27F));
}

static double square_to(const struct space *space, const struct sphere *sphere, uint32_t point) {
    const weft_points *const points = &space->index->points;
    const bool has_z = space->grid.dimensions == 3;
    return space->grid.is_double ? double_square_to(points, sphere->at, point, has_z)
                                 : float_square_to(points, sphere->at, point, has_z);
}

/// Moves the nearest `k` of a list, which is in the index's order, to its front, in order.
static void select_by_insertion(struct neighbour *list, size_t count, size_t k) {
    for (size_t i = 1; i < count; i++) {
        const struct neighbour next = list[i];
        if (i >= k && next.square >= list[k - 1].square) continue;
        size_t at = min_size(i, k - 1);
        for (; at && next.square < list[at - 1].square; at--) list[at] = list[at - 1];
        list[at] = next;
    }
}

static bool is_nearer(struct neighbour a, struct neighbour b) {
    return a.square < b.square || (a.square == b.square && a.point < b.point);
}

/// Puts a neighbour at or below `at` in a heap whose top is the farthest.
static void sift_down(struct neighbour *heap, size_t count, size_t at, struct neighbour moved) {
    for (size_t child; (child = at * 2 + 1) < count; at = child) {
        child += child + 1 < count && is_nearer(heap[child], heap[child + 1]);
        if (!is_nearer(moved, heap[child])) break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

static void select_by_heap(struct neighbour *list, size_t count, size_t k) {
    for (size_t at = k / 2; at--;) sift_down(list, k, at, list[at]);
    for (size_t i = k; i < count; i++) {
        if (is_nearer(list[i], list[0])) sift_down(list, k, 0, list[i]);
    }
    while (--k) {
        const struct neighbour last = list[k];
        list[k] = list[0];
        sift_down(list, k, 0, last);
    }
}

/// Narrows the searcher's list to its nearest `k`, which is from 1 to `count`.
static weft_found keep_nearest(weft_ctx *ctx, const struct space *space,
                               const struct sphere *sphere, size_t count, size_t k) {
    struct searcher *const searcher = ctx->searcher;
    if (count > searcher->nearest_room) {
        struct neighbour *const larger = CTX_NEW(ctx, struct neighbour, count * 2);
        if (!larger) return (weft_found){0};
        searcher->nearest = larger;
        searcher->nearest_room = count * 2;
    }
    struct neighbour *const list = searcher->nearest;
    uint32_t *const found = searcher->found;
    for (size_t i = 0; i < count; i++)
        list[i] = (struct neighbour){square_to(space, sphere, found[i]), found[i]};
    (k <= MOST_BY_INSERTION ? select_by_insertion : select_by_heap)(list, count, k);
    for (size_t i = 0; i < k; i++) found[i] = list[i].point;
    return (weft_found){k, found};
}

weft_found weft_ctx_nearest_except(weft_ctx *ctx, weft_space handle, const void *at, double radius,
                                   uint32_t k, weft_entity except) {
    const struct space *const space = space_to_search(ctx, handle);
    struct sphere sphere;
    if (!space || !read_sphere(ctx, space, at, radius, &sphere) || !k) return (weft_found){0};
    const double most = sphere.radius;
    for (double tried = guess_radius(space, &sphere, k);;) {
        const bool last = !(tried > 0 && tried < most);
        sphere.radius = last ? most : rounded(&space->grid, tried);
        const weft_found found = weft__find_within(ctx, space, &sphere, except);
        if (!found.points || (last && !found.count)) return found;
        if (last || found.count >= k)
            return keep_nearest(ctx, space, &sphere, found.count, min_size(k, found.count));
        tried *= found.count > k / 4 ? 1.4 : 2;
    }
}

weft_found weft_ctx_nearest(weft_ctx *ctx, weft_space space, const void *at, double radius,
                            uint32_t k) {
    return weft_ctx_nearest_except(ctx, space, at, radius, k, 0);
}

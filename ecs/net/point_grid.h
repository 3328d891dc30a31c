// Finding the entities of a snapshot that are near a point. A space's own index ends with its tick,
// and reaches only as far as systems search, so a sender makes this one from the same descriptor.
#ifndef WEFT_ECS_NET_POINT_GRID_H
#define WEFT_ECS_NET_POINT_GRID_H

#include "ecs/net/sender_state.h"

void weft__point_grid_init(struct point_grid *grid, const weft_world *world, weft_space handle);
void weft__point_grid_free(const weft_allocator *memory, struct point_grid *grid);

// These return false if there is no memory.

/// `radius` is the largest that will be asked for.
bool weft__point_grid_build(const weft_allocator *memory, struct point_grid *grid,
                            const weft_snapshot *snapshot, double radius);

/// Appends the tracks that pass the space's own test of distance. Some may come twice.
bool weft__point_grid_find(const weft_allocator *memory, const struct point_grid *grid,
                           const char *position, double radius, number_vec *found);

#endif

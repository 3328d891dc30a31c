// Finding the rows of cells that a sparse index's points lie in.
#ifndef WEFT_ECS_SPACE_ROWS_H
#define WEFT_ECS_SPACE_ROWS_H

#include "ecs/call/ctx.h"
#include "ecs/space/index.h"

/// Fills in the index's rows and their table, given each point's `z << 32 | y`. Returns false after
/// failing the ctx.
bool weft__list_cell_rows(weft_ctx *ctx, struct index *index, const uint64_t *point_rows);

#endif

// Cutting a space's box into cells.
#include "ecs/space/grid.h"

#include <float.h>
#include <math.h>

static const char *axis_init(struct grid *grid, const weft_space_desc *desc, uint32_t index) {
    const double largest = grid->is_double ? DBL_MAX : FLT_MAX,
                 length = desc->high[index] - desc->low[index];
    const double farthest = fmax(fabs(desc->low[index]), fabs(desc->high[index]));
    const bool wraps = desc->wrap[index];
    if (!isfinite(length) || farthest + (wraps ? length : 0) > largest)
        return "has a .low or a .high that is not finite, or too large for its type";
    struct axis *const axis = &grid->axes[index];
    axis->low = rounded(grid, desc->low[index]);
    axis->high = rounded(grid, desc->high[index]);
    if (axis->low >= axis->high) return "has a .high that is not above its .low";
    if (wraps && desc->reach > length / 2)
        return "has a .reach that is over half the length of a wrapped axis";
    const double cells = floor(length / (desc->cell > 0 ? desc->cell : desc->reach));
    axis->cells = (uint32_t)fmax(1, fmin(cells, MAX_AXIS_CELLS));
    axis->scale = axis->cells / (axis->high - axis->low);
    if (!isfinite(axis->scale)) return "has a box that is too small to divide";
    if (wraps) {
        axis->least = axis->low;
        axis->most = axis->high;
        axis->slack = (farthest + length) * (grid->is_double ? 16 * DBL_EPSILON : 2 * FLT_EPSILON);
        grid->reaches_round |= 2 * (desc->reach + 2 * axis->slack) >= length;
        axis->halo = (uint32_t)fmin((desc->reach + 2 * axis->slack) * axis->scale + 1, axis->cells);
    }
    axis->halo_offset = axis->halo;
    axis->last_cell = axis->cells - 1 + 2.0 * axis->halo;
    grid->side = fmax(grid->side, length / axis->cells);
    return NULL;
}

const char *weft__grid_init(struct grid *grid, const weft_space_desc *desc) {
    if (desc->dimensions != 2 && desc->dimensions != 3) return "needs .dimensions of 2 or 3";
    if (desc->type != WEFT_F32 && desc->type != WEFT_F64)
        return "needs a .type of WEFT_F32 or WEFT_F64";
    *grid = (struct grid){
        .dimensions = desc->dimensions, .is_double = desc->type == WEFT_F64, .reach = desc->reach};
    if (!(desc->reach > 0 && desc->reach <= (grid->is_double ? DBL_MAX : FLT_MAX)))
        return "needs a .reach that is positive and finite";
    if (!(desc->cell >= 0 && isfinite(desc->cell)))
        return "has a .cell that is negative or not finite";
    for (uint32_t a = 0; a < AXES; a++) {
        grid->axes[a] = (struct axis){.least = -DBL_MAX, .most = DBL_MAX, .cells = 1};
        const char *const fault = a < desc->dimensions ? axis_init(grid, desc, a) : NULL;
        if (fault) return fault;
    }
    return NULL;
}

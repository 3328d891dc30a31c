// A counting sort into cells that repeat, so that the cost follows the points and not their box.
#include "ecs/net/point_grid.h"

#include "ecs/space/space.h"

/// A search covers at most six cells along an axis, so it meets none twice.
enum { CELLS_IN_RADIUS = 2, LEAST_BITS = 3, POINTS_IN_CELL = 4 };

struct narrow_point {
    float at[3];
    uint32_t track;
};

struct wide_point {
    double at[3];
    uint32_t track;
};

static size_t point_size(bool is_double) {
    return is_double ? sizeof(struct wide_point) : sizeof(struct narrow_point);
}

void weft__point_grid_init(struct point_grid *grid, const weft_world *world, weft_space handle) {
    const struct space *const space = space_at(world, handle_index(handle.id));
    grid->position = handle_index(space->desc.position.id);
    grid->position_size = space->position_size;
    grid->dimensions = space->grid.dimensions;
    grid->is_double = space->grid.is_double;
    grid->query.terms[0] = weft_reads(space->desc.position);
    memcpy(grid->query.terms + 1, space->desc.filter, sizeof space->desc.filter);
    for (uint32_t a = 0; a < grid->dimensions; a++) {
        if (space->desc.wrap[a])
            grid->period[a] = space->grid.axes[a].high - space->grid.axes[a].low;
    }
}

void weft__point_grid_free(const weft_allocator *memory, struct point_grid *grid) {
    VEC_FREE(memory, grid->gathered);
    VEC_FREE(memory, grid->points);
    VEC_FREE(memory, grid->cells);
    VEC_FREE(memory, grid->starts);
}

/// It never falls as the position rises. What is not a number gets a cell too.
ALWAYS_INLINE int64_t cell_along(double scale, double at) {
    double cell = at * scale;
    cell = cell > -0x1p30 ? cell : -0x1p30;
    return (int64_t)((cell < 0x1p30 ? cell : 0x1p30) + 0x1p30);
}

ALWAYS_INLINE void gather_rows(struct point_grid *grid, const weft_snapshot_view *view,
                               bool is_double, uint32_t dimensions) {
    const size_t stride = grid->position_size, count = view->count;
    const char *const column = weft_snapshot_view_read(view, 0, stride);
    const uint32_t bits = grid->bits, mask = (1U << bits) - 1;
    const double scale = grid->scale;
    uint32_t *const cells = grid->cells.at + grid->cells.count, *const counts = grid->starts.at + 2;
    void *const points = grid->gathered.at + grid->cells.count * point_size(is_double);
    const uint16_t *const rows = view->rows;
    const weft_entity *const entities = view->entities;
    for (size_t n = 0; n < count; n++) {
        const size_t row = rows ? rows[n] : n;
        double at[3] = {0};
        if (is_double) {
            memcpy(at, column + row * stride, dimensions * sizeof(double));
            ((struct wide_point *)points)[n] =
                (struct wide_point){{at[0], at[1], at[2]}, track_of(entities[row])};
        } else {
            float narrow[3] = {0};
            memcpy(narrow, column + row * stride, dimensions * sizeof(float));
            ((struct narrow_point *)points)[n] =
                (struct narrow_point){{narrow[0], narrow[1], narrow[2]}, track_of(entities[row])};
            at[0] = narrow[0], at[1] = narrow[1], at[2] = narrow[2];
        }
        uint32_t cell = dimensions == 3 ? (uint32_t)cell_along(scale, at[2]) & mask : 0;
        cell = cell << bits | ((uint32_t)cell_along(scale, at[1]) & mask);
        cell = cell << bits | ((uint32_t)cell_along(scale, at[0]) & mask);
        cells[n] = cell;
        counts[cell]++;
    }
    grid->cells.count += (uint32_t)count;
}

static void gather(const weft_snapshot_view *view, void *user) {
    struct point_grid *const grid = user;
    if (grid->is_double) {
        grid->dimensions == 2 ? gather_rows(grid, view, true, 2) : gather_rows(grid, view, true, 3);
    } else {
        grid->dimensions == 2 ? gather_rows(grid, view, false, 2)
                              : gather_rows(grid, view, false, 3);
    }
}

ALWAYS_INLINE void scatter(const struct point_grid *grid, size_t size) {
    uint32_t *const next = grid->starts.at + 1;
    const uint32_t *const cells = grid->cells.at;
    const uint8_t *const from = grid->gathered.at;
    uint8_t *const to = grid->points.at;
    for (size_t i = 0, count = grid->cells.count; i < count; i++)
        memcpy(to + next[cells[i]]++ * size, from + i * size, size);
}

bool weft__point_grid_build(const weft_allocator *memory, struct point_grid *grid,
                            const weft_snapshot *snapshot, double radius) {
    const size_t most = snapshot->alive, bytes = most * point_size(grid->is_double);
    grid->scale = CELLS_IN_RADIUS / (radius > 0x1p-500 ? radius : 0x1p-500);
    grid->bits =
        (uint32_t)max_size(bit_length(most / POINTS_IN_CELL) / grid->dimensions, LEAST_BITS);
    const size_t cells = (size_t)1 << grid->bits * grid->dimensions;
    if (!VEC_RESERVE(memory, grid->gathered, bytes + 1) ||
        !VEC_RESERVE(memory, grid->points, bytes + 1) ||
        !VEC_RESERVE(memory, grid->cells, most + 1) ||
        !VEC_RESERVE(memory, grid->starts, cells + 2)) {
        return false;
    }
    memset(grid->starts.at, 0, (cells + 2) * sizeof *grid->starts.at);
    grid->cells.count = 0;
    (void)weft_snapshot_each(snapshot, &grid->query, gather, grid);
    for (size_t cell = 2; cell < cells + 2; cell++)
        grid->starts.at[cell] += grid->starts.at[cell - 1];
    grid->is_double ? scatter(grid, point_size(true)) : scatter(grid, point_size(false));
    return true;
}

/// A search about one image of the centre.
struct search {
    const weft_allocator *memory;
    const struct point_grid *grid;
    double at[3], shift[3], radius; // The points are shifted, as the space shifts them.
    number_vec *found;
};

#define KEEP_NEAR(Point, Number)                                                                   \
    const Point *const points = (const void *)grid->points.at;                                     \
    const Number x = (Number)search->at[0], y = (Number)search->at[1], z = (Number)search->at[2];  \
    const Number sx = (Number)search->shift[0], sy = (Number)search->shift[1];                     \
    const Number sz = (Number)search->shift[2], radius = (Number)search->radius;                   \
    for (uint32_t i = begin; i < end; i++) {                                                       \
        const Number dx = points[i].at[0] + sx - x, dy = points[i].at[1] + sy - y;                 \
        const Number dz = points[i].at[2] + sz - z;                                                \
        *next = points[i].track;                                                                   \
        next += dx * dx + dy * dy + dz * dz < radius * radius;                                     \
    }

static bool search_cells(const struct search *search, uint32_t first, uint32_t last) {
    const struct point_grid *const grid = search->grid;
    const uint32_t begin = grid->starts.at[first], end = grid->starts.at[last + 1];
    number_vec *const found = search->found;
    if (!VEC_RESERVE(search->memory, *found, (size_t)found->count + (end - begin) + 1))
        return false;
    uint32_t *next = found->at + found->count;
    if (grid->is_double) {
        KEEP_NEAR(struct wide_point, double)
    } else {
        KEEP_NEAR(struct narrow_point, float)
    }
    found->count = (uint32_t)(next - found->at);
    return true;
}

static bool search_image(const struct search *search) {
    const struct point_grid *const grid = search->grid;
    const uint32_t bits = grid->bits, mask = (1U << bits) - 1;
    int64_t low[3] = {0}, high[3] = {0};
    for (uint32_t a = 0; a < grid->dimensions; a++) {
        const double centre = search->at[a] - search->shift[a];
        // More than rounding in the space's type can move a point by.
        const double reach = search->radius + (search->radius + fabs(search->shift[a])) * 0x1p-20;
        low[a] = cell_along(grid->scale, centre - reach);
        high[a] = cell_along(grid->scale, centre + reach);
        if (high[a] - low[a] > mask) high[a] = low[a] + mask;
    }
    const uint32_t first = (uint32_t)low[0] & mask, last = (uint32_t)high[0] & mask;
    for (int64_t z = low[2]; z <= high[2]; z++) {
        for (int64_t y = low[1]; y <= high[1]; y++) {
            const uint32_t row = (((uint32_t)z & mask) << bits | ((uint32_t)y & mask)) << bits;
            if (!search_cells(search, row + first, row + (first <= last ? last : mask)) ||
                (first > last && !search_cells(search, row, row + last))) {
                return false;
            }
        }
    }
    return true;
}

bool weft__point_grid_find(const weft_allocator *memory, const struct point_grid *grid,
                           const char *position, double radius, number_vec *found) {
    struct search search = {.memory = memory, .grid = grid, .radius = radius, .found = found};
    read_position(&(struct grid){.dimensions = grid->dimensions, .is_double = grid->is_double},
                  position, search.at);
    const double *const period = grid->period;
    for (int z = -(period[2] > 0); z <= (period[2] > 0); z++) {
        for (int y = -(period[1] > 0); y <= (period[1] > 0); y++) {
            for (int x = -(period[0] > 0); x <= (period[0] > 0); x++) {
                const double shift[3] = {x * period[0], y * period[1], z * period[2]};
                memcpy(search.shift, shift, sizeof shift);
                if (!search_image(&search)) return false;
            }
        }
    }
    return true;
}

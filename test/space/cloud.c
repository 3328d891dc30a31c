// The brute force tries every point at every shift, and shares no code with the index.
#include "test/space/cloud.h"

#include "ecs/call/ctx.h"
#include "ecs/space/space.h"

#include <math.h>
#include <stdlib.h>

cloud_state cloud;

typedef struct hit {
    int64_t cell[3];
    weft_key key;
    size_t nth;
    double at[3], square;
} hit;

static bool is_double(void) {
    return cloud.desc.type == WEFT_F64;
}

static double narrow(double number) {
    if (is_double()) return number;
    const volatile float narrowed = (float)number;
    return narrowed;
}

spot spot_at(double x, double y, double z) {
    spot at = {.doubles = {0}};
    const double given[3] = {x, y, z};
    for (int a = 0; a < 3; a++) {
        if (is_double()) at.doubles[a] = given[a];
        if (!is_double()) at.floats[a] = (float)given[a];
    }
    return at;
}

double spot_axis(const spot *at, uint32_t axis) {
    return is_double() ? at->doubles[axis] : at->floats[axis];
}

void cloud_open(weft_space_desc desc) {
    desc.name = "near";
    desc.position = weft_component_register_plain(fx.world, "Spot", sizeof(spot), 0);
    desc.carry[0] = fx.a;
    cloud.desc = desc;
    cloud.count = 0;
    cloud.space = weft_space_register(fx.world, &desc);
    SYNC(.name = "sync", .spaces = {cloud.space});
}

weft_entity cloud_add(spot at, weft_key key) {
    const weft_value values[] = {WEFT_VALUE(cloud.desc.position, at),
                                 INT(fx.a, (int64_t)cloud.count),
                                 WEFT_VALUE(key ? weft_key_component(fx.world) : fx.b, key)};
    const weft_entity entity = weft_spawn(fx.world, values, 3);
    CHECK(entity && cloud.count < MAX_CLOUD);
    cloud.points[cloud.count++] = (struct cloud_point){at, entity, cloud.desc.keyed ? key : 0};
    return entity;
}

/// Returns false if the axis has no such shift.
static bool place_on_axis(hit *h, uint32_t a, int shift) {
    const weft_space_desc *const desc = &cloud.desc;
    if (a >= desc->dimensions) return !shift;
    if (shift && !desc->wrap[a]) return false;
    const double low = narrow(desc->low[a]), length = narrow(desc->high[a]) - low;
    const double side = desc->cell > 0 ? desc->cell : desc->reach;
    const double cells = fmin(fmax(floor((desc->high[a] - desc->low[a]) / side), 1), 0x1p30);
    double at = spot_axis(&cloud.points[h->nth].at, a);
    if (desc->wrap[a] && at == narrow(desc->high[a])) at = low;
    const double cell = fmin(fmax(floor((at - low) * (cells / length)), 0), cells - 1);
    h->cell[a] = (int64_t)(cell + shift * cells);
    h->at[a] = narrow(at + shift * length);
    return true;
}

static int by_index_order(const void *left, const void *right) {
    const hit *const a = left, *const b = right;
    for (int axis = 2; axis >= 0; axis--) {
        if (a->cell[axis] != b->cell[axis]) return a->cell[axis] < b->cell[axis] ? -1 : 1;
    }
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->nth > b->nth) - (a->nth < b->nth);
}

static int by_distance(const void *left, const void *right) {
    const hit *const a = left, *const b = right;
    return a->square != b->square ? (a->square < b->square ? -1 : 1) : by_index_order(a, b);
}

/// Adds the point's shifts along this axis and those below it that lie within the radius.
static void try_shifts(hit *h, int axis, const spot *at, double radius, hit **next) {
    if (axis < 0) {
        h->square = 0;
        for (uint32_t a = 0; a < cloud.desc.dimensions; a++) {
            const double apart = narrow(h->at[a] - spot_axis(at, a));
            h->square = narrow(h->square + narrow(apart * apart));
        }
        if (h->square < narrow(narrow(radius) * narrow(radius))) *(*next)++ = *h;
        return;
    }
    for (int shift = -1; shift <= 1; shift++) {
        if (place_on_axis(h, (uint32_t)axis, shift) &&
            ((uint32_t)axis >= cloud.desc.dimensions ||
             fabs(h->at[axis] - spot_axis(at, (uint32_t)axis)) <= 2 * radius)) {
            try_shifts(h, axis - 1, at, radius, next);
        }
    }
}

static double point_axis(const weft_points *points, uint32_t axis, uint32_t j) {
    return is_double() ? ((const double *)points->axes[axis])[j]
                       : ((const float *)points->axes[axis])[j];
}

static void check_list(const weft_points *points, weft_found found, const hit *hits, size_t count,
                       size_t most, weft_entity except) {
    const int64_t *const alphas = WEFT_CARRIED(points, int64_t, 0);
    size_t n = 0;
    for (const hit *h = hits; h < hits + count && n < most; h++) {
        if (cloud.points[h->nth].entity == except) continue;
        CHECK(n < found.count);
        if (n >= found.count) return;
        const uint32_t j = found.points[n++];
        CHECK_EQ(points->entities[j], cloud.points[h->nth].entity);
        CHECK_EQ(alphas[j], h->nth);
        CHECK(cloud.desc.keyed ? points->keys[j] == h->key : !points->keys);
        for (uint32_t a = 0; a < cloud.desc.dimensions; a++)
            CHECK(point_axis(points, a, j) == h->at[a]);
    }
    CHECK_EQ(found.count, n);
}

/// The candidates ascend, and hold all that the search finds.
static void check_candidates(const weft_points *points, const spot *at, double radius,
                             weft_found found) {
    size_t met = 0;
    int64_t previous = -1;
    WEFT_EACH_CANDIDATE(points, at, radius, j) {
        CHECK(j > previous && j < points->count);
        previous = j;
        met += met < found.count && found.points[met] == j;
    }
    CHECK_EQ(met, found.count);
}

/// Each path scans all points in runs of every short length, which also shows that the search's
/// cells missed none.
static void check_scans(weft_ctx *ctx, const spot *at, double radius, weft_found found) {
    const struct space *const space = space_at(ctx->world, handle_index(cloud.space.id));
    const uint32_t count = (uint32_t)space->index->points.count;
    struct sphere sphere = {.radius = narrow(radius)};
    for (uint32_t a = 0; a < cloud.desc.dimensions; a++) sphere.at[a] = spot_axis(at, a);
    weft_point_run *const runs = malloc((count + 1) * sizeof *runs);
    uint32_t *const list = malloc((count + VECTOR_SLACK) * sizeof *list), run_count = 0;
    for (uint32_t begin = 0; begin < count; begin = runs[run_count++].end)
        runs[run_count] =
            (weft_point_run){begin, (uint32_t)min_size(begin + 1 + run_count % 37, count)};
    for (enum simd simd = 0; simd < SIMD_COUNT; simd++) {
        scan_fn *const scan = weft__scan_for(&space->grid, simd);
        if (!scan) continue;
        CHECK_EQ(scan(&space->index->points, &sphere, runs, run_count, list) - list, found.count);
        CHECK(!found.count || !memcmp(list, found.points, found.count * sizeof *list));
    }
    free(runs);
    free(list);
}

size_t cloud_check(weft_ctx *ctx, const spot *at, double radius, uint32_t k, weft_entity except) {
    hit *const hits = malloc((cloud.count * 8 + 1) * sizeof *hits), *end = hits;
    for (size_t nth = 0; nth < cloud.count; nth++)
        try_shifts(&(hit){.key = cloud.points[nth].key, .nth = nth}, 2, at, radius, &end);
    const size_t count = (size_t)(end - hits);
    const weft_space space = cloud.space;
    const weft_points *const points = weft_ctx_points(ctx, space);

    qsort(hits, count, sizeof *hits, by_index_order);
    const weft_found found = weft_ctx_within(ctx, space, at, radius);
    check_list(points, found, hits, count, SIZE_MAX, 0);
    check_candidates(points, at, radius, found);
    check_scans(ctx, at, radius, found);
    check_list(points, weft_ctx_within_except(ctx, space, at, radius, except), hits, count,
               SIZE_MAX, except);

    qsort(hits, count, sizeof *hits, by_distance);
    check_list(points, weft_ctx_nearest(ctx, space, at, radius, k), hits, count, k, 0);
    check_list(points, weft_ctx_nearest_except(ctx, space, at, radius, k, except), hits, count, k,
               except);
    free(hits);
    return count;
}

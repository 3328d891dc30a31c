// Two passes: one counts what lies in the box, and one takes it. A sample is chosen by a hash of
// the ids, so the same entities stay in it from one tick to the next.
#include "runtime/inspect/routes/points.h"

#include <float.h>
#include <stdlib.h>

#include "runtime/inspect/routes/colouring.h"
#include "runtime/inspect/routes/value.h"
#include "runtime/inspect/text.h"

enum { POINTS_IN_REPLY = 40000, MAX_POINTS = 250000 };

struct box {
    double low[2], high[2];
};

struct plot {
    weft_query_desc query;
    size_t size; // Of the position's value.
    struct number axes[2];
    struct box box, bounds; // What was asked for; and what holds every point.
    size_t total, inside, limit, count;
    uint64_t threshold; // Of the hashes that are taken.
    double origin[2];
    struct colouring colouring;
    weft_entity *ids;
    float *numbers; // For each point: x, y and its colour's number.
};

static weft_item component_with_id(weft_contents contents, uint64_t id) {
    weft_item item;
    for (size_t i = 0; (item = weft_item_at(contents, WEFT_KIND_COMPONENT, i)).id && item.id != id;)
        i++;
    return item;
}

static weft_item read_space(struct request *request, struct plot *plot, const char *name) {
    const uint64_t id = weft__named_item(request, WEFT_KIND_SPACE, name).id;
    for (size_t i = 0; id && i < request->sample->space_count; i++) {
        if (weft_item_at(request->contents, WEFT_KIND_SPACE, i).id != id) continue;
        const weft_space_desc *const space = &request->sample->spaces[i];
        for (size_t axis = 0; axis < 2; axis++) {
            const size_t index =
                weft__count_argument(request, axis ? "y" : "x", axis, space->dimensions - 1);
            plot->axes[axis] = (struct number){space->type, index * weft_type_size(space->type)};
        }
        memcpy(plot->query.terms + 1, space->filter, sizeof space->filter);
        return component_with_id(request->contents, space->position.id);
    }
    return (weft_item){0};
}

static void read_position(struct request *request, struct plot *plot) {
    const char *const space = weft__argument(request, "space");
    const weft_item position = space ? read_space(request, plot, space)
                                     : weft__named_item(request, WEFT_KIND_COMPONENT,
                                                        weft__argument(request, "component"));
    if (!position.id) {
        weft__reject(request, HTTP_NOT_FOUND, "there is no such position at this tick");
        return;
    }
    for (size_t axis = 0; !space && axis < 2; axis++) {
        const char *const name = axis ? "y" : "x", *const field = weft__argument(request, name);
        plot->axes[axis] = weft__find_number(request, position, field ? field : name);
    }
    plot->query.terms[0] = weft_reads((weft_component){position.id});
    plot->size = position.type->size;
}

static void read_box(struct request *request, struct box *box) {
    const char *text = weft__argument(request, "box");
    double *const numbers[] = {&box->low[0], &box->low[1], &box->high[0], &box->high[1]};
    for (size_t i = 0; text && i < 4; i++) {
        char *end;
        *numbers[i] = strtod(text, &end);
        if (end == text || *end != (i < 3 ? ',' : '\0') || !isfinite(*numbers[i])) {
            weft__reject(request, HTTP_BAD_REQUEST, "box takes four numbers: x0,y0,x1,y1");
            return;
        }
        text = end + 1;
    }
}

static bool holds(const struct box *box, double x, double y) {
    return (x >= box->low[0]) & (x <= box->high[0]) & (y >= box->low[1]) & (y <= box->high[1]);
}

static void count_view(const weft_snapshot_view *view, void *user) {
    struct plot *const plot = user;
    const char *const values = weft_snapshot_view_read(view, 0, plot->size);
    struct box bounds = plot->bounds;
    size_t total = 0, inside = 0;
    WEFT_EACH_ROW(view, row) {
        const double x = read_number(values + row * plot->size, plot->axes[0]);
        const double y = read_number(values + row * plot->size, plot->axes[1]);
        if (!(fabs(x) <= FLT_MAX / 4 && fabs(y) <= FLT_MAX / 4)) continue;
        total++;
        inside += holds(&plot->box, x, y);
        bounds.low[0] = x < bounds.low[0] ? x : bounds.low[0];
        bounds.low[1] = y < bounds.low[1] ? y : bounds.low[1];
        bounds.high[0] = x > bounds.high[0] ? x : bounds.high[0];
        bounds.high[1] = y > bounds.high[1] ? y : bounds.high[1];
    }
    plot->bounds = bounds;
    plot->total += total;
    plot->inside += inside;
}

static void take_view(const weft_snapshot_view *view, void *user) {
    struct plot *const plot = user;
    const char *const values = weft_snapshot_view_read(view, 0, plot->size);
    if (view->count)
        weft__colour_view(&plot->colouring, view->entities[view->rows ? view->rows[0] : 0]);
    WEFT_EACH_ROW(view, row) {
        const weft_entity entity = view->entities[row];
        if (entity * 0x9E3779B97F4A7C15u > plot->threshold) continue;
        const double x = read_number(values + row * plot->size, plot->axes[0]);
        const double y = read_number(values + row * plot->size, plot->axes[1]);
        if (!holds(&plot->box, x, y) || plot->count == plot->limit) continue;
        float *const numbers = plot->numbers + 3 * plot->count;
        numbers[0] = (float)(x - plot->origin[0]);
        numbers[1] = (float)(y - plot->origin[1]);
        numbers[2] = weft__colour_of(&plot->colouring, entity);
        plot->ids[plot->count++] = entity;
    }
}

static void take_points(struct request *request, struct plot *plot) {
    const weft_snapshot *const snapshot = request->contents.snapshot;
    if (weft_snapshot_each(snapshot, &plot->query, count_view, plot)) {
        weft__reject(request, HTTP_CONFLICT,
                     "a snapshot cannot be searched with this space's filter");
        return;
    }
    if (!plot->total) plot->bounds = (struct box){0};
    // Offsets from a point in the box lose little as floats, however far the box is from 0.
    for (size_t axis = 0; axis < 2; axis++) {
        plot->box.low[axis] = fmax(plot->box.low[axis], plot->bounds.low[axis]);
        plot->box.high[axis] = fmin(plot->box.high[axis], plot->bounds.high[axis]);
        plot->origin[axis] = plot->inside ? plot->box.low[axis] : 0;
    }
    // A little under the limit, which would otherwise cut off the last archetypes.
    plot->threshold = plot->inside > plot->limit
                          ? (uint64_t)(0.98 * 0x1p64 * (double)plot->limit / (double)plot->inside)
                          : UINT64_MAX;
    if (plot->inside < plot->limit) plot->limit = plot->inside;
    plot->ids = malloc(plot->limit * (sizeof *plot->ids + 3 * sizeof *plot->numbers) + 1);
    if (!plot->ids) {
        weft__reject_no_memory(request);
        return;
    }
    plot->numbers = (float *)(plot->ids + plot->limit);
    (void)weft_snapshot_each(snapshot, &plot->query, take_view, plot);
}

static void write_points(struct request *request, const struct plot *plot) {
    const struct box *const bounds = &plot->bounds;
    weft__reply_json(
        request,
        json_pack("{so so so so s[ffff] s[ff] sO}", "tick", weft__count_json(request->tick),
                  "total", weft__count_json(plot->total), "inside", weft__count_json(plot->inside),
                  "count", weft__count_json(plot->count), "bounds", bounds->low[0], bounds->low[1],
                  bounds->high[0], bounds->high[1], "origin", plot->origin[0], plot->origin[1],
                  "legend", plot->colouring.legend));
    // Spaces, and then a newline, align what follows.
    const size_t padding = 7 - request->reply.size % 8;
    weft__reply_bytes(request, "       ", padding);
    weft__reply_bytes(request, "\n", 1);
    weft__reply_bytes(request, plot->ids, plot->count * sizeof *plot->ids);
    weft__reply_bytes(request, plot->numbers, 3 * plot->count * sizeof *plot->numbers);
    request->type = "application/octet-stream";
}

json_t *weft__points_route(struct request *request) {
    struct plot plot = {
        .box = {{-DBL_MAX, -DBL_MAX}, {DBL_MAX, DBL_MAX}},
        .bounds = {{DBL_MAX, DBL_MAX}, {-DBL_MAX, -DBL_MAX}},
        .limit = weft__count_argument(request, "limit", POINTS_IN_REPLY, MAX_POINTS),
        .colouring = weft__colouring_of(request),
    };
    read_position(request, &plot);
    read_box(request, &plot.box);
    if (!is_refused(request)) take_points(request, &plot);
    if (!is_refused(request)) write_points(request, &plot);
    json_decref(plot.colouring.legend);
    free(plot.ids);
    return NULL;
}

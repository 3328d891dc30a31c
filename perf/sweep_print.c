// Presents a sweep. Whatever was derived and not measured is called a projection, in every form.
#include "perf/hardware.h"
#include "perf/html.h"
#include "perf/sweep.h"
#include <inttypes.h>
#include <math.h>

#define PROJECTION_BASIS                                                                           \
    "A projection, not a measurement: Amdahl's law on one worker's tick, with the longer of its "  \
    "serial part and critical path unshared. It ignores memory bandwidth and wake-ups."

static double projected_speedup(const sweep_result *sweep, double cores) {
    const tick_costs one = sweep->points[0].costs;
    const double unshared = fmin(fmax(one.serial, one.critical_path), one.work);
    return one.work / (unshared + (one.work - unshared) / cores);
}

static double efficiency(const sweep_point *point) {
    return point->speedup / (double)point->workers;
}

void print_sweep_text(const sweep_result *sweep) {
    printf("%s: %s scaling, the median of %" PRIu64 " rounds\n%s\n\n", sweep->name,
           sweep->weak ? "weak" : "strong", sweep->rounds, hardware_line());
    printf("workers %9s %10s %7s speed-up efficiency%s\n", sweep->ticks ? "entities" : "size",
           sweep->ticks ? "ms/tick" : "ms", "spread",
           sweep->ticks ? "    work ms critical ms  serial" : "");
    for (const sweep_point *point = sweep->points; point < sweep->points + sweep->count; point++) {
        const tick_costs costs = point->costs;
        printf("%7" PRIu64 " %9" PRIu64 " %10.3f %6.0f%% %7.2fx %9.0f%%", point->workers,
               point->size, costs.wall, 100 * (point->most_ms - point->least_ms) / costs.wall,
               point->speedup, 100 * efficiency(point));
        if (sweep->ticks) {
            printf(" %10.3f %11.3f %6.2f%%", costs.work, costs.critical_path,
                   100 * costs.serial / costs.work);
        }
        putchar('\n');
    }
    if (!sweep->ticks) return;
    printf("\nProjection to %d cores: %.1fx at %" PRIu64 " entities.\n%s\n", PROJECTED_CORES,
           projected_speedup(sweep, PROJECTED_CORES), sweep->points[0].size, PROJECTION_BASIS);
}

static void point_json(json_writer *json, const sweep_result *sweep, const sweep_point *point) {
    json_begin_object(json, NULL);
    json_unsigned(json, "workers", point->workers);
    json_unsigned(json, sweep->ticks ? "entities" : "size", point->size);
    if (sweep->ticks) {
        json_hash(json, "hash", point->hash);
        tick_costs_json(json, &point->costs);
    } else {
        json_unsigned(json, "result", point->hash);
        json_number(json, "ms", point->costs.wall);
    }
    json_number(json, "least_ms", point->least_ms);
    json_number(json, "most_ms", point->most_ms);
    json_number(json, "speedup", point->speedup);
    json_number(json, "efficiency", efficiency(point));
    json_end_object(json);
}

void print_sweep_json(const sweep_result *sweep) {
    json_writer json = {.file = stdout};
    json_begin_object(&json, NULL);
    json_text(&json, "workload", sweep->name);
    json_bool(&json, "weak", sweep->weak);
    json_unsigned(&json, "rounds", sweep->rounds);
    json_begin_array(&json, "points");
    for (size_t i = 0; i < sweep->count; i++) point_json(&json, sweep, &sweep->points[i]);
    json_end_array(&json);
    if (sweep->ticks) {
        json_begin_object(&json, "projection");
        json_unsigned(&json, "cores", PROJECTED_CORES);
        json_number(&json, "speedup", projected_speedup(sweep, PROJECTED_CORES));
        json_text(&json, "basis", PROJECTION_BASIS);
        json_end_object(&json);
    }
    hardware_json(&json);
    json_end_object(&json);
}

// Both axes are logarithmic, from 1/2 to 2^powers for the speed-up.
enum { WIDTH = 760, HEIGHT = 380, LEFT = 50, RIGHT = 620, TOP = 16, BOTTOM = 336 };

static double x_of(double workers, int powers) {
    return LEFT + log2(workers) / powers * (RIGHT - LEFT);
}

static double y_of(double speedup, int powers) {
    return BOTTOM - fmin(fmax((log2(speedup) + 1) / (powers + 1), 0), 1) * (BOTTOM - TOP);
}

static void draw_axes(FILE *page, int powers) {
    for (int power = -1; power <= powers; power++) {
        const double value = ldexp(1, power), x = x_of(value, powers), y = y_of(value, powers);
        fprintf(page,
                "<path class='grid' d='M%d %.1fH%d'/><text class='end dim' x='%d' "
                "y='%.1f'>%gx</text>\n",
                LEFT, y, RIGHT, LEFT - 8, y + 4, value);
        if (power < 0) continue;
        fprintf(
            page,
            "<path class='grid' d='M%.1f %dV%d'/><text class='mid dim' x='%.1f' y='%d'>%g</text>\n",
            x, TOP, BOTTOM, x, BOTTOM + 18, value);
    }
    fprintf(page, "<text class='mid dim' x='%d' y='%d'>workers</text>", (LEFT + RIGHT) / 2,
            HEIGHT - 4);
    fprintf(
        page,
        "<path stroke='#aab3c2' d='M%d %.1fL%d %d'/><text class='dim' x='%d' y='%d'>ideal</text>\n",
        LEFT, y_of(1, powers), RIGHT, TOP, RIGHT + 8, TOP);
}

static void draw_projection(FILE *page, const sweep_result *sweep, int powers) {
    fputs("<polyline fill='none' stroke='#e0a030' stroke-width='2' stroke-dasharray='6 4' points='",
          page);
    for (int cores = 1; cores <= PROJECTED_CORES; cores++) {
        fprintf(page, "%.1f,%.1f ", x_of(cores, powers),
                y_of(projected_speedup(sweep, cores), powers));
    }
    const double last = projected_speedup(sweep, PROJECTED_CORES);
    fprintf(page, "'/><text x='%.1f' y='%.1f' fill='#a8700a'>projection, %.1fx</text>\n",
            x_of(PROJECTED_CORES, powers) + 8, y_of(last, powers) + 14, last);
}

static void draw_points(FILE *page, const sweep_result *sweep, int powers) {
    fputs("<polyline fill='none' stroke='#2f6fd0' stroke-width='2' points='", page);
    for (size_t i = 0; i < sweep->count; i++) {
        const sweep_point *const point = &sweep->points[i];
        fprintf(page, "%.1f,%.1f ", x_of((double)point->workers, powers),
                y_of(point->speedup, powers));
    }
    fputs("'/>\n", page);
    for (size_t i = 0; i < sweep->count; i++) {
        const sweep_point *const point = &sweep->points[i];
        const double x = x_of((double)point->workers, powers), y = y_of(point->speedup, powers);
        fprintf(page, "<circle cx='%.1f' cy='%.1f' r='4' fill='#2f6fd0'/>", x, y);
        if (i + 1 < sweep->count) continue;
        fprintf(page, "<text x='%.1f' y='%.1f' fill='#2f6fd0'>measured, %.2fx</text>\n", x + 8,
                y + 16, point->speedup);
    }
}

static void list_points(FILE *page, const sweep_result *sweep) {
    html_begin_table(page, sweep->ticks
                               ? ">Workers|>Entities|>Tick, ms|>Range|>Speed-up|>Efficiency|>Work, "
                                 "ms|>Critical path, ms|>Serial share"
                               : ">Workers|>Size|>Time, ms|>Range|>Speed-up|>Efficiency");
    for (const sweep_point *point = sweep->points; point < sweep->points + sweep->count; point++) {
        fputs("\n<tr>", page);
        html_number_cell(page, "%" PRIu64, point->workers);
        html_number_cell(page, "%" PRIu64, point->size);
        html_number_cell(page, "%.3f", point->costs.wall);
        html_number_cell(page, "%.3f to %.3f", point->least_ms, point->most_ms);
        html_number_cell(page, "%.2fx", point->speedup);
        html_number_cell(page, "%.0f%%", 100 * efficiency(point));
        if (!sweep->ticks) continue;
        html_number_cell(page, "%.3f", point->costs.work);
        html_number_cell(page, "%.3f", point->costs.critical_path);
        html_number_cell(page, "%.2f%%", 100 * point->costs.serial / point->costs.work);
    }
    html_end_table(page);
}

void html_sweep(FILE *page, const sweep_result *sweep) {
    // The projection holds the entities fixed, so it does not belong on a weak sweep's axes.
    const bool projected = sweep->ticks && !sweep->weak;
    const double most =
        fmax((double)sweep->points[sweep->count - 1].workers, projected ? PROJECTED_CORES : 2);
    const int powers = (int)ceil(log2(most));
    html_section(page, "Speed-up over one worker", NULL);
    fprintf(page, "<svg role='img' aria-label='Speed-up' width='%d' viewBox='0 0 %d %d'>\n", WIDTH,
            WIDTH, HEIGHT);
    draw_axes(page, powers);
    if (projected) draw_projection(page, sweep, powers);
    draw_points(page, sweep, powers);
    fputs("</svg>\n", page);
    if (projected) html_element(page, "p", "Dashed: " PROJECTION_BASIS);
    list_points(page, sweep);
}

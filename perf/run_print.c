// Presents a run. Every form shows the same figures.
#include "perf/hardware.h"
#include "perf/html_charts.h"
#include "perf/output.h"
#include "perf/run.h"
#include "perf/timing.h"
#include <inttypes.h>
#include <weft/plan.h>

static const struct {
    const char *name;
    double fraction;
} percentiles[] = {{"min", 0}, {"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"max", 1}};
enum { PERCENTILES = sizeof percentiles / sizeof *percentiles };

static double percentile(const run_result *result, size_t index) {
    return quantile(result->taken->tick_ms, result->taken->ticks, percentiles[index].fraction);
}

static uint32_t workers_of(const run_result *result) {
    return result->setup->executor.workers ? result->setup->executor.workers : 1;
}

static const char *executor_of(const run_result *result) {
    return result->options->linear ? "linear" : result->options->tbb ? "tbb" : "pool";
}

static void describe(const run_result *result, char *text, size_t size) {
    snprintf(text, size, "%s: %zu entities, %" PRIu64 " ticks, %u worker%s (%s)",
             result->options->scene->name, weft_world_count(result->setup->world),
             result->taken->ticks, workers_of(result), workers_of(result) == 1 ? "" : "s",
             executor_of(result));
}

typedef struct system_row {
    const weft_system_report *report;
    uint64_t runs;
    double ms, percent, rows; // For each tick.
} system_row;

static system_row system_at(const run_result *result, size_t index) {
    const system_totals totals = result->taken->systems[index];
    const double ticks = (double)result->taken->ticks, ms = (double)totals.work_ns / 1e6;
    return (system_row){weft_sched_system_at(result->setup->sched, index), totals.runs, ms / ticks,
                        100 * ms / result->taken->total.work, (double)totals.rows / ticks};
}

static void print_times(const run_result *result) {
    const measurement *const taken = result->taken;
    const tick_costs mean = measure_means(taken);
    printf("\n%-24s %12s %7s %12s %8s\n", "system", "work ms/tick", "share", "rows/tick", "runs");
    for (size_t i = 0; i < weft_sched_count(result->setup->sched); i++) {
        const system_row row = system_at(result, i);
        printf("%-24s %12.4f %6.1f%% %12.0f %8" PRIu64 "\n", row.report->name, row.ms, row.percent,
               row.rows, row.runs);
    }
    printf("%-24s %12.4f %6.1f%% %12.0f\n", "(commands)", mean.commands,
           100 * mean.commands / mean.work, (double)taken->commands / (double)taken->ticks);
    printf("\ntick ms    mean %.3f", mean.wall);
    for (size_t i = 0; i < PERCENTILES; i++) {
        printf(", %s %.3f", percentiles[i].name, percentile(result, i));
    }
    printf("\nwork ms    %.3f, critical path %.3f, serial %.3f (%.2f%%)\n", mean.work,
           mean.critical_path, mean.serial, 100 * mean.serial / mean.work);
    printf("fallbacks  %" PRIu64, taken->fallback_ticks);
    if (taken->fallback_ticks) {
        printf(", first in tick %" PRIu64 ": %s", taken->first_fallback, taken->fallback_reason);
    }
    putchar('\n');
}

bool print_run_text(const run_result *result) {
    char title[256];
    describe(result, title, sizeof title);
    printf("%s\n%s\n\n", title, hardware_line());
    const weft_sink sink = output_sink(stdout);
    if (weft_sched_write_plan(result->setup->sched, WEFT_PLAN_TABLE, sink) != WEFT_OK) return false;
    if (result->taken->ticks) print_times(result);
    for (size_t i = 0; i < SCENE_MAX_FIGURES && result->figures[i].name; i++)
        printf("%-10s %.17g\n", result->figures[i].name, result->figures[i].value);
    if (result->zone) print_zone_text(result->zone);
    printf("peak RSS   %.1f MiB\n", (double)peak_rss_bytes() / (1 << 20));
    printf("hash       %016" PRIx64 "\n", result->hash);
    return true;
}

static void systems_json(json_writer *json, const run_result *result) {
    json_begin_array(json, "systems");
    for (size_t i = 0; i < weft_sched_count(result->setup->sched); i++) {
        const system_row row = system_at(result, i);
        json_begin_object(json, NULL);
        json_text(json, "name", row.report->name);
        json_unsigned(json, "batch", row.report->batch);
        json_unsigned(json, "chain", row.report->chain);
        json_number(json, "work_ms", row.ms);
        json_number(json, "rows_per_tick", row.rows);
        json_unsigned(json, "runs", row.runs);
        json_end_object(json);
    }
    json_end_array(json);
}

bool print_run_json(const run_result *result) {
    if (weft_sched_compile(result->setup->sched) != WEFT_OK) return false;
    const tick_costs mean = measure_means(result->taken);
    json_writer json = {.file = stdout};
    json_begin_object(&json, NULL);
    json_text(&json, "scene", result->options->scene->name);
    json_text(&json, "executor", executor_of(result));
    json_unsigned(&json, "workers", workers_of(result));
    json_unsigned(&json, "entities", weft_world_count(result->setup->world));
    json_unsigned(&json, "ticks", result->taken->ticks);
    json_hash(&json, "hash", result->hash);
    for (size_t i = 0; i < SCENE_MAX_FIGURES && result->figures[i].name; i++)
        json_exact_number(&json, result->figures[i].name, result->figures[i].value);
    if (result->zone) zone_json(&json, result->zone);
    tick_costs_json(&json, &mean);
    json_unsigned(&json, "fallback_ticks", result->taken->fallback_ticks);
    json_unsigned(&json, "commands_applied", result->taken->commands);
    json_unsigned(&json, "peak_rss_bytes", peak_rss_bytes());
    json_begin_object(&json, "tick_ms");
    for (size_t i = 0; i < PERCENTILES; i++) {
        json_number(&json, percentiles[i].name, percentile(result, i));
    }
    json_end_object(&json);
    systems_json(&json, result);
    hardware_json(&json);
    json_end_object(&json);
    return true;
}

static void summary_html(FILE *page, const run_result *result) {
    const tick_costs mean = measure_means(result->taken);
    html_begin_table(
        page, ">Mean tick|>Median|>p99|>Work|>Critical path|>Serial share|>Fallback ticks|>Hash");
    fputs("<tr>", page);
    const double times[] = {mean.wall, percentile(result, 1), percentile(result, 3), mean.work,
                            mean.critical_path};
    for (size_t i = 0; i < sizeof times / sizeof *times; i++)
        html_number_cell(page, "%.3f ms", times[i]);
    html_number_cell(page, "%.2f%%", 100 * mean.serial / mean.work);
    html_number_cell(page, "%" PRIu64, result->taken->fallback_ticks);
    html_number_cell(page, "%016" PRIx64, result->hash);
    html_end_table(page);
}

static void systems_html(FILE *page, const run_result *result) {
    html_section(page, "Systems", "Means for one tick. Work is summed over the workers.");
    html_begin_table(page, "System|>Batch|>Rows|>Work, ms|>Share|");
    for (size_t i = 0; i < weft_sched_count(result->setup->sched); i++) {
        const system_row row = system_at(result, i);
        fputs("\n<tr>", page);
        html_element(page, "td", row.report->name);
        html_number_cell(page, "%u", row.report->batch);
        html_number_cell(page, "%.0f", row.rows);
        html_number_cell(page, "%.4f", row.ms);
        html_number_cell(page, "%.1f%%", row.percent);
        fprintf(page,
                "<td width='40%%'><div style='height:14px;margin-top:3px;width:%.1f%%;"
                "background:%s'></div></td>",
                row.percent, html_colour(i));
    }
    html_end_table(page);
}

bool write_run_report(const run_result *result, const char *path) {
    char title[256];
    describe(result, title, sizeof title);
    FILE *const page = html_open(path, title);
    if (!page) return false;
    if (result->taken->ticks) summary_html(page, result);
    const bool planned = html_plan(page, result->setup->sched);
    html_timeline(page, result->setup->sched, result->options->trace);
    if (result->taken->ticks) systems_html(page, result);
    return html_close(page, path) && planned;
}

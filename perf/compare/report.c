// The three forms of the results. All show every finding, won or lost.
#include "perf/compare/report.h"
#include "perf/compare/libraries.h"
#include "perf/hardware.h"
#include "perf/html.h"

#include <stdlib.h>
#include <string.h>

static const char *const verdict_names[VERDICT_COUNT] = {"", "met", "unclear", "missed",
                                                         "unmeasured"};
static const char quick_note[] = "Quick run: the sizes are too small for the targets to apply.";

typedef struct sentence {
    char text[512];
} sentence;

static sentence list_libraries(bool present) {
    sentence made = {""};
    for (size_t i = 0, length = 0; compare_library_at(i) && length < sizeof made.text; i++) {
        const compare_library *library = compare_library_at(i);
        if ((library->version != NULL) != present) continue;
        const char *version = present ? library->version : "";
        length += (size_t)snprintf(made.text + length, sizeof made.text - length, "%s%s%s%s",
                                   length ? ", " : "", library->name, *version ? " " : "", version);
    }
    return *made.text ? made : (sentence){"none"};
}

void report_heading(bool quick) {
    printf("%s\nLibraries: %s\n", hardware_line(), list_libraries(true).text);
    printf("Missing peers: %s\n", list_libraries(false).text);
    if (quick) puts(quick_note);
    printf("\n%-42s %9s %-15s %-22s %9s %7s %-15s %6s\n", "workload", "cost", "unit", "against",
           "its cost", "ratio", " 95% interval", "target");
    fflush(stdout);
}

static label figure(double value) {
    label made = {"-"};
    if (!isnan(value))
        snprintf(made.text, sizeof made.text, value < 1000 ? "%#.3g" : "%.0f", value);
    const size_t last = strlen(made.text) - 1;
    if (made.text[last] == '.') made.text[last] = '\0';
    return made;
}

void report_rows(const outcome *result) {
    for (const finding *f = result->findings; f < result->findings + result->count; f++) {
        printf("%-42s %9s %-15s %-22s %9s %7s", f == result->findings ? result->name.text : "",
               figure(f->cost).text, f->unit, f->rival.text, figure(f->rival_cost).text,
               figure(f->ratio.value).text);
        if (f->ratio.low < f->ratio.high) {
            printf(" %6s..%-7s", figure(f->ratio.low).text, figure(f->ratio.high).text);
        } else {
            printf(" %15s", "");
        }
        if (f->verdict) printf(" %6g %s", f->limit, verdict_names[f->verdict]);
        putchar('\n');
    }
    fflush(stdout);
}

void report_totals(const outcome *results, size_t count) {
    size_t verdicts[VERDICT_COUNT] = {0}, disagreed = 0;
    for (const outcome *result = results; result < results + count; result++) {
        for (size_t i = 0; i < result->count; i++) verdicts[result->findings[i].verdict]++;
        disagreed += !result->agreed;
    }
    fputs("\nTargets:", stdout);
    for (size_t v = VERDICT_MET; v < VERDICT_COUNT; v++) {
        printf(" %zu %s%s", verdicts[v], verdict_names[v], v + 1 < VERDICT_COUNT ? "," : ".");
    }
    puts(disagreed ? " Checksums differ." : " No checksum differs.");
}

static void write_finding(json_writer *json, const finding *f) {
    json_begin_object(json, NULL);
    json_text(json, "against", *f->rival.text ? f->rival.text : NULL);
    json_text(json, "unit", f->unit);
    json_number(json, "cost", f->cost);
    json_number(json, "against_cost", f->rival_cost);
    json_number(json, "ratio", f->ratio.value);
    json_number(json, "low", f->ratio.low);
    json_number(json, "high", f->ratio.high);
    json_number(json, "target", f->verdict ? f->limit : NAN);
    json_text(json, "verdict", f->verdict ? verdict_names[f->verdict] : NULL);
    json_end_object(json);
}

static void write_outcome(json_writer *json, const outcome *result) {
    json_begin_object(json, NULL);
    json_text(json, "name", result->name.text);
    json_text(json, "workload", result->trial.workload);
    json_text(json, "subject", result->subject);
    json_unsigned(json, "count", result->trial.setting.count);
    json_unsigned(json, "workers", result->trial.setting.workers);
    if (result->rounds) {
        json_unsigned(json, "rounds", result->rounds);
        json_unsigned(json, "steps", result->steps);
        json_hash(json, "checksum", result->checksum);
        json_bool(json, "checksums_agree", result->agreed);
    }
    json_begin_array(json, "results");
    for (size_t i = 0; i < result->count; i++) write_finding(json, &result->findings[i]);
    json_end_array(json);
    json_end_object(json);
}

void report_json(const outcome *results, size_t count, bool quick) {
    json_writer json = {.file = stdout};
    json_begin_object(&json, NULL);
    hardware_json(&json);
    json_bool(&json, "quick", quick);
    json_begin_object(&json, "versions");
    for (size_t i = 0; compare_library_at(i); i++) {
        const compare_library *library = compare_library_at(i);
        if (library->version && *library->version)
            json_text(&json, library->name, library->version);
    }
    json_end_object(&json);
    json_begin_array(&json, "missing");
    for (size_t i = 0; compare_library_at(i); i++) {
        if (!compare_library_at(i)->version) json_text(&json, NULL, compare_library_at(i)->name);
    }
    json_end_array(&json);
    json_begin_array(&json, "rows");
    for (size_t i = 0; i < count; i++) write_outcome(&json, &results[i]);
    json_end_array(&json);
    json_end_object(&json);
}

static void chart_ratios(FILE *page, const outcome *results, size_t count) {
    const size_t most = sizeof results->findings / sizeof *results->findings;
    comparison_row *rows = compare_allocate(count * most, sizeof *rows);
    size_t row_count = 0;
    for (const outcome *result = results; result < results + count; result++) {
        for (const finding *f = result->findings; f < result->findings + result->count; f++) {
            if (isnan(f->ratio.value)) continue;
            rows[row_count++] = (comparison_row){.workload = result->name.text,
                                                 .peer = f->rival.text,
                                                 .unit = f->unit,
                                                 .weft = f->cost,
                                                 .other = f->rival_cost,
                                                 .ratio = f->ratio.value,
                                                 .low = f->ratio.low,
                                                 .high = f->ratio.high,
                                                 .target = f->limit,
                                                 .missed = f->verdict == VERDICT_MISSED};
        }
    }
    if (row_count) html_comparison(page, rows, row_count);
    free(rows);
}

static void list_lone_figures(FILE *page, const outcome *results, size_t count) {
    bool begun = false;
    for (const outcome *result = results; result < results + count; result++) {
        for (const finding *f = result->findings; f < result->findings + result->count; f++) {
            if (!isnan(f->ratio.value)) continue;
            if (!begun) html_section(page, "Figures with no ratio", NULL);
            if (!begun) html_begin_table(page, "Workload|>Weft|Unit|Missing rival|>Target|Verdict");
            begun = true;
            fputs("\n<tr>", page);
            html_element(page, "td", result->name.text);
            html_number_cell(page, "%s", figure(f->cost).text);
            html_element(page, "td", f->unit);
            html_element(page, "td", f->rival.text);
            html_number_cell(page, "%s", figure(f->verdict ? f->limit : NAN).text);
            html_element(page, "td", verdict_names[f->verdict]);
        }
    }
    if (begun) html_end_table(page);
}

void report_html(FILE *page, const outcome *results, size_t count, bool quick) {
    if (quick) html_element(page, "p", quick_note);
    for (size_t i = 0; i < count; i++) {
        if (!results[i].agreed) html_section(page, "Checksums differ", results[i].name.text);
    }
    html_section(page, "Libraries", list_libraries(true).text);
    html_section(page, "Missing peers", list_libraries(false).text);
    chart_ratios(page, results, count);
    list_lone_figures(page, results, count);
}

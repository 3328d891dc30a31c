// Names stay text in JSON, HTML and DOT, whatever they look like.
#include "perf/html_charts.h"
#include "perf/json.h"
#include "perf/output.h"
#include "test/perf/shell.h"
#include <math.h>
#include <weft/plan.h>

TestSuite(writers, .init = enter_temporary_folder, .fini = remove_temporary_folder);

#define REPLACED "\xef\xbf\xbd"

Test(writers, json_is_valid_for_any_string_and_number) {
    json_writer json = {.file = output_open("file.json")};
    json_begin_object(&json, NULL);
    json_text(&json, HOSTILE_NAME, "tab\there \xf0\x9f\x9a\x80");
    json_begin_array(&json, "bad");
    json_text(&json, NULL, "\xc0\xaf");         // Overlong.
    json_text(&json, NULL, "\xed\xa0\x80");     // A surrogate.
    json_text(&json, NULL, "\xf4\x90\x80\x80"); // Past U+10FFFF.
    json_text(&json, NULL, "\xe2\x82");         // Cut short.
    json_number(&json, NULL, NAN);
    json_number(&json, NULL, -INFINITY);
    json_end_array(&json);
    json_hash(&json, "hash", 255);
    json_end_object(&json);
    cr_assert(output_close(json.file, "file.json"));
    cr_assert_str_eq(parsed("json", "file.json"),
                     "." HOSTILE_AS_READ "=tab\there \xf0\x9f\x9a\x80\n"
                     ".bad.0=" REPLACED REPLACED "\n"
                     ".bad.1=" REPLACED REPLACED REPLACED "\n"
                     ".bad.2=" REPLACED REPLACED REPLACED REPLACED "\n"
                     ".bad.3=" REPLACED REPLACED "\n"
                     ".bad.4=None\n.bad.5=None\n.hash=00000000000000ff\n");
}

static void do_nothing(weft_ctx *ctx, const weft_view *view) {
    (void)ctx, (void)view;
}

static weft_sched *hostile_scheduler(weft_trace *trace) {
    weft_world *const world = weft_world_create(NULL);
    const weft_component component = weft_component_register_plain(world, "<img src=x>", 4, 4);
    WEFT_SPAWN(world, weft_zeroed(component));
    weft_sched *const sched =
        weft_sched_create(world, &(weft_sched_desc){.profiler = weft_trace_profiler(trace)});
    weft_system_desc system = {
        .name = HOSTILE_NAME, .query = {weft_writes(component)}, .each = do_nothing};
    weft_sched_add(sched, &system);
    system.name = "\"]; x -> y; //";
    weft_sched_add(sched, &system);
    cr_assert_eq(weft_sched_tick(sched, 1), WEFT_OK);
    return sched;
}

static void destroy_with_world(weft_sched *sched) {
    weft_world *const world = weft_sched_world(sched);
    weft_sched_destroy(sched);
    weft_world_destroy(world);
}

Test(writers, a_report_shows_names_as_text) {
    weft_trace *const trace = weft_trace_create(NULL);
    weft_sched *const sched = hostile_scheduler(trace);
    FILE *const page = html_open("page.html", HOSTILE_NAME);
    cr_assert(html_plan(page, sched));
    html_timeline(page, sched, trace);
    const comparison_row rows[] = {{HOSTILE_NAME, "<b>", "<u>", 1, 2, 0.5, 0.4, 0.6, 0.6, false},
                                   {"free", "peer", "ns", 0, 0, NAN, 0, INFINITY, 0, false}};
    html_comparison(page, rows, 2);
    cr_assert(html_close(page, "page.html"));
    const char *const text = parsed("html", "page.html");
    EXPECT_TEXT(text, "\n" HOSTILE_AS_READ "\n");
    EXPECT_TEXT(text, "\n" HOSTILE_AS_READ ": ");
    EXPECT_TEXT(text, "<img src=x>");
    EXPECT_TEXT(text, "\n<b>\n");
    destroy_with_world(sched);
    weft_trace_destroy(trace);
}

Test(writers, a_timeline_shades_the_parts_of_a_sync) {
    weft_trace *const trace = weft_trace_create(NULL);
    weft_world *const world = weft_world_create(NULL);
    weft_sched *const sched =
        weft_sched_create(world, &(weft_sched_desc){.profiler = weft_trace_profiler(trace)});
    const weft_mailbox box = WEFT_MAILBOX(world, int);
    weft_sched_add_sync(sched, &(weft_sync_desc){.name = "post", .mailboxes = {box}});
    cr_assert_eq(weft_sched_tick(sched, 1), WEFT_OK);
    FILE *const page = html_open("page.html", "sync");
    html_timeline(page, sched, trace);
    cr_assert(html_close(page, "page.html"));
    EXPECT_TEXT(file_text("page.html"), "fill='#000' fill-opacity='.15'><title>int: ");
    destroy_with_world(sched);
    weft_trace_destroy(trace);
}

Test(writers, dot_keeps_names_inside_their_quotes) {
    weft_sched *const sched = hostile_scheduler(NULL);
    FILE *const file = output_open("plan.dot");
    const weft_sink sink = output_sink(file);
    cr_assert_eq(weft_sched_write_plan(sched, WEFT_PLAN_DOT, sink), WEFT_OK);
    cr_assert(output_close(file, "plan.dot"));
    bool quoted = false;
    int arrows = 0;
    for (const char *at = file_text("plan.dot"); *at; at++) {
        if (*at == '"') quoted = !quoted;
        if (*at == '\\' && at[1]) at++;
        cr_assert(quoted || *at != '<');
        arrows += !quoted && at[0] == '-' && at[1] == '>';
    }
    cr_assert(!quoted && arrows == 1);
    destroy_with_world(sched);
}

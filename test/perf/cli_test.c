// weft-bench as its users run it.
#include "perf/scenes/arena.h"
#include "test/perf/shell.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <weft/replay.h>

TestSuite(cli, .init = enter_temporary_folder, .fini = remove_temporary_folder);

#define ARENA "run arena --entities 1000 "

static uint64_t hash_of(const char *arguments) {
    bench(0, arguments);
    const char *const hash = strstr(file_text("out"), "\nhash ");
    cr_assert_not_null(hash);
    return strtoull(hash + strlen("\nhash "), NULL, 16);
}

static void expect_error(int status, const char *arguments, const char *culprit) {
    bench(status, arguments);
    const char *const message = file_text("err");
    EXPECT_TEXT(message, culprit);
    cr_assert_eq(strchr(message, '\n'), message + strlen(message) - 1, "not one line: %s", message);
}

Test(cli, a_bad_flag_or_value_gets_one_line_and_status_2) {
    static const char *const cases[][2] = {
        {"", "command"},
        {"walk", "walk"},
        {"run", "SCENE"},
        {"run moon", "moon"},
        {"run 'two\nlines'", "two?lines"},
        {"run arena extra", "extra"},
        {"run arena --fast", "--fast"},
        {"run arena --ticks", "--ticks"},
        {"run arena --ticks -1", "-1"},
        {"run arena --ticks 5x", "5x"},
        {"run arena --entities 0", "--entities"},
        {"run arena --workers=1025", "1024"},
        {"run arena --seed 18446744073709551616", "--seed"},
        {"run arena --json=yes", "--json"},
        {"run arena --trace --json", "--trace"},
        {"run arena --executor gpu", "gpu"},
        {"run arena --executor tbb --pin", "--pin"},
        {"run arena --systems 4", "--systems"},
        {"run synthetic --conflicts nan", "--conflicts"},
        {"run arena --share 0.5", "--share"},
        {"run churn --share 2", "--share"},
        {"sweep fib --share 0.5", "fib"},
        {"sweep arena --workers 1,,2", "1,,2"},
        {"sweep arena --workers 2,", "--workers"},
        {"sweep arena --size 5", "--size"},
        {"sweep fib --weak", "fib"},
        {"sweep nqueens --size 17", "16"},
        {"replay", "FILE"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_error(2, cases[i][0], cases[i][1]);
        cr_assert_str_empty(file_text("out"));
    }
}

Test(cli, every_command_has_help) {
    static const char *const cases[][2] = {{"--help", "sweep"},
                                           {"run --help", "--no-chains"},
                                           {"run arena -h", "synthetic"},
                                           {"sweep --help", "nqueens"},
                                           {"replay --help", "--workers"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bench(0, cases[i][0]);
        EXPECT_TEXT(file_text("out"), cases[i][1]);
    }
}

Test(cli, the_hash_follows_the_seed_and_not_the_way_of_running) {
    const uint64_t hash = hash_of(ARENA "--ticks 30 --linear");
    cr_assert_eq(hash_of(ARENA "--ticks 30 --workers 3 --pin"), hash);
    cr_assert_eq(hash_of(ARENA "--ticks=30 --no-chains --trace trace.json"), hash);
#ifdef BENCH_TBB_HOST
    cr_assert_eq(hash_of(ARENA "--ticks 30 --executor tbb --workers 3"), hash);
    cr_assert_eq(hash_of(ARENA "--ticks 30 --executor tbb --workers 1"), hash);
#else
    expect_error(2, ARENA "--executor tbb", "oneTBB");
#endif
    cr_assert_neq(hash_of(ARENA "--ticks 30 --seed 2"), hash);
}

Test(cli, a_run_writes_json_a_trace_a_graph_and_a_report) {
    bench(0, ARENA
          "--ticks 25 --workers 2 --json --trace trace.json --dot plan.dot --report page.html");
    cr_assert_str_empty(file_text("err"));
    const char *text = parsed("json", "out");
    EXPECT_TEXT(text, "\n.hash=");
    EXPECT_TEXT(text, "\n.ms_per_tick=");
    EXPECT_TEXT(text, "\n.fallback_ticks=1\n");
    EXPECT_TEXT(text, "\n.peak_rss_bytes=");
    cr_assert_null(strstr(text, "=None"));
    text = parsed("trace", "trace.json");
    EXPECT_TEXT(text, "X system index ships\n");
    EXPECT_TEXT(text, "X view move red\n");
    EXPECT_TEXT(file_text("plan.dot"), "move blue");
    text = parsed("html", "page.html");
    EXPECT_TEXT(text, "Timeline of tick 24");
    EXPECT_TEXT(text, "steer after hunt: ");
}

Test(cli, a_run_of_no_ticks_still_gives_valid_output) {
    bench(0, "run costly --ticks 0 --json --report page.html");
    EXPECT_TEXT(parsed("json", "out"), ".ms_per_tick=None");
    EXPECT_TEXT(parsed("html", "page.html"), "think");
}

Test(cli, a_file_that_cannot_be_written_fails_the_run_but_not_the_other_outputs) {
    expect_error(1, ARENA "--ticks 1 --dot missing/plan.dot --report page.html",
                 "missing/plan.dot");
    EXPECT_TEXT(file_text("out"), "\nhash ");
    EXPECT_TEXT(file_text("page.html"), "<h1>arena");
}

Test(cli, a_sweep_measures_each_count_and_labels_its_projection) {
    bench(0, "sweep synthetic --entities 300 --workers 3,2,3 --ticks 2 --json --report page.html");
    const char *text = parsed("json", "out");
    EXPECT_TEXT(text, ".points.0.speedup=1\n");
    EXPECT_TEXT(text, ".points.2.workers=3\n.points.2.entities=300\n");
    EXPECT_TEXT(text, ".projection.cores=64\n");
    cr_assert(!strstr(text, ".points.3.") && !strstr(text, "=None"));
    EXPECT_TEXT(parsed("html", "page.html"), "A projection, not a measurement");

    bench(0, "sweep arena --entities 300 --workers 3 --ticks 2 --rounds 1 --weak");
    EXPECT_TEXT(file_text("out"), "      3       900 ");
    bench(0, "sweep nqueens --size 6 --workers 2 --json");
    EXPECT_TEXT(parsed("json", "out"), ".points.1.result=4\n");
}

Test(cli, a_saved_run_goes_on_in_another_process_at_another_worker_count) {
    const uint64_t straight = hash_of(ARENA "--seed 5 --ticks 100 --linear");
    cr_assert_neq(hash_of(ARENA "--seed 5 --ticks 60 --workers 2 --save world.weft"), straight);
    cr_assert_eq(hash_of("run arena --load world.weft --ticks 40 --workers 7"), straight);
    expect_error(1, "run arena --load missing.weft", "missing.weft");
}

Test(cli, a_recorded_run_replays_at_another_worker_count) {
    const uint64_t hash = hash_of(ARENA "--seed 3 --ticks 30 --workers 2 --record run.log");
    cr_assert_eq(hash_of("replay run.log --workers 7"), hash);
    EXPECT_TEXT(file_text("out"), "replayed 30 ticks, and all 30 ");

    bench(0, "run synthetic --entities 50 --systems 5 --cost 3 --conflicts 0.7 --record run.log");
    struct stat log;
    cr_assert(stat("run.log", &log) == 0 && truncate("run.log", log.st_size - 100) == 0);
    bench(0, "replay run.log --linear --json");
    EXPECT_TEXT(parsed("json", "out"), ".diverged=False\n.cut=True\n");
    expect_error(1, "replay missing.log", "missing.log");
}

// The log is not told of an edit that comes before tick 13.
static void record_with_a_hidden_edit(const char *label) {
    arena_scene arena;
    weft_world *const world = weft_world_create(NULL);
    weft_sched *const sched = weft_sched_create(world, NULL);
    cr_assert(arena_register(&arena, world) && arena_add_systems(&arena, sched) &&
              arena_populate(&arena, 100, 1));
    weft_recorder *const log = weft_recorder_create(
        sched, &(weft_recorder_desc){.path = "run.log", .label = label, .no_edit_checks = true});
    for (int tick = 0; tick < 20; tick++) {
        if (tick == 13) WEFT_SPAWN(world, weft_zeroed(arena.position));
        cr_assert_eq(weft_recorder_tick(log, ARENA_DT, NULL, 0), WEFT_OK);
    }
    cr_assert_eq(weft_recorder_close(log), WEFT_OK);
    weft_sched_destroy(sched);
    weft_world_destroy(world);
}

Test(cli, a_replay_that_diverges_exits_with_1_and_names_the_tick) {
    record_with_a_hidden_edit("arena");
    bench(1, "replay run.log --workers 2");
    EXPECT_TEXT(file_text("out"), "diverged at tick 13\n");
    record_with_a_hidden_edit("another game");
    expect_error(1, "replay run.log", "another game");
}

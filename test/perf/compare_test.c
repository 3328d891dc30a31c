// `weft-bench compare` as its users run it, at its small sizes. No test looks at a time.
#include "test/perf/shell.h"

TestSuite(compare, .init = enter_temporary_folder, .fini = remove_temporary_folder);

static size_t count_in(const char *text, const char *part) {
    size_t count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part)) count++;
    return count;
}

Test(compare, every_listed_row_runs_and_agrees_with_its_rivals) {
    bench(0, "compare --list");
    const size_t rows = count_in(file_text("out"), "\n");
    cr_assert_gt(rows, 50);
    bench(0, "compare --quick --rounds 1 --json --report page.html");
    cr_assert_str_empty(file_text("err"));
    cr_assert_eq(count_in(file_text("out"), "\"workload\""), rows);
    const char *const json = parsed("json", "out");
    EXPECT_TEXT(json, ".hardware.");
    EXPECT_TEXT(json, ".rows.0.checksums_agree=True\n.rows.0.results.0.against=arrays by chunk\n");
    EXPECT_TEXT(json, ".rows.0.results.0.target=1.25\n");
    const char *const page = parsed("html", "page.html");
    EXPECT_TEXT(page, "\narrays fused\n");
    EXPECT_TEXT(page, "\nmemory-world 1w\n");
}

Test(compare, each_peer_is_measured_or_named_as_missing) {
    static const char *const peers[] = {"OpenMP", "oneTBB", "Taskflow", "EnTT", "flecs"};
    bench(0, "compare mixed --quick --rounds 1");
    const char *const missing = strstr(file_text("out"), "\nMissing peers: ");
    cr_assert_not_null(missing);
    const char *const table = strchr(missing + 1, '\n');
    EXPECT_TEXT(table, "No checksum differs.");
    for (size_t i = 0; i < sizeof peers / sizeof *peers; i++) {
        EXPECT_TEXT(missing, peers[i]);
    }
    const bool lacks_openmp = strstr(missing, "OpenMP") < table;
    EXPECT_TEXT(table, lacks_openmp ? " 1 unmeasured." : " 0 unmeasured.");
}

Test(compare, rows_are_chosen_by_workload_group_and_text) {
    bench(0, "compare toggle speedup --list");
    cr_assert_str_eq(file_text("out"),
                     "toggle 100k 1w\nspeedup-arena 200k 2w\nspeedup-costly 200 2w\n");
    bench(0, "compare iterate --match 2w --list");
    cr_assert_str_eq(file_text("out"), "iterate 10k 2w\niterate 1M 2w\n");
}

Test(compare, workers_replace_the_two_of_every_parallel_row) {
    bench(0, "compare mixed --workers 5 --list");
    cr_assert_str_eq(file_text("out"), "mixed 100k 1w\nmixed 100k 5w\nmixed 100k chained 1w\n"
                                       "mixed 100k chained 5w\n");
    bench(0, "compare churn --workers 3 --match 3w --quick --rounds 1 --json");
    const char *const json = parsed("json", "out");
    EXPECT_TEXT(json, ".rows.0.workers=3\n");
    EXPECT_TEXT(json, ".rows.0.results.0.against=own 1w\n");
}

Test(compare, only_weft_runs_no_rival) {
    bench(0, "compare toggle --quick --only-weft --json");
    const char *const json = parsed("json", "out");
    EXPECT_TEXT(json, ".rows.0.results.0.against=None\n");
    cr_assert_null(strstr(json, ".results.1."));
}

Test(compare, bad_requests_are_refused_before_anything_runs) {
    static const struct {
        const char *arguments, *culprit;
        int status;
    } cases[] = {
        {"compare chain moon", "moon", 2},
        {"compare chain --match 9w", "9w", 2},
        {"compare --rounds 0", "--rounds", 2},
        {"compare --workers 1", "--workers", 2},
        {"compare --report no/such/page.html", "no/such/page.html", 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bench(cases[i].status, cases[i].arguments);
        EXPECT_TEXT(file_text("err"), cases[i].culprit);
        cr_assert_str_empty(file_text("out"));
    }
}

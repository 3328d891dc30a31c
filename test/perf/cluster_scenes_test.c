// The scenes melt and flock as clusters of one rank. test/cluster/mpi-check has those of several.
#include "test/perf/shell.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef BENCH_CLUSTER

TestSuite(cluster_scenes, .init = enter_temporary_folder, .fini = remove_temporary_folder);

typedef struct excerpt {
    char text[200];
} excerpt;

/// Runs weft-bench, and returns its output from one text up to another.
static excerpt between(const char *arguments, const char *from, const char *to) {
    bench(0, arguments);
    const char *const begin = strstr(file_text("out"), from), *const end =
                                                                  begin ? strstr(begin + 1, to)
                                                                        : NULL;
    cr_assert_not_null(end, "%s", arguments);
    excerpt found;
    snprintf(found.text, sizeof found.text, "%.*s", (int)(end - begin), begin);
    return found;
}

#define HASH(arguments) between(arguments, "\nhash ", "\n").text
#define FIGURES(arguments) between(arguments, "\ntemperature", "\npeak").text

// One world's are those of LAMMPS, as space_scenes checks.
Test(cluster_scenes, melt_has_one_worlds_figures_in_any_tiling) {
    const excerpt alone = between("run melt --entities 500 --ticks 30", "\ntemperature", "\npeak");
    cr_expect_str_eq(FIGURES("run melt --entities 500 --ticks 30 --tiles 3x1x2"), alone.text);
    bench(0, "run melt --entities 500 --ticks 20 --tiles 2x2x2 --seed 1 --save run");
    cr_expect_str_eq(FIGURES("run melt --ticks 10 --load run"), alone.text);
}

Test(cluster_scenes, flock_has_one_hash_on_any_workers_and_through_a_checkpoint) {
    const excerpt linear = between(
        "run flock --entities 600 --seed 5 --tiles 5x3 --ticks 20 --linear", "\nhash ", "\n");
    cr_expect_str_eq(
        HASH("run flock --entities 600 --seed 5 --tiles ' 5 X 3' --ticks 20 --workers 3"),
        linear.text);
    bench(0,
          "run flock --entities 600 --seed 5 --tiles=5x3x1 --ranks 1 --ticks 12 --save run --json");
    EXPECT_TEXT(parsed("json", "out"), ".tiles=5x3\n");
    cr_expect_str_eq(HASH("run flock --load run --ticks 8"), linear.text);
    bench(1, "run flock --load run --tiles 3x5");
    EXPECT_TEXT(file_text("err"), "has 5x3x1 tiles");
}

Test(cluster_scenes, mistakes_are_named_and_nothing_is_written) {
    static const struct {
        int status;
        const char *arguments, *words;
    } mistakes[] = {
        {2, "run flock --tiles 5x --save run", "a grid such as 5x3"},
        {2, "run flock --tiles 0x3 --save run", "a grid such as 5x3"},
        {2, "run flock --tiles 300x300 --save run", "at most 65535"},
        {2, "run arena --tiles 2x2 --save run", "only the scenes flock and melt"},
        {2, "run flock --ranks 0 --save run", "--ranks takes"},
        {1, "run flock --tiles 2x2x2 --save run", "has two dimensions"},
        {1, "run melt --entities 108 --tiles 3x3 --save run", "only 2 cells"},
        {1, "run melt --tiles 2x2 --load none --save run", "holds no checkpoint"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        bench(mistakes[i].status, mistakes[i].arguments);
        EXPECT_TEXT(file_text("err"), mistakes[i].words);
        cr_expect(access("run", F_OK));
    }
}

Test(cluster_scenes, a_sweep_labels_its_projection) {
    bench(0, "sweep flock --entities 600 --ranks 1 --weak --ticks 2 --rounds 1 --json");
    const char *const json = parsed("json", "out");
    EXPECT_TEXT(json, ".projection.measured=False\n.projection.ranks=1000\n");
    EXPECT_TEXT(json, ".projection.assumed_network.latency_us=2\n");
}

#endif

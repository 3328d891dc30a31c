// The files that weft-bench reads and writes: "-", files named twice, and replacing.
#include "test/perf/shell.h"
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(files, .init = enter_temporary_folder, .fini = remove_temporary_folder);

#define ARENA "run arena --entities 200 --ticks 3 "

static uint64_t hash_in(const char *path) {
    const char *const hash = strstr(file_text(path), "\nhash ");
    cr_assert_not_null(hash);
    return strtoull(hash + strlen("\nhash "), NULL, 16);
}

Test(files, a_dash_is_the_standard_output_and_the_results_move_to_stderr) {
    bench(0, ARENA "--dot -");
    cr_assert(strncmp(file_text("out"), "digraph", 7) == 0 && !strstr(file_text("out"), "\nhash "));
    EXPECT_TEXT(file_text("err"), "\nhash ");
    bench(0, ARENA "--trace -");
    EXPECT_TEXT(parsed("trace", "out"), "X system index ships\n");
    bench(0, ARENA "--report -");
    EXPECT_TEXT(parsed("html", "out"), "Timeline of tick 2");
    bench(0, "sweep nqueens --size 5 --workers 2 --rounds 1 --report -");
    cr_assert(strncmp(file_text("out"), "<!DOCTYPE", 9) == 0);
    bench(0, "compare --quick --only-weft fib --report -");
    cr_assert(strncmp(file_text("out"), "<!DOCTYPE", 9) == 0);
    cr_assert_neq(access("-", F_OK), 0);
}

Test(files, saves_and_logs_pass_through_the_standard_streams) {
    bench(0, ARENA "--save - >world.weft");
    const uint64_t hash = hash_in("err");
    bench(0, "run arena --ticks 0 --load - --save - <world.weft");
    cr_assert_eq(hash_in("err"), hash);
    bench(0, ARENA "--record - >run.log");
    bench(0, "replay - <run.log");
    cr_assert_eq(hash_in("out"), hash);
    bench(1, "replay - </dev/null");
    EXPECT_TEXT(file_text("err"), "not a replay log");
    cr_assert_neq(access("-", F_OK), 0);
}

Test(files, only_a_save_may_overwrite_the_loaded_file_and_no_output_another) {
    bench(0, ARENA "--save world");
    const uint64_t hash = hash_in("out");
    cr_assert_eq(symlink("world", "link"), 0);
    static const char *const clashes[] = {"run arena --load world --record world",
                                          "run arena --load link --record ./world",
                                          "run arena --load world --dot link",
                                          "run arena --load world --trace world",
                                          "run arena --load world --report world",
                                          ARENA "--save new --record ./new",
                                          ARENA "--dot - --trace -"};
    for (size_t i = 0; i < sizeof clashes / sizeof *clashes; i++) {
        bench(2, clashes[i]);
        EXPECT_TEXT(file_text("err"), "both name");
    }
    cr_assert_neq(access("new", F_OK), 0);
    bench(0, "run arena --ticks 0 --load world --save world --dot /dev/null --trace /dev/null");
    cr_assert_eq(hash_in("out"), hash);
}

Test(files, an_output_keeps_its_link_and_mode_and_survives_a_failed_write) {
    cr_assert_eq(symlink("page.html", "link"), 0);
    bench(0, "run costly --ticks 0 --report link");
    cr_assert_eq(chmod("page.html", 0600), 0);
    bench(0, ARENA "--report link");
    struct stat before, after;
    cr_assert(lstat("link", &before) == 0 && S_ISLNK(before.st_mode));
    cr_assert(stat("page.html", &before) == 0 && (before.st_mode & 0777) == 0600);

    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1024, limit.rlim_max});
    bench(1, ARENA "--report link >/dev/null");
    setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_TEXT(file_text("err"), "too large");
    cr_assert(stat("page.html", &after) == 0 && after.st_size == before.st_size);
}

Test(files, a_long_argument_is_cut_between_characters) {
    for (int offset = 0; offset < 3; offset++) {
        char arguments[3000];
        int length = sprintf(arguments, "run %.*s", offset, "xx");
        while (length < 2900) length += sprintf(arguments + length, "\xe2\x82\xac");
        bench(2, arguments);
        const char *const message = file_text("err");
        cr_assert_str_eq(message + strlen(message) - 4, "\xe2\x82\xac\n");
    }
}

// A subcommand of `weft` prints what it always does, or else one line about memory.
#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/diff.h"
#include "cli/info.h"
#include "cli/show.h"
#include "test/memory/refusals.h"
#include "test/support/fixture.h"

enum { FRAMES = 6, MOST_TEXT = 1 << 16 };

#define STORED(path) WEFT_SOURCE_DIR "/test/" path

struct output {
    int status;
    char text[2][MOST_TEXT]; // The standard output, and the standard error.
};

static void run(const struct command *command, char *const *arguments, struct output *output) {
    static FILE *files[2];
    char *argv[16] = {"weft"};
    int argc = 1, own[2];
    while (*arguments) argv[argc++] = *arguments++;
    for (int i = 0; i < 2; i++) {
        if (!files[i]) files[i] = tmpfile();
        own[i] = dup(1 + i);
        cr_assert(files[i] && dup2(fileno(files[i]), 1 + i) >= 0 && !ftruncate(1 + i, 0) &&
                  !lseek(1 + i, 0, SEEK_SET));
    }
    optind = 0;
    output->status = run_command(command, argc, argv);
    (void)fflush(NULL);
    for (int i = 0; i < 2; i++) {
        const ssize_t size = pread(1 + i, output->text[i], MOST_TEXT - 1, 0);
        cr_assert(size >= 0 && dup2(own[i], 1 + i) >= 0 && !close(own[i]));
        output->text[i][size] = 0;
    }
}

static void sweep_command(const struct command *command, int status, char *const *arguments) {
    static struct output usual, starved;
    run(command, arguments, &usual);
    cr_assert_eq(usual.status, status, "%s", usual.text[1]);
    sweep_jansson();
    SWEEP(ONCE, FRAMES) {
        refusals_on();
        run(command, arguments, &starved);
        const bool refused = refusals_off();
        const char *const error = starved.text[1];
        cr_expect(refused && starved.status == EXIT_TROUBLE
                      ? strstr(error, "memory") && strchr(error, '\n') == strchr(error, 0) - 1
                      : starved.status == status && !strcmp(starved.text[0], usual.text[0]),
                  "status %d: %s", starved.status, error);
    }
}

#define SWEEP_COMMAND(command, status, ...)                                                        \
    sweep_command(&(command), status, (char *[]){__VA_ARGS__, NULL})

Test(command, show) {
    char *const fleet = STORED("trees/fleet.weft");
    SWEEP_COMMAND(show_command, 0, fleet, "-e", "/fleet/Heron", "-w", "Alpha", "-c",
                  "Alpha, weft.Prefab");
}

Test(command, diff) {
    SWEEP_COMMAND(diff_command, EXIT_DIFFERENT, STORED("fuzz/corpus/snapshot/game4"),
                  STORED("fuzz/corpus/snapshot/game5"));
}

Test(command, info) {
    SWEEP_COMMAND(info_command, 0, STORED("fuzz/corpus/command/log"));
    SWEEP_COMMAND(info_command, 0, STORED("fuzz/corpus/command/delta"));
    SWEEP_COMMAND(info_command, 0, STORED("fuzz/corpus/command/transfer"));
}

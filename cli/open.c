// Serves one or two saves in the inspector's page, until a signal ends it.
#include "cli/open.h"

#include "cli/print.h"

enum { PORT };

#ifdef WEFT_HAS_INSPECT

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <weft/inspect.h>

#include "cli/input.h"

static int serve(const weft_inspected_save *saves, size_t count, uint16_t port) {
    sigset_t ending;
    (void)sigemptyset(&ending);
    (void)sigaddset(&ending, SIGINT);
    (void)sigaddset(&ending, SIGTERM);
    (void)sigprocmask(SIG_BLOCK, &ending, NULL); // The inspector's threads inherit this.
    weft_inspector *const inspector = weft_inspector_create(
        &(weft_inspector_desc){.saves = saves,
                               .save_count = count,
                               .title = count == 1 ? saves[0].name : "Two saves",
                               .port = port,
                               .diagnostics = complaining_diagnostics(NULL)});
    if (!inspector) return EXIT_TROUBLE;
    if (puts(weft_inspector_url(inspector)) >= 0 && fflush(stdout) == 0)
        (void)sigwait(&ending, &(int){0});
    weft_inspector_destroy(inspector);
    return EXIT_SUCCESS;
}

static int run(const struct arguments *arguments) {
    char *const *const paths = arguments->operands;
    const size_t count = arguments->operand_count;
    uint64_t port = 0;
    for (size_t i = 0; i < arguments->setting_count; i++) {
        if (!parse_number("port", arguments->settings[i].value, 0, UINT16_MAX, &port))
            return EXIT_TROUBLE;
    }
    if (count == 2 && !strcmp(paths[0], "-") && !strcmp(paths[1], "-"))
        return complain("only one of the two saves can be the standard input");
    weft_inspected_save saves[2] = {0};
    bool opened = true;
    for (size_t i = 0; opened && i < count; i++) {
        saves[i] = (weft_inspected_save){name_of_path(paths[i]), .snapshot = open_save(paths[i])};
        opened = saves[i].snapshot;
    }
    if (opened && count == 2 && !strcmp(saves[0].name, saves[1].name))
        saves[1].name = "the same file";
    const int status = opened ? serve(saves, count, (uint16_t)port) : EXIT_TROUBLE;
    weft_snapshot_release(saves[0].snapshot);
    weft_snapshot_release(saves[1].snapshot);
    return status;
}

#else

static int run(const struct arguments *arguments) {
    (void)arguments;
    return complain("this build has no inspector; install libmicrohttpd-dev, and build again");
}

#endif

const struct command open_command = {
    .name = "open",
    .operands = "A [B]",
    .summary = "show a save in a browser, or the differences between two",
    .description = "Prints an address on this machine, and serves the inspector's page there until "
                   "Ctrl-C.\n",
    .least_operands = 1,
    .most_operands = 2,
    .flags = {[PORT] = {"port", 'p', "N", "listen on this port; the default, 0, is any free one"}},
    .run = run,
};

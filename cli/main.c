// weft: looks inside Weft's files, with none of the code that wrote them.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/diff.h"
#include "cli/info.h"
#include "cli/open.h"
#include "cli/print.h"
#include "cli/show.h"

static const struct command *const commands[] = {&show_command, &diff_command, &info_command,
                                                 &open_command};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static int print_help(void) {
    puts("Usage: weft COMMAND [FLAG...] FILE...\n");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        printf("  %-5s %-9s %s\n", commands[i]->name, commands[i]->operands, commands[i]->summary);
    puts("\nA file named - is the standard input. Trouble is one line, and the exit status 2.\n"
         "weft COMMAND --help lists a command's flags; weft --version prints the version.");
    return EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) return complain("name a command; see weft --help");
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        return print_help();
    if (!strcmp(argv[1], "--version")) {
        printf("weft %d.%d.%d\n", WEFT_VERSION_MAJOR, WEFT_VERSION_MINOR, WEFT_VERSION_PATCH);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (!strcmp(argv[1], commands[i]->name))
            return run_command(commands[i], argc - 1, argv + 1);
    }
    return complain("there is no command \"%s\"; see weft --help", argv[1]);
}

int main(int argc, char **argv) {
    const int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    return complain("cannot write the output: %s", strerror(errno));
}

// Flags may come anywhere among the operands, as --flag VALUE or --flag=VALUE.
#include "cli/command.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/print.h"

enum { FIRST_LONG_FLAG = 256 };

static int print_help(const struct command *command) {
    printf("Usage: weft %s %s%s\n\n%s", command->name, command->flags->name ? "[FLAG...] " : "",
           command->operands, command->description);
    if (command->flags->name) putchar('\n');
    for (const struct flag *flag = command->flags; flag->name; flag++) {
        char form[40];
        (void)snprintf(form, sizeof form, "%s %s", flag->name, flag->value ? flag->value : "");
        if (flag->letter) printf("  -%c, ", flag->letter);
        printf("%s--%-16s %s\n", flag->letter ? "" : "      ", form, flag->help);
    }
    return EXIT_SUCCESS;
}

static int code_of(const struct command *command, size_t flag) {
    return command->flags[flag].letter ? command->flags[flag].letter : FIRST_LONG_FLAG + (int)flag;
}

/// Returns an exit status, or -1 to go on.
static int parse_flags(const struct command *command, int argc, char **argv,
                       struct setting *settings, size_t *count) {
    struct option options[MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * MAX_FLAGS + 3] = ":h", *end = letters + 2;
    for (size_t i = 0; command->flags[i].name; i++) {
        const struct flag *const flag = &command->flags[i];
        options[i + 1] = (struct option){flag->name, flag->value ? required_argument : no_argument,
                                         NULL, code_of(command, i)};
        if (flag->letter) *end++ = flag->letter;
        if (flag->letter && flag->value) *end++ = ':';
    }
    for (int code; (code = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        if (code == 'h') return print_help(command);
        if (code == ':') return complain("%s needs a value", argv[optind - 1]);
        if (code == '?') {
            const bool is_long = !optopt || strncmp(argv[optind - 1], "--", 2) == 0;
            return complain("%s does not take %s; see weft %s --help", command->name,
                            is_long ? argv[optind - 1] : (char[]){'-', (char)optopt, 0},
                            command->name);
        }
        size_t flag = 0;
        while (code_of(command, flag) != code) flag++;
        settings[(*count)++] = (struct setting){flag, optarg};
    }
    return -1;
}

int run_command(const struct command *command, int argc, char **argv) {
    forget_complaint();
    size_t most = 0;
    for (int i = 0; i < argc; i++) most += strlen(argv[i]);
    struct setting *const settings = calloc(most + 1, sizeof *settings);
    if (!settings) return complain("there is no memory");
    struct arguments arguments = {.settings = settings};
    int status = parse_flags(command, argc, argv, settings, &arguments.setting_count);
    arguments.operands = argv + optind;
    arguments.operand_count = (size_t)(argc - optind);
    if (status < 0) {
        status = arguments.operand_count < command->least_operands ||
                         arguments.operand_count > command->most_operands
                     ? complain("%s takes %s; see weft %s --help", command->name, command->operands,
                                command->name)
                     : command->run(&arguments);
    }
    free(settings);
    return status;
}

bool parse_number(const char *flag, const char *value, uint64_t least, uint64_t most,
                  uint64_t *number) {
    errno = 0;
    *number = strtoull(value, NULL, 10);
    if (*value && !value[strspn(value, "0123456789")] && !errno && *number >= least &&
        *number <= most) {
        return true;
    }
    complain("--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"", flag, least,
             most, value);
    return false;
}

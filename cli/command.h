// What a subcommand of `weft` is, and how its arguments are parsed.
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// As diff(1) has them. A bad argument is trouble too.
enum { EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };

enum { MAX_FLAGS = 8 };

struct flag {
    const char *name;  // Without its dashes; NULL ends a list.
    char letter;       // Of its short form; 0 for none.
    const char *value; // What --help calls it; NULL for a switch.
    const char *help;
};

/// A flag as it was given.
struct setting {
    size_t flag; // Its index in the command's list.
    const char *value;
};

struct arguments {
    char *const *operands;
    size_t operand_count;
    const struct setting *settings; // In order.
    size_t setting_count;
};

struct command {
    const char *name, *operands, *summary;
    const char *description; // For its own --help; ends with a newline.
    size_t least_operands, most_operands;
    struct flag flags[MAX_FLAGS + 1];
    int (*run)(const struct arguments *arguments); // Returns the exit status.
};

/// Parses the arguments after argv[0], and runs the command or prints its help.
int run_command(const struct command *command, int argc, char **argv);

/// Complains unless the flag's value is a decimal number from `least` to `most`.
bool parse_number(const char *flag, const char *value, uint64_t least, uint64_t most,
                  uint64_t *number);

#endif

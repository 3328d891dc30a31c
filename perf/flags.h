// Parses a command's flags from a table, which also gives its --help.
#ifndef PERF_FLAGS_H
#define PERF_FLAGS_H

#include <weft/base.h>

WEFT_BEGIN_C

enum { FLAG_MAX_LIST = 64, FLAG_MAX_OPERANDS = 64 };

typedef struct flag_list {
    size_t count;
    uint64_t values[FLAG_MAX_LIST];
} flag_list;

/// Set one of the five targets. A flag that is not given leaves its target alone.
typedef struct flag {
    const char *name;  ///< With its dashes; NULL ends a table.
    const char *value; ///< What --help calls the value, such as "N"; NULL for a switch.
    const char *help;
    bool *on;
    uint64_t *number;  ///< From `min` to `max`.
    flag_list *list;   ///< Such numbers, with commas between them.
    double *fraction;  ///< From 0 to 1.
    const char **text; ///< Not empty.
    uint64_t min, max;
} flag;

typedef struct command {
    const char *name;     ///< "run"
    const char *operands; ///< "SCENE"
    const char *summary;
    size_t min_operands, max_operands;
    const flag *flags, *more_flags; ///< The second table is optional.
    void (*more_help)(void);        ///< Optional; prints after the flags.
} command;

typedef struct parsed_flags {
    bool stop;  ///< Help or a one-line error was printed: exit with `status`.
    int status; ///< 0 after help, 2 after an error.
    size_t count;
    const char *operands[FLAG_MAX_OPERANDS];
} parsed_flags;

/// Takes `--flag VALUE` and `--flag=VALUE`, among operands. argv[0] is the command's name.
parsed_flags flags_parse(const command *spec, int argc, char **argv);

WEFT_END_C

#endif

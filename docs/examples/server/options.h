// The two programs' flags, each `--name VALUE`, from a table that also gives --help.
#ifndef SERVER_OPTIONS_H
#define SERVER_OPTIONS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Has a `text`, or else a `number` from `min` to `max`. A null name ends a table.
typedef struct option {
    const char *name, *help;
    unsigned *number, min, max;
    const char **text;
} option;

static inline void print_options(const char *program, const option *table) {
    printf("Usage: %s [--FLAG VALUE]...\n", program);
    for (; table->name; table++) {
        if (table->number && *table->number > table->max)
            printf("  %-19s %s (none)\n", table->name, table->help);
        else if (table->number)
            printf("  %-19s %s (%u)\n", table->name, table->help, *table->number);
        else
            printf("  %-19s %s (%s)\n", table->name, table->help,
                   *table->text ? *table->text : "none");
    }
}

/// Exits with 0 after --help, and with 2 after a mistake.
static inline void parse_options(int argc, char **argv, const option *table) {
    for (int i = 1; i < argc; i += 2) {
        if (!strcmp(argv[i], "--help")) {
            print_options(argv[0], table);
            exit(0);
        }
        const option *known = table;
        while (known->name && strcmp(known->name, argv[i]) != 0) known++;
        if (!known->name || i + 1 == argc || !*argv[i + 1]) {
            fprintf(stderr, "%s %s; see --help\n", argv[i],
                    known->name ? "needs a value" : "is not a flag");
            exit(2);
        }
        char *end;
        const long long value = strtoll(argv[i + 1], &end, 10);
        if (known->text) {
            *known->text = argv[i + 1];
        } else if (!*end && value >= known->min && value <= known->max) {
            *known->number = (unsigned)value;
        } else {
            fprintf(stderr, "%s takes a number from %u to %u\n", argv[i], known->min, known->max);
            exit(2);
        }
    }
}

#endif

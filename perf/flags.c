// The flag parser. It stops at the first mistake, so an error is always one line.
#include "perf/flags.h"

#include "perf/output.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void print_flags(const flag *flags) {
    for (const flag *option = flags; option && option->name; option++) {
        char usage[64];
        snprintf(usage, sizeof usage, "%s %s", option->name, option->value ? option->value : "");
        printf("  %-20s %s\n", usage, option->help);
    }
}

static void print_help(const command *spec) {
    printf("Usage: weft-bench %s %s [FLAG...]\n\n%s\n\n", spec->name, spec->operands,
           spec->summary);
    print_flags(spec->flags);
    print_flags(spec->more_flags);
    printf("  %-20s %s\n", "--help", "print this");
    if (spec->more_help) spec->more_help();
}

static const flag *find_flag(const flag *flags, const char *name, size_t length) {
    for (const flag *option = flags; option && option->name; option++) {
        if (strlen(option->name) == length && !memcmp(option->name, name, length)) return option;
    }
    return NULL;
}

// Returns where the number ends, or NULL if there is none in the flag's range.
static const char *scan_number(const flag *option, const char *text, uint64_t *number) {
    if (!isdigit((unsigned char)*text)) return NULL;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return errno || *number < option->min || *number > option->max ? NULL : end;
}

static bool take_number(const flag *option, const char *text) {
    const char *const end = scan_number(option, text, option->number);
    if (end && !*end) return true;
    return complain("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                    option->name, option->min, option->max, text);
}

static bool take_list(const flag *option, const char *text) {
    flag_list *const list = option->list;
    list->count = 0;
    for (const char *at = text; list->count < FLAG_MAX_LIST; at++) {
        at = scan_number(option, at, &list->values[list->count++]);
        if (at && !*at) return true;
        if (!at || *at != ',') break;
    }
    return complain("%s takes up to %d numbers from %" PRIu64 " to %" PRIu64
                    " with commas between them, not \"%s\"",
                    option->name, FLAG_MAX_LIST, option->min, option->max, text);
}

static bool take_fraction(const flag *option, const char *text) {
    char *end;
    *option->fraction = strtod(text, &end);
    if (!*end && *option->fraction >= 0 && *option->fraction <= 1) return true;
    return complain("%s takes a number from 0 to 1, not \"%s\"", option->name, text);
}

static bool take_value(const flag *option, const char *text) {
    if (!text || !*text) return complain("%s needs a value: %s", option->name, option->value);
    if (option->number) return take_number(option, text);
    if (option->list) return take_list(option, text);
    if (option->fraction) return take_fraction(option, text);
    *option->text = text;
    return true;
}

// Takes the flag in argv[*index], and moves the index to its value if that comes separately.
static bool take_flag(const command *spec, int argc, char **argv, int *index) {
    const char *const word = argv[*index];
    const size_t length = strcspn(word, "=");
    const flag *option = find_flag(spec->flags, word, length);
    if (!option) option = find_flag(spec->more_flags, word, length);
    if (!option) return complain("unknown flag %s; see weft-bench %s --help", word, spec->name);
    if (option->on) {
        *option->on = true;
        return !word[length] || complain("%s takes no value", option->name);
    }
    if (word[length]) return take_value(option, word + length + 1);
    const bool follows = *index + 1 < argc && strncmp(argv[*index + 1], "--", 2) != 0;
    return take_value(option, follows ? argv[++*index] : NULL);
}

static bool take_operand(const command *spec, const char *word, parsed_flags *parsed) {
    if (parsed->count == spec->max_operands || parsed->count == FLAG_MAX_OPERANDS) {
        return complain("unexpected \"%s\"; see weft-bench %s --help", word, spec->name);
    }
    parsed->operands[parsed->count++] = word;
    return true;
}

parsed_flags flags_parse(const command *spec, int argc, char **argv) {
    parsed_flags parsed = {.stop = true, .status = EXIT_USAGE};
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h")) {
            print_help(spec);
            parsed.status = EXIT_SUCCESS;
            return parsed;
        }
        const bool is_flag = argv[i][0] == '-' && !is_standard_stream(argv[i]);
        const bool taken =
            is_flag ? take_flag(spec, argc, argv, &i) : take_operand(spec, argv[i], &parsed);
        if (!taken) return parsed;
    }
    parsed.stop = parsed.count < spec->min_operands;
    if (parsed.stop) {
        complain("%s needs %s; see weft-bench %s --help", spec->name, spec->operands, spec->name);
    }
    return parsed;
}

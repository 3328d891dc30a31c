// Prints a line for each difference between two saves.
#include "cli/diff.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <weft/json.h>

#include "cli/input.h"
#include "cli/print.h"

enum { BRIEF, LIMIT };

struct listing {
    const char *names[2];
    uint64_t limit, count;
};

static void print_side(const char *before, const char *json) {
    (void)fputs(before, stdout);
    print_text(stdout, json ? json : "(none)");
}

static bool print_difference(const weft_json_difference *difference, void *user) {
    struct listing *const listing = user;
    if (listing->count++ == listing->limit) return false;
    if (difference->entity) printf("0x%" PRIx64 " ", difference->entity);
    print_text(stdout, difference->path);
    if (difference->kind == WEFT_DIFFERS_ALIVE) {
        print_side("is only in ", listing->names[!difference->a]);
        print_side(": ", difference->a ? difference->a : difference->b);
    } else if (difference->a || difference->b) {
        print_side(": ", difference->a);
        print_side(" -> ", difference->b);
    }
    return putchar('\n') != EOF && !ferror(stdout);
}

static int compare(const weft_snapshot *a, const weft_snapshot *b, struct listing *listing) {
    if (weft_json_diff(a, b, print_difference, listing)) return EXIT_TROUBLE;
    if (listing->count > listing->limit && listing->limit) puts("and more");
    if (listing->count && !listing->limit) {
        print_side("", listing->names[0]);
        print_side(" and ", listing->names[1]);
        puts(" differ");
    }
    return listing->count ? EXIT_DIFFERENT : EXIT_SUCCESS;
}

static int run(const struct arguments *arguments) {
    char *const *const paths = arguments->operands;
    struct listing listing = {{name_of_path(paths[0]), name_of_path(paths[1])}, UINT64_MAX, 0};
    bool brief = false;
    for (size_t i = 0; i < arguments->setting_count; i++) {
        const struct setting setting = arguments->settings[i];
        brief |= setting.flag == BRIEF;
        if (setting.flag == LIMIT &&
            !parse_number("limit", setting.value, 1, UINT32_MAX, &listing.limit)) {
            return EXIT_TROUBLE;
        }
    }
    if (brief) listing.limit = 0;
    if (!strcmp(paths[0], "-") && !strcmp(paths[1], "-"))
        return complain("only one of the two saves can be the standard input");
    weft_snapshot *const a = open_save(paths[0]), *const b = a ? open_save(paths[1]) : NULL;
    const int status = b ? compare(a, b, &listing) : EXIT_TROUBLE;
    weft_snapshot_release(a);
    weft_snapshot_release(b);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "A B",
    .summary = "list the entities and fields that differ between two saves",
    .description = "Prints a line for each difference: the entity, the field, A's value and B's.\n"
                   "The exit status is 0 if nothing differs, 1 if something does, and 2 on "
                   "trouble.\n",
    .least_operands = 2,
    .most_operands = 2,
    .flags = {[BRIEF] = {"brief", 'q', NULL, "say only whether they differ"},
              [LIMIT] = {"limit", 'n', "N", "stop after N differences"}},
    .run = run,
};

// The writer gives equal values equal text, so nothing needs to be parsed.
#include "json/text_diff.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_DIGITS = 32 }; // Of a long run of hex, from where it first differs.

static const struct span absent = {0};

void weft__json_path_add(struct text_diff *diff, const char *text, size_t size) {
    if (!ARRAY_ROOM(diff->path, size + 1)) {
        diff->stopped = diff->out_of_memory = true;
        return;
    }
    memcpy(diff->path.at + diff->path.count, text, size);
    diff->path.count += size;
}

static void add_index(struct text_diff *diff, const char *label, size_t index) {
    char text[40];
    weft__json_path_add(diff, text, (size_t)snprintf(text, sizeof text, "[%s%zu]", label, index));
}

static const char *terminated(struct text_diff *diff, int side, struct span span, bool quoted) {
    const size_t size = span_size(span);
    if (!span.begin) return NULL;
    if (!ARRAY_ROOM(diff->sides[side], size + 3)) {
        diff->stopped = diff->out_of_memory = true;
        return NULL;
    }
    char *const text = diff->sides[side].at;
    text[0] = '"';
    memcpy(text + quoted, span.begin, size);
    memcpy(text + quoted + size, quoted ? "\"" : "", 1 + (size_t)quoted);
    return text;
}

static void tell(struct text_diff *diff, struct span a, struct span b, bool quoted) {
    weft__json_path_add(diff, "", 0);
    const weft_json_difference difference = {diff->kind, diff->entity, diff->path.at,
                                             terminated(diff, 0, a, quoted),
                                             terminated(diff, 1, b, quoted)};
    if (diff->stopped) return;
    diff->path.at[diff->path.count] = 0;
    diff->found = true;
    diff->stopped = !diff->visit(&difference, diff->user);
}

void weft__json_tell(struct text_diff *diff, struct span a, struct span b) {
    tell(diff, a, b, false);
}

static bool same_text(struct span a, struct span b) {
    return span_size(a) == span_size(b) && memcmp(a.begin, b.begin, span_size(a)) == 0;
}

static bool is_long_hex(struct span text) {
    return *text.begin == '"' && span_size(text) > 2 * SHOWN_DIGITS + 2 &&
           text.begin + 1 + strspn(text.begin + 1, "0123456789abcdef") == text.end - 1;
}

static struct span shown_digits(struct span hex, size_t byte) {
    const struct span rest = {hex.begin + 1 + 2 * byte, hex.end - 1};
    return span_size(rest) > SHOWN_DIGITS ? (struct span){rest.begin, rest.begin + SHOWN_DIGITS}
                                          : rest;
}

static void compare_hex(struct text_diff *diff, struct span a, struct span b) {
    size_t digits = 0;
    while (a.begin[1 + digits] == b.begin[1 + digits]) digits++;
    add_index(diff, "from byte ", digits / 2);
    tell(diff, shown_digits(a, digits / 2), shown_digits(b, digits / 2), true);
}

static struct span next_value(struct members *members) {
    if (!members->close) return absent;
    if (weft__json_next_member(members)) return members->value;
    members->close = 0;
    return absent;
}

static void compare_arrays(struct text_diff *diff, struct span a, struct span b) {
    struct members left = weft__json_members(a), right = weft__json_members(b);
    const size_t length = diff->path.count;
    for (size_t index = 0; !diff->stopped; index++, diff->path.count = length) {
        const struct span one = next_value(&left), other = next_value(&right);
        if (!one.begin && !other.begin) return;
        add_index(diff, "", index);
        weft__json_compare(diff, one, other);
    }
}

struct member {
    struct span key, value;
};

/// Keys mostly come in the same order on both sides. At the first that does not, all are sorted.
struct key_finder {
    struct span object;
    struct members next;
    bool is_sorted;
    ARRAY(struct member) sorted;
};

static int by_key(const void *left, const void *right) {
    const struct span a = ((const struct member *)left)->key;
    const struct span b = ((const struct member *)right)->key;
    return span_size(a) != span_size(b) ? ORDER_OF(span_size(a), span_size(b))
                                        : memcmp(a.begin, b.begin, span_size(a));
}

static struct span find_key(struct text_diff *diff, struct key_finder *finder, struct span key) {
    if (!finder->is_sorted) {
        if (weft__json_next_member(&finder->next) && same_text(finder->next.key, key))
            return finder->next.value;
        for (struct members all = weft__json_members(finder->object);
             !diff->stopped && weft__json_next_member(&all);) {
            if (!ARRAY_PUSH(finder->sorted, (struct member){all.key, all.value}))
                diff->stopped = diff->out_of_memory = true;
        }
        ARRAY_SORT(finder->sorted, by_key);
        finder->is_sorted = true;
    }
    const struct member *const found =
        finder->sorted.count ? bsearch(&(struct member){.key = key}, finder->sorted.at,
                                       finder->sorted.count, sizeof *found, by_key)
                             : NULL;
    return found ? found->value : absent;
}

/// With `second`, the objects are swapped, and only what the other lacks is told of.
static void compare_keys(struct text_diff *diff, struct span object, struct span other,
                         bool second) {
    struct members members = weft__json_members(object);
    struct key_finder finder = {other, .next = weft__json_members(other)};
    const size_t length = diff->path.count;
    for (; !diff->stopped && weft__json_next_member(&members); diff->path.count = length) {
        const struct span match = find_key(diff, &finder, members.key);
        if (length && diff->path.at[length - 1] != ' ') weft__json_path_add(diff, ".", 1);
        weft__json_path_add(diff, members.key.begin + 1, span_size(members.key) - 2);
        if (!second) weft__json_compare(diff, members.value, match);
        if (second && !match.begin) weft__json_tell(diff, absent, members.value);
    }
    free(finder.sorted.at);
}

void weft__json_compare(struct text_diff *diff, struct span a, struct span b) {
    const bool both = a.begin && b.begin;
    if (diff->stopped || (both && same_text(a, b))) return;
    const size_t length = diff->path.count;
    if (both && *a.begin == '{' && *b.begin == '{') {
        compare_keys(diff, a, b, false);
        compare_keys(diff, b, a, true);
    } else if (both && *a.begin == '[' && *b.begin == '[') {
        compare_arrays(diff, a, b);
    } else if (both && is_long_hex(a) && is_long_hex(b)) {
        compare_hex(diff, a, b);
    } else {
        weft__json_tell(diff, a, b);
    }
    diff->path.count = length;
}

void weft__json_text_diff_free(struct text_diff *diff) {
    free(diff->path.at);
    free(diff->sides[0].at);
    free(diff->sides[1].at);
}

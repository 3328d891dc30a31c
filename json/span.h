// Finding the members of a JSON object or array in its text, without parsing them. Jansson builds a
// whole tree and keeps no positions, so a scene goes to it an entity at a time, and a mistake's
// place is found again here.
#ifndef WEFT_JSON_SPAN_H
#define WEFT_JSON_SPAN_H

#include <stdbool.h>
#include <stddef.h>

struct span {
    const char *begin, *end;
};

static inline size_t span_size(struct span span) {
    return (size_t)(span.end - span.begin);
}

struct members {
    const char *at, *end;
    char close;
    size_t count;           // So far.
    const char *expected;   // What the text lacks at `at`; NULL while it is well-formed.
    struct span key, value; // A key has its quotes, and is empty in an array.
};

const char *weft__json_skip_space(const char *at, const char *end);

/// The text starts with '{' or '[', and may go on after its end.
struct members weft__json_members(struct span text);

/// Moves to the next member. At the end it leaves `at` past the closing bracket, and returns false.
/// A value whose brackets never close runs to the end of the text.
bool weft__json_next_member(struct members *members);

#endif

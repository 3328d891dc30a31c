// Comparing two JSON values that this library has written, and telling where they differ.
#ifndef WEFT_JSON_TEXT_DIFF_H
#define WEFT_JSON_TEXT_DIFF_H

#include <weft/json.h>

#include "json/memory.h"
#include "json/span.h"

struct text_diff {
    weft_json_difference_fn *visit;
    void *user;
    weft_difference_kind kind; // These two go into each difference.
    weft_entity entity;
    ARRAY(char) path, sides[2];
    bool found, stopped, out_of_memory;
};

/// Adds to the path, which the caller cuts back by setting its count.
void weft__json_path_add(struct text_diff *diff, const char *text, size_t size);

/// Tells of one difference at the path. A side that begins at NULL is absent.
void weft__json_tell(struct text_diff *diff, struct span a, struct span b);

/// Tells of the innermost members that differ.
void weft__json_compare(struct text_diff *diff, struct span a, struct span b);

void weft__json_text_diff_free(struct text_diff *diff);

#endif

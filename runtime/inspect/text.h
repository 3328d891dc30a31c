// Users' text, and 64-bit numbers, in a form that JSON and JavaScript keep.
#ifndef WEFT_INSPECT_TEXT_H
#define WEFT_INSPECT_TEXT_H

#include <jansson.h>
#include <weft/world.h>

/// Copies up to the terminator or `size` bytes, with U+FFFD for each byte that is not UTF-8. Free
/// it. All of these return NULL if there is no memory.
char *weft__valid_text(const char *text, size_t size);

/// NULL gives null.
json_t *weft__text_json(const char *text);

/// Past 2^53 it is a string.
json_t *weft__count_json(uint64_t count);

/// "0x100000003", or null for 0.
json_t *weft__entity_json(weft_entity entity);

/// Takes all of a text: decimal digits, or hexadecimal ones after "0x".
bool weft__parse_count(const char *text, uint64_t *count);

#endif

// UTF-8, for names that are written into messages and metrics.
#ifndef WEFT_RUNTIME_UTF8_H
#define WEFT_RUNTIME_UTF8_H

#include <stddef.h>

/// How many bytes the character at `text` has, or 0 if they are not UTF-8.
size_t weft__utf8_character_size(const unsigned char *text);

/// The length of the longest start of `text` that has at most `limit` bytes and does not end inside
/// a character. It is an int, for "%.*s".
int weft__utf8_prefix_length(const char *text, int limit);

#endif

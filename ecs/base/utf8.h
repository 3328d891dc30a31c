// UTF-8 in text that may be any bytes. Nothing here reads past a terminator. It is all inline, so
// that other libraries share it.
#ifndef WEFT_ECS_BASE_UTF8_H
#define WEFT_ECS_BASE_UTF8_H

#include <stddef.h>

/// The length of the well-formed UTF-8 sequence that starts a non-empty string, or 0.
static inline size_t weft__utf8_length(const char *text) {
    const unsigned char *const bytes = (const unsigned char *)text;
    const unsigned lead = bytes[0];
    if (lead < 0x80) return 1;
    if (lead < 0xC2 || lead > 0xF4) return 0;
    // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
    const unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (bytes[1] < low || bytes[1] > high) return 0;
    const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (size_t i = 2; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return 0;
    }
    return length;
}

/// The length of the longest start of `text` that has at most `most` bytes and does not end inside
/// a character. It is an int, for "%.*s".
static inline int weft__text_prefix(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length]) length++;
    // A character has at most three continuation bytes.
    for (int step = 0; step < 3 && length && ((unsigned char)text[length] & 0xC0) == 0x80; step++)
        length--;
    return (int)length;
}

#endif

// Writes any C string as a JSON string. The output is valid UTF-8 whatever the input, and holds no
// character that HTML gives a meaning. Header-only, so that weft-bench shares it.
#ifndef WEFT_SCHED_TRACE_JSON_STRING_H
#define WEFT_SCHED_TRACE_JSON_STRING_H

#include <stdio.h>
#include <string.h>
#include <weft/world.h>

// The length of the well-formed UTF-8 sequence that starts a non-empty string, or 0.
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

// Each byte that is not UTF-8 becomes U+FFFD. Returns false if the sink does.
static inline bool weft__write_json_string(const weft_sink *sink, const char *text) {
    if (!sink->write(sink->user, "\"", 1)) return false;
    const char *plain = text;
    while (*text) {
        const size_t length = weft__utf8_length(text);
        const unsigned byte = (unsigned char)*text;
        if (length && byte >= 0x20 && !strchr("\"\\<>&", *text)) {
            text += length;
            continue;
        }
        char escape[8];
        snprintf(escape, sizeof escape, "\\u%04x", length ? byte : 0xFFFDu);
        if (!sink->write(sink->user, plain, (size_t)(text - plain))) return false;
        if (!sink->write(sink->user, escape, 6)) return false;
        plain = ++text;
    }
    return sink->write(sink->user, plain, (size_t)(text - plain)) &&
           sink->write(sink->user, "\"", 1);
}

#endif

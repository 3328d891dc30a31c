// Writes any C string as a JSON string. The output is valid UTF-8 whatever the input, and holds no
// character that HTML gives a meaning. Header-only, so that weft-bench shares it.
#ifndef WEFT_SCHED_TRACE_JSON_STRING_H
#define WEFT_SCHED_TRACE_JSON_STRING_H

#include <stdio.h>
#include <string.h>
#include <weft/world.h>

#include "ecs/base/utf8.h"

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

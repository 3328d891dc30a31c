// Streams one JSON value to a file. Whatever the strings and numbers, the output is valid JSON.
//
// Each call takes the member's key, or NULL for an array's element and for the outermost value.
#ifndef PERF_JSON_H
#define PERF_JSON_H

#include <stdio.h>
#include <weft/base.h>

WEFT_BEGIN_C

/// Start with `{.file = stdout}`. Closing the outermost value ends the line.
typedef struct json_writer {
    FILE *file;
    unsigned depth;
    bool needs_comma;
} json_writer;

void json_begin_object(json_writer *json, const char *key);
void json_end_object(json_writer *json);
void json_begin_array(json_writer *json, const char *key);
void json_end_array(json_writer *json);

/// NULL is written as null, and each byte that is not UTF-8 as U+FFFD.
void json_text(json_writer *json, const char *key, const char *value);
/// NaN and the infinities are written as null.
void json_number(json_writer *json, const char *key, double value);
/// With all the digits that it takes to read the same value back.
void json_exact_number(json_writer *json, const char *key, double value);
void json_unsigned(json_writer *json, const char *key, uint64_t value);
void json_bool(json_writer *json, const char *key, bool value);
/// A string of 16 hex digits, since many readers round integers past 2^53.
void json_hash(json_writer *json, const char *key, uint64_t value);

WEFT_END_C

#endif

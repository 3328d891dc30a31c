// Writing JSON's strings and numbers to a sink. After the first failure nothing more is written.
#ifndef WEFT_JSON_OUTPUT_H
#define WEFT_JSON_OUTPUT_H

#include <string.h>
#include <weft/json.h>

#include "ecs/private_api.h"

struct output {
    weft_contents from; // It is told of failures.
    weft_sink sink;
    weft_status status;
    size_t used;
    char buffer[4096];
};

void weft__json_output_begin(struct output *out, weft_contents from, weft_sink sink);
weft_status weft__json_output_end(struct output *out);
void weft__json_output_fail(struct output *out, weft_status status, const char *message);

void weft__json_put(struct output *out, const char *bytes, size_t size);

static inline void put_text(struct output *out, const char *text) {
    weft__json_put(out, text, strlen(text));
}

/// Writes nothing, and returns false, unless the bytes are UTF-8.
bool weft__json_put_string(struct output *out, const char *text, size_t size);

/// The same for a name. If it is not UTF-8, each byte past ASCII becomes U+FFFD.
void weft__json_put_name(struct output *out, const char *name, size_t size);

/// Writes ", " unless `*count` is 0, and counts the member.
static inline void put_comma(struct output *out, size_t *count) {
    if ((*count)++) put_text(out, ", ");
}

static inline void put_key(struct output *out, size_t *count, const char *key) {
    put_comma(out, count);
    weft__json_put_name(out, key, strlen(key));
    put_text(out, ": ");
}

/// Two digits a byte, without quotes.
void weft__json_put_hex(struct output *out, const void *bytes, size_t size);

void weft__json_put_integer(struct output *out, uint64_t magnitude, bool negative);

/// The bits of a WEFT_F32 or a WEFT_F64, in few digits that read back to them.
void weft__json_put_real(struct output *out, weft_type type, uint64_t bits);

/// "0x100000003", or null.
void weft__json_put_entity(struct output *out, weft_entity entity);

#endif

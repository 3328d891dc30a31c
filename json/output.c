// Whatever the bytes and numbers, what comes out is JSON.
#include "json/output.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "json/layout.h"

static const char hex_digits[] = "0123456789abcdef";

void weft__json_output_fail(struct output *out, weft_status status, const char *message) {
    if (!out->status) out->status = weft_contents_fail(out->from, status, message);
}

void weft__json_output_begin(struct output *out, weft_contents from, weft_sink sink) {
    memset(out, 0, offsetof(struct output, buffer));
    out->from = from;
    out->sink = sink;
    if (!sink.write) weft__json_output_fail(out, WEFT_ERR_INVALID, "writing JSON needs a sink");
}

static void drain(struct output *out) {
    if (!out->status && out->used && !out->sink.write(out->sink.user, out->buffer, out->used))
        weft__json_output_fail(out, WEFT_ERR_FAILED, "the sink refused a part of the JSON");
    out->used = 0;
}

weft_status weft__json_output_end(struct output *out) {
    drain(out);
    return out->status;
}

void weft__json_put(struct output *out, const char *bytes, size_t size) {
    for (size_t room; size > (room = sizeof out->buffer - out->used); bytes += room, size -= room) {
        memcpy(out->buffer + out->used, bytes, room);
        out->used += room;
        drain(out);
    }
    memcpy(out->buffer + out->used, bytes, size);
    out->used += size;
}

static int put_dumped(const char *bytes, size_t size, void *out) {
    weft__json_put(out, bytes, size);
    return 0;
}

static bool stands_for_itself(char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

bool weft__json_put_string(struct output *out, const char *text, size_t size) {
    size_t plain = 0;
    while (plain < size && stands_for_itself(text[plain])) plain++;
    if (plain == size) {
        put_text(out, "\"");
        weft__json_put(out, text, size);
        put_text(out, "\"");
        return true;
    }
    errno = 0;
    json_t *const string = json_stringn(text, size);
    if (!string && errno != ENOMEM) return false;
    if (!string || json_dump_callback(string, put_dumped, out, JSON_ENCODE_ANY))
        weft__json_output_fail(out, WEFT_ERR_NO_MEMORY, "there is no memory to write JSON");
    json_decref(string);
    return true;
}

void weft__json_put_name(struct output *out, const char *name, size_t size) {
    if (weft__json_put_string(out, name, size)) return;
    put_text(out, "\"");
    for (const char *at = name; at < name + size; at++) {
        if (stands_for_itself(*at)) {
            weft__json_put(out, at, 1);
        } else if ((unsigned char)*at >= 0x80) {
            put_text(out, "\\ufffd");
        } else {
            put_text(out, "\\u00");
            weft__json_put_hex(out, at, 1);
        }
    }
    put_text(out, "\"");
}

void weft__json_put_hex(struct output *out, const void *bytes, size_t size) {
    for (const unsigned char *at = bytes; size; at++, size--)
        weft__json_put(out, (const char[]){hex_digits[*at >> 4], hex_digits[*at & 15]}, 2);
}

/// Writes a number of units of 10^-decimals.
static void put_decimal(struct output *out, uint64_t units, unsigned decimals, bool negative) {
    char text[48], *at = text + sizeof text;
    for (unsigned place = 0; units || place <= decimals; place++, units /= 10) {
        if (place && place == decimals) *--at = '.';
        *--at = (char)('0' + units % 10);
    }
    if (negative) *--at = '-';
    weft__json_put(out, at, (size_t)(text + sizeof text - at));
}

void weft__json_put_integer(struct output *out, uint64_t magnitude, bool negative) {
    if (magnitude > MOST_EXACT) put_text(out, "\"");
    put_decimal(out, magnitude, 0, negative);
    if (magnitude > MOST_EXACT) put_text(out, "\"");
}

static bool reads_back(double parsed, double value, weft_type type) {
    return (type == WEFT_F32 ? (double)(float)parsed : parsed) == value;
}

/// Most numbers have a short decimal form. Dividing its digits by an exact power of ten rounds
/// just as parsing does, which is many times quicker than trying printf()'s precisions.
static bool put_short_real(struct output *out, weft_type type, double value) {
    const double magnitude = fabs(value);
    if (magnitude < 1e-5) return false;
    double scale = 1;
    for (unsigned decimals = 0; magnitude * scale < 1e15; decimals++, scale *= 10) {
        const uint64_t units = (uint64_t)(magnitude * scale + 0.5);
        if (!reads_back((double)units / scale, magnitude, type)) continue;
        put_decimal(out, units, decimals, value < 0);
        return true;
    }
    return false;
}

static void put_long_real(struct output *out, weft_type type, double value) {
    char text[40];
    for (int digits = type == WEFT_F32 ? 6 : 15; digits <= 17; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (reads_back(strtod(text, NULL), value, type)) break;
    }
    // The locale's decimal point is whatever lies between the digits.
    const size_t whole = strspn(text, "-0123456789");
    const size_t point = strcspn(text + whole, "0123456789e");
    weft__json_put(out, text, whole);
    if (point) put_text(out, ".");
    put_text(out, text + whole + point);
}

static void put_special(struct output *out, struct special_bits special, uint64_t bits) {
    const uint64_t magnitude = bits & ~special.sign;
    const bool negative = bits & special.sign;
    if (!magnitude) {
        put_text(out, negative ? "-0.0" : "0");
    } else if (magnitude == special.infinity) {
        put_text(out, negative ? "\"-inf\"" : "\"inf\"");
    } else if (magnitude == special.nan) {
        put_text(out, negative ? "\"-nan\"" : "\"nan\"");
    } else {
        char text[32];
        (void)snprintf(text, sizeof text, "\"nan:0x%" PRIx64 "\"", bits);
        put_text(out, text);
    }
}

void weft__json_put_real(struct output *out, weft_type type, uint64_t bits) {
    const struct special_bits special = special_bits_of(type);
    if (!(bits & ~special.sign) || (bits & special.infinity) == special.infinity) {
        put_special(out, special, bits);
        return;
    }
    float narrow;
    double value;
    store_bits(&narrow, sizeof narrow, bits);
    store_bits(&value, sizeof value, bits);
    if (type == WEFT_F32) value = narrow;
    if (!put_short_real(out, type, value)) put_long_real(out, type, value);
}

void weft__json_put_entity(struct output *out, weft_entity entity) {
    if (!entity) {
        put_text(out, "null");
        return;
    }
    char text[20], *at = text + sizeof text;
    for (*--at = '"'; entity; entity >>= 4) *--at = hex_digits[entity & 15];
    put_text(out, "\"0x");
    weft__json_put(out, at, (size_t)(text + sizeof text - at));
}

// A number reads alike however it is spelled: 1, 1.0, 1e0 or "1".
#include "json/element_read.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "json/layout.h"

static const char hex_digits[] = "0123456789abcdefABCDEF";

bool weft__json_is_id(const char *text, weft_entity *id) {
    if (strncmp(text, "0x", 2) != 0) return false;
    const size_t digits = strspn(text + 2, hex_digits);
    if (!digits || digits > 16 || text[2 + digits]) return false;
    *id = strtoull(text + 2, NULL, 16);
    return true;
}

static int value_of_digit(char digit) {
    return digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10;
}

bool weft__json_get_hex(struct reader *reader, const struct site *site, const json_t *value,
                        char *bytes) {
    const char *const text = json_string_value(value);
    const size_t length = json_string_length(value);
    if (length % 2 || strspn(text, hex_digits) != length)
        return weft__json_misfit(reader, site, value, "hex digits, two for each byte");
    for (size_t i = 0; i < length; i += 2)
        bytes[i / 2] = (char)(value_of_digit(text[i]) << 4 | value_of_digit(text[i + 1]));
    return true;
}

static bool get_named_real(const char *text, weft_type type, uint64_t *bits) {
    const struct special_bits special = special_bits_of(type);
    if (strncmp(text, "nan:", 4) == 0 && weft__json_is_id(text + 4, bits))
        return (*bits & ~special.sign) > special.infinity && *bits / 2 < special.sign;
    *bits = *text == '-' ? special.sign : 0;
    text += *text == '-';
    if (strcmp(text, "nan") == 0 || strcmp(text, "NaN") == 0) *bits |= special.nan;
    if (strcmp(text, "inf") == 0 || strcmp(text, "Infinity") == 0) *bits |= special.infinity;
    return *bits & special.infinity;
}

static bool get_real(struct reader *reader, const struct site *site, const json_t *value,
                     weft_type type, uint64_t *bits) {
    if (json_is_string(value) && get_named_real(json_string_value(value), type, bits)) return true;
    errno = 0;
    json_t *const quoted =
        json_is_string(value)
            ? json_loadb(json_string_value(value), json_string_length(value), JSON_DECODE_ANY, NULL)
            : NULL;
    if (!weft__json_granted(reader, quoted || errno != ENOMEM)) return false;
    const bool is_number = json_is_number(quoted ? quoted : value);
    const double wide = json_number_value(quoted ? quoted : value);
    json_decref(quoted);
    if (!is_number)
        return weft__json_misfit(reader, site, value, "a number, \"inf\", \"-inf\" or \"nan\"");
    *bits = load_bits(&wide, sizeof wide);
    if (type == WEFT_F64) return true;
    // From here on, it rounds to infinity.
    if (fabs(wide) >= 0x1.ffffffp127)
        return weft__json_mistake(reader, site, WEFT_ERR_SIZE, "it is too large for a float");
    *bits = load_bits(&(float){(float)wide}, sizeof(float));
    return true;
}

struct integer {
    uint64_t magnitude;
    bool negative, too_large;
};

static struct integer integer_of(int64_t value) {
    return (struct integer){value < 0 ? -(uint64_t)value : (uint64_t)value, value < 0, false};
}

static bool parse_digits(const char *text, struct integer *integer) {
    const char *const digits = text + (*text == '-');
    if (!*digits || digits[strspn(digits, "0123456789")]) return false;
    errno = 0;
    *integer = (struct integer){strtoull(digits, NULL, 10), *text == '-', false};
    integer->too_large = errno != 0;
    return true;
}

static bool get_text_integer(struct reader *reader, const struct site *site, const json_t *value,
                             const weft_enumerator *enumerators, struct integer *integer) {
    struct nearest nearest = {.unknown = json_string_value(value)};
    for (const weft_enumerator *one = enumerators; one && one->name; one++) {
        if (strcmp(one->name, nearest.unknown) != 0) continue;
        *integer = integer_of(one->value);
        return true;
    }
    if (parse_digits(nearest.unknown, integer)) return true;
    if (!enumerators) return weft__json_misfit(reader, site, value, "a whole number");
    for (; enumerators->name; enumerators++) weft__json_consider(&nearest, enumerators->name);
    return weft__json_unknown(reader, site, "value", &nearest);
}

static bool get_any_integer(struct reader *reader, const struct site *site, const json_t *value,
                            const weft_enumerator *enumerators, struct integer *integer) {
    if (json_is_string(value)) return get_text_integer(reader, site, value, enumerators, integer);
    if (json_is_integer(value)) {
        *integer = integer_of(json_integer_value(value));
        return true;
    }
    if (!json_is_real(value)) return weft__json_misfit(reader, site, value, "a whole number");
    const double real = json_real_value(value);
    if (real != floor(real))
        return weft__json_mistake(reader, site, WEFT_ERR_FORMAT, "it is not a whole number");
    if (fabs(real) >= (double)MOST_EXACT) {
        return weft__json_mistake(reader, site, WEFT_ERR_SIZE,
                                  "with a point or an exponent, a number this large is not exact; "
                                  "write all of its digits");
    }
    *integer = integer_of((int64_t)real);
    return true;
}

static bool get_integer(struct reader *reader, const struct site *site, const json_t *value,
                        weft_type type, const weft_enumerator *enumerators, uint64_t *bits) {
    struct integer integer = {0};
    if (!get_any_integer(reader, site, value, enumerators, &integer)) return false;
    const uint64_t most = UINT64_MAX >> (64 - 8 * weft_type_size(type) + is_signed(type));
    const uint64_t most_below = is_signed(type) ? most + 1 : 0;
    if (integer.too_large || integer.magnitude > (integer.negative ? most_below : most)) {
        return weft__json_mistake(reader, site, WEFT_ERR_SIZE,
                                  "it does not fit the field, which holds %s%" PRIu64
                                  " to %" PRIu64,
                                  most_below ? "-" : "", most_below, most);
    }
    *bits = integer.negative ? -integer.magnitude : integer.magnitude;
    return true;
}

static bool get_bits(struct reader *reader, const struct site *site, const json_t *value,
                     weft_type type, const weft_enumerator *enumerators, uint64_t *bits) {
    if (is_real(type)) return get_real(reader, site, value, type, bits);
    if (type == WEFT_ENTITY) {
        if (json_is_null(value)) return true;
        if (!json_is_string(value))
            return weft__json_misfit(reader, site, value, "a path, an id or null");
        *bits = reader->refer(reader, json_string_value(value), site);
        return !reader->status;
    }
    if (json_is_boolean(value) && (type == WEFT_BOOL || (type == WEFT_U8 && !enumerators))) {
        *bits = json_is_true(value);
        return true;
    }
    if (type != WEFT_BOOL) return get_integer(reader, site, value, type, enumerators, bits);
    *bits = json_number_value(value) == 1;
    return *bits || (json_is_number(value) && json_number_value(value) == 0) ||
           weft__json_misfit(reader, site, value, "true or false");
}

bool weft__json_get_element(struct reader *reader, const struct site *site, const json_t *value,
                            weft_type type, const weft_enumerator *enumerators, void *element) {
    uint64_t bits = 0;
    if (!get_bits(reader, site, value, type, enumerators, &bits)) return false;
    store_bits(element, weft_type_size(type), bits);
    return true;
}

// Steps are counted from zero, so zero stays exact whatever the range.
#include "ecs/net/codec.h"

#include "ecs/core/number.h"

enum { MOST_RANGE_BITS = 48, LEAST_SPLIT_BITS = 12 };

static bool is_signed(weft_type type) {
    return type >= WEFT_I8 && type <= WEFT_I64;
}

static enum coding plain_coding(weft_type type, uint32_t width) {
    if (type == WEFT_ENTITY) return CODING_ENTITY;
    if (type == WEFT_BOOL) return CODING_BOOL;
    if (!is_integer_type(type) || width < 4) return CODING_RAW;
    return is_signed(type) ? CODING_SIGNED : CODING_UNSIGNED;
}

/// A client finds the coarse bits from the number that it has, so each code must survive being
/// stored in the field's type.
static bool keeps_codes(const struct codec *codec) {
    const int64_t most = (int64_t)1 << (codec->type == WEFT_F32 ? 21 : 48);
    return !is_integer_type(codec->type) && codec->precision >= 0x1p-64 &&
           codec->precision <= 0x1p64 && codec->low >= -most &&
           codec->low + (int64_t)codec->span <= most;
}

static void set_range(struct codec *codec, double min, double max) {
    const double low = min * codec->scale, high = max * codec->scale;
    if (!(min < max && fabs(low) < 0x1p51 && fabs(high) < 0x1p51)) return;
    codec->low = (int64_t)(low + copysign(0.5, low));
    codec->span = (uint64_t)((int64_t)(high + copysign(0.5, high)) - codec->low);
    codec->bits = (uint8_t)bit_length(codec->span + 1);
    if (codec->bits > MOST_RANGE_BITS) return;
    codec->coding = CODING_RANGED;
    if (codec->bits >= LEAST_SPLIT_BITS && keeps_codes(codec)) codec->fine_bits = codec->bits / 2;
}

struct codec weft__codec_of(const weft_field *field, const weft_detail *detail) {
    const uint32_t width = weft_type_size(field->type);
    struct codec codec = {.offset = field->offset,
                          .count = field->size / width,
                          .type = (uint8_t)field->type,
                          .width = (uint8_t)width,
                          .coding = (uint8_t)plain_coding(field->type, width)};
    double precision = detail->precision;
    if (is_integer_type(field->type)) {
        if (precision < 2 && !(detail->min < detail->max)) return codec;
        precision = precision < 1 ? 1 : precision < 0x1p51 ? (double)(int64_t)precision : 0x1p51;
    }
    if (!(precision > 0 && isfinite(1 / precision))) return codec;
    codec.coding = CODING_STEPS;
    codec.rounds = !is_integer_type(field->type) || precision > 1;
    codec.precision = precision;
    codec.scale = 1 / precision;
    set_range(&codec, detail->min, detail->max);
    return codec;
}

uint64_t weft__codec_most_bits(const struct codec *codec) {
    const uint32_t raw = 8U * codec->width, number = NUMBER_BITS - 64 + raw;
    const uint32_t bits[] = {[CODING_RAW] = raw,
                             [CODING_UNSIGNED] = number,
                             [CODING_SIGNED] = number,
                             [CODING_BOOL] = 1,
                             [CODING_ENTITY] = 2 * (NUMBER_BITS - 32),
                             [CODING_STEPS] = 1 + 64,
                             [CODING_RANGED] = codec->bits + raw};
    return (uint64_t)bits[codec->coding] * codec->count;
}

/// An element of any width.
union element {
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
};

static uint64_t load(const struct codec *codec, const char *element) {
    union element bits;
    switch (codec->width) {
    case 1: return (uint8_t)*element;
    case 2: return memcpy(&bits, element, 2), bits.u16;
    case 4: return memcpy(&bits, element, 4), bits.u32;
    default: return memcpy(&bits, element, 8), bits.u64;
    }
}

static void store(const struct codec *codec, char *element, uint64_t bits) {
    switch (codec->width) {
    case 1: *element = (char)bits; break;
    case 2: memcpy(element, &(uint16_t){(uint16_t)bits}, 2); break;
    case 4: memcpy(element, &(uint32_t){(uint32_t)bits}, 4); break;
    default: memcpy(element, &bits, 8);
    }
}

static uint64_t load_signed(const struct codec *codec, const char *element) {
    const uint64_t sign = low_bits(8U * codec->width) / 2 + 1;
    return (load(codec, element) ^ sign) - sign;
}

double weft__codec_number(const struct codec *codec, const char *element) {
    if (is_signed(codec->type)) return (double)(int64_t)load_signed(codec, element);
    if (is_integer_type(codec->type)) return (double)load(codec, element);
    return weft__number_read(codec->type, element).real;
}

/// An integer takes the nearest value that it can hold.
static void store_number(const struct codec *codec, char *element, double number) {
    const uint64_t most = low_bits(8U * codec->width) >> is_signed(codec->type);
    if (codec->type == WEFT_F64) {
        memcpy(element, &number, sizeof number);
    } else if (codec->type == WEFT_F32) {
        memcpy(element, &(float){(float)number}, sizeof(float));
    } else if (number >= 0) {
        store(codec, element, number < (double)most ? (uint64_t)number : most);
    } else if (is_signed(codec->type)) {
        store(codec, element, -number <= (double)most ? 0 - (uint64_t)-number : ~most);
    } else {
        store(codec, element, 0);
    }
}

/// Returns false if the raw bits must follow.
static bool put_steps(struct bit_writer *writer, const struct codec *codec, const char *element) {
    const int64_t steps = nearest_steps(codec, element);
    if (codec->coding == CODING_RANGED) {
        const uint64_t code = (uint64_t)steps - (uint64_t)codec->low;
        put_bits(writer, code <= codec->span ? code : codec->span + 1, codec->bits);
        return code <= codec->span;
    }
    put_bits(writer, steps != NO_STEPS, 1);
    if (steps != NO_STEPS) put_number(writer, zigzag((uint64_t)steps));
    return steps != NO_STEPS;
}

static void store_steps(const struct codec *codec, char *element, int64_t steps) {
    // Dividing by 100 gives the nearest number to a decimal, which multiplying by 0.01 may not.
    store_number(codec, element,
                 codec->precision < 1 ? (double)steps / codec->scale
                                      : (double)steps * codec->precision);
}

static bool get_steps(struct bit_reader *reader, const struct codec *codec, char *element) {
    int64_t steps;
    if (codec->coding == CODING_RANGED) {
        const uint64_t code = get_bits(reader, codec->bits);
        if (!expect(reader, code <= codec->span + 1) || code > codec->span) return false;
        steps = codec->low + (int64_t)code;
    } else {
        if (!get_bits(reader, 1)) return false;
        steps = (int64_t)unzigzag(get_number(reader, (uint64_t)1 << 52));
    }
    store_steps(codec, element, steps);
    return true;
}

static enum coding coding_in(const struct codec *codec, bool exact) {
    return exact && codec->rounds ? CODING_RAW : (enum coding)codec->coding;
}

void weft__field_put(struct bit_writer *writer, const struct codec *codec, const char *value,
                     bool exact) {
    const enum coding coding = coding_in(codec, exact);
    const char *element = value + codec->offset;
    for (uint32_t i = 0; i < codec->count; i++, element += codec->width) {
        const uint64_t bits = load(codec, element);
        switch (coding) {
        case CODING_UNSIGNED: put_number(writer, bits); break;
        case CODING_SIGNED: put_number(writer, zigzag(load_signed(codec, element))); break;
        case CODING_BOOL: put_bits(writer, bits != 0, 1); break;
        case CODING_ENTITY:
            put_number(writer, bits >> 32);
            put_number(writer, (uint32_t)bits);
            break;
        default:
            if (coding == CODING_RAW || !put_steps(writer, codec, element))
                put_wide(writer, bits, 8U * codec->width);
        }
    }
}

void weft__field_get(struct bit_reader *reader, const struct codec *codec, char *value,
                     bool exact) {
    const enum coding coding = coding_in(codec, exact);
    const uint64_t most = low_bits(8U * codec->width);
    char *element = value + codec->offset;
    for (uint32_t i = 0; i < codec->count && !reader->failed; i++, element += codec->width) {
        uint64_t bits;
        switch (coding) {
        case CODING_UNSIGNED: bits = get_number(reader, most); break;
        case CODING_SIGNED: bits = unzigzag(get_number(reader, most)); break;
        case CODING_BOOL: bits = get_bits(reader, 1); break;
        case CODING_ENTITY:
            bits = get_number(reader, UINT32_MAX) << 32;
            bits |= get_number(reader, UINT32_MAX);
            break;
        default:
            if (coding != CODING_RAW && get_steps(reader, codec, element)) continue;
            bits = get_wide(reader, 8U * codec->width);
        }
        store(codec, element, bits);
    }
}

void weft__fine_bits_put(struct bit_writer *writer, const struct codec *codec, const char *value) {
    for (size_t i = 0, at = codec->offset; i < codec->count; i++, at += codec->width)
        put_bits(writer, code_of(codec, value + at) & low_bits(codec->fine_bits), codec->fine_bits);
}

void weft__fine_bits_get(struct bit_reader *reader, const struct codec *codec, char *value) {
    for (size_t i = 0, at = codec->offset; i < codec->count; i++, at += codec->width) {
        // While a packet is only being checked, the value may be anything.
        const uint64_t kept = code_of(codec, value + at);
        const uint64_t coarse = kept <= codec->span ? kept & ~low_bits(codec->fine_bits) : 0;
        store_steps(codec, value + at,
                    codec->low + (int64_t)(coarse | get_bits(reader, codec->fine_bits)));
    }
}

static bool same_bytes(const struct codec *codec, const char *a, const char *b) {
    return memcmp(a + codec->offset, b + codec->offset, (size_t)codec->count * codec->width) == 0;
}

bool weft__field_same(const struct codec *codec, const char *a, const char *b, bool exact) {
    if (!codec->rounds || exact) return same_bytes(codec, a, b);
    for (size_t i = 0, at = codec->offset; i < codec->count; i++, at += codec->width) {
        if (load(codec, a + at) == load(codec, b + at)) continue;
        const int64_t steps = nearest_steps(codec, a + at);
        if (steps == NO_STEPS || steps != nearest_steps(codec, b + at)) return false;
    }
    return true;
}

bool weft__field_near(const struct codec *codec, const char *a, const char *b, double steps) {
    if (!codec->rounds) return same_bytes(codec, a, b);
    for (size_t i = 0, at = codec->offset; i < codec->count; i++, at += codec->width) {
        if (load(codec, a + at) == load(codec, b + at)) continue;
        const double gap = weft__codec_number(codec, a + at) - weft__codec_number(codec, b + at);
        if (!(fabs(gap) <= steps * codec->precision)) return false;
    }
    return true;
}

void weft__field_blend(const struct codec *codec, char *value, const char *to, double share) {
    if (codec->type != WEFT_F32 && codec->type != WEFT_F64) return;
    for (size_t i = 0, at = codec->offset; i < codec->count; i++, at += codec->width) {
        const double from = weft__codec_number(codec, value + at);
        const double gap = weft__codec_number(codec, to + at) - from;
        if (isfinite(gap)) store_number(codec, value + at, from + gap * share);
    }
}

// A conversion is exact or it does not happen, so none depends on the rounding mode.
#include "ecs/core/number.h"

#include <float.h>
#include <math.h>
#include <string.h>

union element {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
};

static const struct {
    const char *name;
    uint32_t size;
} types[] = {
    {"?", 0},
    [WEFT_U8] = {"u8", 1},
    [WEFT_U16] = {"u16", 2},
    [WEFT_U32] = {"u32", 4},
    [WEFT_U64] = {"u64", 8},
    [WEFT_I8] = {"i8", 1},
    [WEFT_I16] = {"i16", 2},
    [WEFT_I32] = {"i32", 4},
    [WEFT_I64] = {"i64", 8},
    [WEFT_F32] = {"f32", 4},
    [WEFT_F64] = {"f64", 8},
    [WEFT_ENTITY] = {"entity", 8},
    [WEFT_BOOL] = {"bool", 1},
    [WEFT_STRING] = {"string", 1},
    [WEFT_STRUCT] = {"struct", 0},
};

uint32_t weft_type_size(weft_type type) {
    return (size_t)type <= WEFT_STRUCT ? types[type].size : 0;
}

const char *weft_type_name(weft_type type) {
    return types[(size_t)type <= WEFT_STRUCT ? type : 0].name;
}

struct number weft__number_read(weft_type type, const void *element) {
    union element as = {.u64 = 0};
    memcpy(&as, element, weft_type_size(type));
    switch (type) {
    case WEFT_U16: return signed_number(as.u16);
    case WEFT_U32: return signed_number(as.u32);
    case WEFT_U64:
    case WEFT_ENTITY: return (struct number){NUMBER_UNSIGNED, as.u64, 0};
    case WEFT_I8: return signed_number(as.i8);
    case WEFT_I16: return signed_number(as.i16);
    case WEFT_I32: return signed_number(as.i32);
    case WEFT_I64: return signed_number(as.i64);
    case WEFT_F32: return (struct number){NUMBER_REAL, 0, as.f32};
    case WEFT_F64: return (struct number){NUMBER_REAL, 0, as.f64};
    default: return signed_number(as.u8);
    }
}

static bool make_integer(struct number *number) {
    if (number->kind != NUMBER_REAL) return true;
    const double real = number->real;
    if (!(real >= -0x1p63 && real < 0x1p64)) return false;
    if (real < 0) {
        *number = signed_number((int64_t)real);
        return (double)(int64_t)number->bits == real;
    }
    *number = (struct number){NUMBER_UNSIGNED, (uint64_t)real, 0};
    return (double)number->bits == real;
}

static bool make_real(struct number *number) {
    if (number->kind == NUMBER_REAL) return true;
    const struct number integer = *number;
    const double real =
        integer.kind == NUMBER_NEGATIVE ? (double)(int64_t)integer.bits : (double)integer.bits;
    struct number back = *number = (struct number){NUMBER_REAL, 0, real};
    return make_integer(&back) && back.bits == integer.bits;
}

static bool holds(weft_type type, struct number integer) {
    const uint32_t spare = (64 - 8 * weft_type_size(type)) % 64;
    const bool negative = integer.kind == NUMBER_NEGATIVE;
    if (type >= WEFT_I8 && type <= WEFT_I64) {
        return (negative ? ~integer.bits : integer.bits) <= (uint64_t)INT64_MAX >> spare;
    }
    return !negative && integer.bits <= (type == WEFT_BOOL ? 1 : UINT64_MAX >> spare);
}

bool weft__number_write(struct number number, weft_type type, void *element) {
    const uint32_t size = weft_type_size(type);
    union element as = {.u64 = 0};
    if (type == WEFT_F64) {
        if (!make_real(&number)) return false;
        as.f64 = number.real;
    } else if (type == WEFT_F32) {
        if (!make_real(&number)) return false;
        if (isfinite(number.real) && fabs(number.real) > FLT_MAX) return false;
        as.f32 = (float)number.real;
        if (as.f32 != number.real && !isnan(number.real)) return false;
    } else {
        if (!make_integer(&number) || !holds(type, number)) return false;
        switch (size) {
        case 1: as.u8 = (uint8_t)number.bits; break;
        case 2: as.u16 = (uint16_t)number.bits; break;
        case 4: as.u32 = (uint32_t)number.bits; break;
        default: as.u64 = number.bits;
        }
    }
    memcpy(element, &as, size);
    return true;
}

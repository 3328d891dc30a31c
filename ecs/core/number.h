// One element of a numeric field, whatever its type, and whether it fits another.
#ifndef WEFT_ECS_CORE_NUMBER_H
#define WEFT_ECS_CORE_NUMBER_H

#include "ecs/private_api.h"

struct number {
    enum { NUMBER_UNSIGNED, NUMBER_NEGATIVE, NUMBER_REAL } kind;
    uint64_t bits; // An integer, in two's complement.
    double real;
};

static inline bool is_integer_type(weft_type type) {
    return type >= WEFT_U8 && type <= WEFT_I64;
}

static inline bool is_numeric_type(weft_type type) {
    return type >= WEFT_U8 && type <= WEFT_F64;
}

static inline struct number signed_number(int64_t value) {
    return (struct number){value < 0 ? NUMBER_NEGATIVE : NUMBER_UNSIGNED, (uint64_t)value, 0};
}

/// These two take native elements, which need not be aligned. Writing returns false, and leaves
/// the element alone, unless the type holds the number exactly.
struct number weft__number_read(weft_type type, const void *element);
bool weft__number_write(struct number number, weft_type type, void *element);

#endif

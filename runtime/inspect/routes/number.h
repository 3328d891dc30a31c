// One number inside a component's value.
#ifndef WEFT_INSPECT_ROUTES_NUMBER_H
#define WEFT_INSPECT_ROUTES_NUMBER_H

#include <math.h>
#include <string.h>

#include "runtime/inspect/request.h"

struct number {
    weft_type type;
    size_t offset;
};

/// Finds a numeric field, or an element such as "aim[1]"; or refuses the request.
struct number weft__find_number(struct request *request, weft_item component, const char *name);

/// The value need not be aligned.
static inline double read_number(const char *value, struct number number) {
#define READ_AS(kind, Type)                                                                        \
    if (number.type == (kind)) {                                                                   \
        Type read;                                                                                 \
        memcpy(&read, value + number.offset, sizeof read);                                         \
        return (double)read;                                                                       \
    }
    READ_AS(WEFT_F32, float)
    READ_AS(WEFT_F64, double)
    READ_AS(WEFT_I32, int32_t)
    READ_AS(WEFT_U32, uint32_t)
    READ_AS(WEFT_I64, int64_t)
    READ_AS(WEFT_U64, uint64_t)
    READ_AS(WEFT_I16, int16_t)
    READ_AS(WEFT_U16, uint16_t)
    READ_AS(WEFT_I8, int8_t)
#undef READ_AS
    return (unsigned char)value[number.offset];
}

#endif

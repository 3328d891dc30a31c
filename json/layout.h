// What the reader and the writer need to know of a described type.
#ifndef WEFT_JSON_LAYOUT_H
#define WEFT_JSON_LAYOUT_H

#include <string.h>
#include <weft/buffer.h>
#include <weft/json.h>

#include "ecs/private_api.h"

/// Readers that keep numbers as doubles round integers past this, so those are written as strings.
#define MOST_EXACT ((uint64_t)1 << 53)

static inline bool is_signed(weft_type type) {
    return type >= WEFT_I8 && type <= WEFT_I64;
}

static inline bool is_real(weft_type type) {
    return type == WEFT_F32 || type == WEFT_F64;
}

static inline size_t count_fields(const weft_component_desc *type) {
    size_t count = 0;
    while (count < WEFT_MAX_FIELDS && type->fields[count].name) count++;
    return count;
}

static inline const weft_enumerator *enumerators_of(const weft_component_desc *type, size_t field) {
    return type->details ? type->details[field].enumerators : NULL;
}

static inline bool is_buffer(const weft_component_desc *type) {
    return type->element_size != 0;
}

/// Whether it has hooks of the user's.
static inline bool has_hooks(const weft_component_desc *type) {
    return !is_buffer(type) && (type->on_attach || type->on_detach || type->copy || type->save);
}

/// The bytes that its fields describe.
static inline size_t record_size(const weft_component_desc *type) {
    return is_buffer(type) ? type->element_size : type->size;
}

/// A buffer's elements, or else the value as the only one.
static inline const char *records_of(const weft_component_desc *type, const void *value,
                                     size_t *count) {
    *count = 1;
    return is_buffer(type) ? weft_elements_of(value, weft_shape_of(type), count) : value;
}

/// Where the low `size` bytes of a uint64_t lie.
static inline size_t low_bytes_at(size_t size) {
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0 : sizeof(uint64_t) - size;
}

/// An element's bits, of which the higher ones are zero. It need not be aligned.
static inline uint64_t load_bits(const void *element, size_t size) {
    uint64_t bits = 0;
    memcpy((char *)&bits + low_bytes_at(size), element, size);
    return bits;
}

static inline void store_bits(void *element, size_t size, uint64_t bits) {
    memcpy(element, (const char *)&bits + low_bytes_at(size), size);
}

/// The bits of a floating-point type that have names.
struct special_bits {
    uint64_t sign, infinity, nan;
};

static inline struct special_bits special_bits_of(weft_type type) {
    return type == WEFT_F32 ? (struct special_bits){0x80000000U, 0x7f800000U, 0x7fc00000U}
                            : (struct special_bits){0x8000000000000000U, 0x7ff0000000000000U,
                                                    0x7ff8000000000000U};
}

#endif

// The values of random programs: each is read as one number, and written from one.
#ifndef WEFT_STRESS_VALUES_H
#define WEFT_STRESS_VALUES_H

#include <string.h>

#include "test/stress/program.h"

/// Also every event and payload.
struct linked {
    weft_entity target;
    uint8_t small;
    uint32_t number;
};

#define LINKED_FIELDS                                                                              \
    {                                                                                              \
        WEFT_FIELD(struct linked, target, WEFT_ENTITY), WEFT_FIELD(struct linked, small, WEFT_U8), \
            WEFT_FIELD(struct linked, number, WEFT_U32)                                            \
    }

struct owning {
    uint64_t number;
    bool *is_copy; // On the heap from attach to detach, so the sanitizers see every slip.
};

/// A resource. Serial calls write the first cell, and each parallel range one of the others.
enum { CELLS = 6 };
struct cells {
    uint64_t at[CELLS];
};

static inline uint64_t peek_linked(const struct linked *value) {
    return value->target * 31 + ((uint64_t)value->small << 32 | value->number);
}

static inline uint64_t peek(const struct layout *layout, const void *value) {
    if (!value || !layout->size) return value != NULL;
    if (layout->value_kind == LINKED) return peek_linked(value);
    if (layout->value_kind == OWNING) return ((const struct owning *)value)->number;
    const unsigned char *const bytes = value;
    uint32_t head = 0;
    if (layout->size >= sizeof head) memcpy(&head, bytes, sizeof head);
    return (uint64_t)bytes[layout->size - 1] << 32 | head;
}

static inline void poke(const struct layout *layout, void *value, uint64_t number) {
    if (!value || !layout->size) return;
    if (layout->value_kind == LINKED) {
        ((struct linked *)value)->number = (uint32_t)number;
        ((struct linked *)value)->small = (uint8_t)(number >> 32);
    } else if (layout->value_kind == OWNING) {
        ((struct owning *)value)->number = number;
    } else {
        if (layout->size >= sizeof(uint32_t)) memcpy(value, &number, sizeof(uint32_t));
        ((unsigned char *)value)[layout->size - 1] = (unsigned char)(number >> 32);
    }
}

#endif

// What the details of a field may say, and the defaults that they give.
#ifndef WEFT_ECS_CORE_DETAILS_H
#define WEFT_ECS_CORE_DETAILS_H

#include <weft/world.h>

#include "ecs/core/number.h"

/// What is wrong with the detail of a field, or with that of a type if `field` is NULL; or NULL.
const char *weft__detail_fault(const weft_field *field, const weft_detail *detail);

static inline uint32_t former_count(const weft_detail *detail) {
    uint32_t count = 0;
    while (count < WEFT_MAX_FORMER_NAMES && detail->formerly[count]) count++;
    return count;
}

/// Whether a field's detail says something of its values, which files then repeat.
static inline bool describes_values(const weft_detail *detail) {
    return detail->default_value != 0 || detail->default_text || detail->enumerators ||
           detail->min < detail->max || detail->precision != 0;
}

static inline uint32_t enumerator_count(const weft_enumerator *list) {
    uint32_t count = 0;
    while (list && count <= WEFT_MAX_ENUMERATORS && list[count].name) count++;
    return count;
}

/// Either list may be NULL.
bool weft__same_enumerators(const weft_enumerator *a, const weft_enumerator *b);

/// The first enumerator with that name or value, or NULL. The list may be NULL.
const weft_enumerator *weft__enumerator_named(const weft_enumerator *list, const char *name);
const weft_enumerator *weft__enumerator_of(const weft_enumerator *list, struct number value);

#endif

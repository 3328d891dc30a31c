// A detail that registers can be obeyed: its default and its enumerators fit the field.
#include "ecs/core/details.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "ecs/private_api.h"

/// A float takes the nearest value, and the greatest 64-bit integers stand for themselves, although
/// a double rounds them up.
static bool write_default(double value, weft_type type, void *element) {
    struct number number = {NUMBER_REAL, 0, value};
    if (type == WEFT_F32 && fabs(value) <= FLT_MAX) number.real = (float)value;
    if (type == WEFT_I64 && value == 0x1p63) number = signed_number(INT64_MAX);
    if (type == WEFT_U64 && value == 0x1p64)
        number = (struct number){NUMBER_UNSIGNED, UINT64_MAX, 0};
    return weft__number_write(number, type, element);
}

const weft_enumerator *weft__enumerator_named(const weft_enumerator *list, const char *name) {
    while (list && list->name && strcmp(list->name, name) != 0) list++;
    return list && list->name ? list : NULL;
}

const weft_enumerator *weft__enumerator_of(const weft_enumerator *list, struct number value) {
    int64_t wanted = 0;
    if (!list || !weft__number_write(value, WEFT_I64, &wanted)) return NULL;
    while (list->name && list->value != wanted) list++;
    return list->name ? list : NULL;
}

bool weft__same_enumerators(const weft_enumerator *a, const weft_enumerator *b) {
    if (!a || !b) return a == b;
    for (; a->name && b->name; a++, b++) {
        if (a->value != b->value || strcmp(a->name, b->name) != 0) return false;
    }
    return !a->name && !b->name;
}

static const char *enum_fault(weft_type type, const weft_enumerator *list) {
    if (!is_integer_type(type)) return "has enumerators, but is not an integer";
    if (!list->name) return "has an empty list of enumerators";
    if (enumerator_count(list) > WEFT_MAX_ENUMERATORS)
        return "has more enumerators than WEFT_MAX_ENUMERATORS";
    for (const weft_enumerator *one = list; one->name; one++) {
        uint64_t element;
        if (!*one->name || strlen(one->name) > WEFT_MAX_NAME)
            return "has an enumerator whose name is empty, or longer than WEFT_MAX_NAME";
        if (weft__enumerator_named(list, one->name) != one) return "has an enumerator twice";
        if (!weft__number_write(signed_number(one->value), type, &element))
            return "has an enumerator that does not fit it";
    }
    return NULL;
}

static const char *default_fault(const weft_field *field, const weft_detail *detail) {
    uint64_t element;
    if (detail->default_text &&
        (field->type != WEFT_STRING || strlen(detail->default_text) >= field->size ||
         strlen(detail->default_text) > WEFT_MAX_NAME)) {
        return "has a default_text, but is not a string with room for it";
    }
    if (detail->default_value != 0 &&
        (!(is_numeric_type(field->type) || field->type == WEFT_BOOL) ||
         !write_default(detail->default_value, field->type, &element))) {
        return "has a default_value that does not fit it";
    }
    return NULL;
}

const char *weft__detail_fault(const weft_field *field, const weft_detail *detail) {
    const bool ranged = detail->min != 0 || detail->max != 0;
    for (size_t i = 0; i < sizeof detail->reserved / sizeof *detail->reserved; i++) {
        if (detail->reserved[i]) return "sets members of a newer Weft";
    }
    if (detail->members || detail->member_details || detail->struct_size)
        return "has members, but is not a WEFT_STRUCT";
    if (!field) {
        return ranged || detail->precision != 0 || detail->default_value != 0 ||
                       detail->default_text || detail->enumerators
                   ? "has a default, a range or enumerators, which only fields can"
                   : NULL;
    }
    if (detail->extends_bytes || detail->upgrade)
        return "has extends_bytes or upgrade, which belong to WEFT_TYPE_ITSELF";
    if ((ranged || detail->precision != 0) && !is_numeric_type(field->type))
        return "has a range or a precision, but is not a number";
    if (ranged && !(detail->min < detail->max && isfinite(detail->min) && isfinite(detail->max)))
        return "needs a finite range whose min is below its max";
    if (!(detail->precision >= 0 && isfinite(detail->precision)))
        return "needs a finite precision that is not negative";
    const char *const fault = default_fault(field, detail);
    return fault || !detail->enumerators ? fault : enum_fault(field->type, detail->enumerators);
}

void weft_write_defaults(const weft_component_desc *described, void *value) {
    if (!described || !value) return;
    memset(value, 0, described->element_size ? described->element_size : described->size);
    for (uint32_t i = 0; described->details && i < WEFT_MAX_FIELDS && described->fields[i].name;
         i++) {
        const weft_field *const field = &described->fields[i];
        const weft_detail *const detail = &described->details[i];
        char *const to = (char *)value + field->offset;
        if (detail->default_text)
            memcpy(to, detail->default_text, strlen(detail->default_text) + 1);
        for (uint32_t at = 0; detail->default_value != 0 && at < field->size;
             at += weft_type_size(field->type)) {
            write_default(detail->default_value, field->type, to + at);
        }
    }
}

int weft_field_index(const weft_component_desc *described, const char *name) {
    for (int i = 0; described && name && i < WEFT_MAX_FIELDS && described->fields[i].name; i++) {
        if (strcmp(described->fields[i].name, name) == 0) return i;
        for (uint32_t nth = 0; described->details && nth < former_count(&described->details[i]);
             nth++) {
            if (strcmp(described->details[i].formerly[nth], name) == 0) return i;
        }
    }
    return -1;
}

// Copying and comparing values by their types. Padding never makes two values differ.
#include "ecs/snapshot/value.h"

#include "ecs/core/buffer.h"
#include "ecs/core/check.h"
#include "ecs/core/fields.h"
#include "ecs/storage/hash.h"

weft_status weft__duplicate(const weft_world *world, const struct type *type, char *to,
                            const char *from, size_t count, size_t *held) {
    if (!is_held(type)) {
        is_blank(type) ? memset(to, 0, count * type->size) : memcpy(to, from, count * type->size);
        return WEFT_OK;
    }
    if (!type->desc.copy) {
        return weft__fail(world, WEFT_ERR_INVALID,
                          "%s has hooks but no copy, so a snapshot cannot hold it; give it one, or "
                          "declare it transient",
                          type->named.name);
    }
    if (type->element) memcpy(to, from, count * type->size);
    for (size_t at = 0; at < count * type->size; at += type->size, ++*held) {
        if (lies_in_row(type, from + at) || type->desc.copy(to + at, from + at, type->desc.user))
            continue;
        if (type->element) return weft__no_memory(world, "copy a buffer");
        return weft__fail(world, WEFT_ERR_FAILED, "the copy hook of %s failed; nothing was changed",
                          type->named.name);
    }
    return WEFT_OK;
}

bool weft__same_layout(const struct type *a, const struct type *b) {
    if (a->size != b->size || a->coverage != b->coverage || is_blank(a) != is_blank(b) ||
        is_held(a) != is_held(b) || !a->element != !b->element ||
        (a->element && shape_of(a).offset != shape_of(b).offset)) {
        return false;
    }
    a = fields_owner(a);
    b = fields_owner(b);
    if (a->size != b->size || a->field_count != b->field_count) return false;
    for (uint32_t i = 0; i < a->field_count; i++) {
        const weft_field left = a->desc.fields[i], right = b->desc.fields[i];
        if (left.type != right.type || left.offset != right.offset || left.size != right.size ||
            strcmp(left.name, right.name) != 0 ||
            !weft__same_enumerators(weft__field_detail(a, i)->enumerators,
                                    weft__field_detail(b, i)->enumerators)) {
            return false;
        }
    }
    return true;
}

static const weft_field *first_differing(const struct type *type, const char *a, const char *b) {
    for (uint32_t i = 0; i < type->field_count; i++) {
        const weft_field *const field = &type->desc.fields[i];
        if (memcmp(a + field->offset, b + field->offset, field->size) != 0) return field;
    }
    return NULL;
}

const weft_field *weft__differing_field(const struct type *type, const char *a, const char *b) {
    if (!type->element) return first_differing(type, a, b);
    const struct elements left = elements_of(type, a), right = elements_of(type, b);
    const size_t size = type->element->size;
    const weft_field *field = NULL;
    for (size_t i = 0; !field && i < min_size(left.count, right.count); i++)
        field = first_differing(type->element, left.at + i * size, right.at + i * size);
    return field;
}

static bool same_elements(const struct type *type, const void *a, const void *b) {
    const struct elements left = elements_of(type, a), right = elements_of(type, b);
    if (left.count != right.count || left.at == right.at) return left.count == right.count;
    return type->element->coverage == COVER_BYTES
               ? memcmp(left.at, right.at, (size_t)left.count * type->element->size) == 0
               : !weft__differing_field(type, a, b);
}

bool weft__same_value(const struct type *type, const void *a, const void *b, bool *failed) {
    switch (type->coverage) {
    case COVER_BYTES: return memcmp(a, b, type->size) == 0;
    case COVER_FIELDS: return !weft__differing_field(type, a, b);
    case COVER_SAVE: return weft__hash_value(type, a, failed) == weft__hash_value(type, b, failed);
    case COVER_ELEMENTS: return same_elements(type, a, b);
    default: return true;
    }
}

weft_status weft__save_failed(const weft_world *world, const char *call) {
    return weft__fail(world, WEFT_ERR_FAILED, "a value's save hook failed in %s", call);
}

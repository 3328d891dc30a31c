// Copying and comparing values by their types. Padding never makes two values differ.
#include "ecs/snapshot/value.h"

#include "ecs/core/check.h"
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
    for (size_t at = 0; at < count * type->size; at += type->size, ++*held) {
        if (type->desc.copy(to + at, from + at, type->desc.user)) continue;
        return weft__fail(world, WEFT_ERR_FAILED, "the copy hook of %s failed; nothing was changed",
                          type->named.name);
    }
    return WEFT_OK;
}

bool weft__same_layout(const struct type *a, const struct type *b) {
    if (a->size != b->size || a->field_count != b->field_count || a->coverage != b->coverage ||
        is_blank(a) != is_blank(b) || is_held(a) != is_held(b)) {
        return false;
    }
    for (uint32_t i = 0; i < a->field_count; i++) {
        const weft_field left = a->desc.fields[i], right = b->desc.fields[i];
        if (left.type != right.type || left.offset != right.offset || left.size != right.size ||
            strcmp(left.name, right.name) != 0) {
            return false;
        }
    }
    return true;
}

const weft_field *weft__differing_field(const struct type *type, const char *a, const char *b) {
    for (uint32_t i = 0; i < type->field_count; i++) {
        const weft_field *const field = &type->desc.fields[i];
        if (memcmp(a + field->offset, b + field->offset, field->size) != 0) return field;
    }
    return NULL;
}

bool weft__same_value(const struct type *type, const void *a, const void *b, bool *failed) {
    switch (type->coverage) {
    case COVER_BYTES: return memcmp(a, b, type->size) == 0;
    case COVER_FIELDS: return !weft__differing_field(type, a, b);
    case COVER_SAVE: return weft__hash_value(type, a, failed) == weft__hash_value(type, b, failed);
    default: return true;
    }
}

weft_status weft__save_failed(const weft_world *world, const char *call) {
    return weft__fail(world, WEFT_ERR_FAILED, "a value's save hook failed in %s", call);
}

// From written types and values to the world's. Written bytes land only in declared fields, or in
// types that are plain bytes throughout, so no input can forge a pointer.
#include "ecs/format/convert.h"

#include "ecs/snapshot/value.h"

/// Tells of written data that the world has no place for.
static void lose(struct decoder *decoder, const struct definition *definition, weft_status status,
                 const char *field, const char *reason) {
    weft__fail(decoder->world, status, "%s has %s%s%s, which %s in this world%s", decoder->subject,
               definition->name, field ? "." : "", field ? field : "", reason,
               decoder->strict ? "; register it as it was written" : "; that data is dropped");
    if (decoder->strict) decoder->status = status;
}

static const weft_field *field_named(const struct type *type, const char *name) {
    for (uint32_t i = 0; !is_blank(type) && i < type->field_count; i++) {
        if (strcmp(type->desc.fields[i].name, name) == 0) return &type->desc.fields[i];
    }
    return NULL;
}

static void get_field(struct decoder *decoder, struct definition *definition) {
    const char *const name = weft__get_name(decoder);
    const weft_type type = (weft_type)weft__get_number(decoder, WEFT_ENTITY);
    const uint32_t element = weft__element_size(type), from = (uint32_t)definition->least_size;
    const uint64_t size = element * weft__get_number(decoder, WEFT_MAX_RESOURCE_SIZE);
    if (!require(decoder, size && from + size <= WEFT_MAX_RESOURCE_SIZE, "a field has a bad size"))
        return;
    definition->least_size += size;
    const weft_field *const ours = field_named(definition->type, name);
    if (!ours) {
        lose(decoder, definition, WEFT_ERR_UNKNOWN, name, "is not declared");
    } else if (ours->type != type) {
        lose(decoder, definition, WEFT_ERR_SIZE, name, "has another type");
    } else {
        if (ours->size < size) lose(decoder, definition, WEFT_ERR_SIZE, name, "is shorter");
        const struct step step = {from, ours->offset, (uint32_t)min_size(ours->size, size),
                                  element};
        require_memory(decoder, VEC_PUSH(&decoder->world->memory, definition->steps, step));
    }
}

static bool is_direct(const struct definition *definition) {
    const uint32_t size = definition->type->size;
    uint32_t end = 0;
    for (uint32_t i = 0; i < definition->steps.count; i++) {
        const struct step step = definition->steps.at[i];
        if (step.from == end && step.to == end) end += step.size;
    }
    return WIRE_IS_NATIVE && end == size && definition->least_size == size;
}

static bool can_convert(const struct definition *definition) {
    const struct type *const type = definition->type;
    if (is_blank(type)) return true;
    switch (definition->form) {
    case FORM_RAW: return !type->owns && type->coverage == COVER_BYTES && definition->direct;
    case FORM_FIELDS: return !type->owns && type->field_count;
    case FORM_SAVED: return type->desc.load;
    default: return true;
    }
}

static void get_layout(struct decoder *decoder, struct definition *definition) {
    const struct type *const type = definition->type;
    const enum form form = definition->form = (enum form)weft__get_number(decoder, FORM_SAVED);
    if (form == FORM_SAVED) definition->least_size = 1;
    if (form == FORM_RAW) {
        definition->least_size = weft__get_number(decoder, WEFT_MAX_RESOURCE_SIZE);
        definition->direct = !is_blank(type) && definition->least_size == type->size;
    }
    if (decoder->status) return;
    if (!can_convert(definition)) {
        decoder->status = weft__fail(decoder->world, WEFT_ERR_SIZE,
                                     "%s has %s with another size or other hooks than this "
                                     "world's; only declared fields can change between them",
                                     decoder->subject, definition->name);
    } else if (form == FORM_FIELDS) {
        for (uint32_t left = get_count(decoder, WEFT_MAX_FIELDS, 3); left; left--) {
            get_field(decoder, definition);
        }
        definition->direct = is_direct(definition);
    } else if (form != FORM_NONE && is_blank(type)) {
        lose(decoder, definition, WEFT_ERR_UNKNOWN, NULL, "keeps no value");
    }
}

static const struct definition *get_definition(struct decoder *decoder, enum kind kind) {
    const weft_allocator *const memory = &decoder->world->memory;
    const char *const name = weft__get_name(decoder);
    if (!require(decoder, name && *name, "a name is empty")) return NULL;
    struct definition *const definition =
        VEC_ROOM(memory, decoder->definitions) ? NEW(memory, struct definition, 1) : NULL;
    if (!require_memory(decoder, definition)) return NULL;
    definition->number = decoder->definitions.count;
    decoder->definitions.at[decoder->definitions.count++] = definition;
    definition->name = name;
    definition->kind = kind;
    if (kind == KIND_TAG) return definition;
    definition->type = type_named(decoder->world, kind, name);
    if (definition->type) {
        get_layout(decoder, definition);
    } else {
        decoder->status = weft__fail(decoder->world, WEFT_ERR_UNKNOWN,
                                     "%s has the %s \"%s\", which this world lacks; register it, "
                                     "with size 0 to drop its values",
                                     decoder->subject, kind_name(kind), name);
    }
    return decoder->status ? NULL : definition;
}

const struct definition *weft__get_reference(struct decoder *decoder, enum kind kind) {
    const uint64_t number = weft__get_number(decoder, decoder->definitions.count);
    if (!number) return get_definition(decoder, kind);
    const struct definition *const definition = decoder->definitions.at[number - 1];
    return require(decoder, definition->kind == kind, "a reference is to another kind of thing")
               ? definition
               : NULL;
}

static void get_saved(struct decoder *decoder, const struct type *type, char *to, size_t *held) {
    const size_t size = get_count(decoder, UINT32_MAX, 1);
    const void *const bytes = weft__get_bytes(decoder, size);
    if (!bytes || is_blank(type)) return;
    if (type->desc.load(to, bytes, size, type->desc.user)) {
        ++*held;
        return;
    }
    decoder->status =
        weft__fail(decoder->world, WEFT_ERR_FAILED, "the load hook of %s refused a value in %s",
                   type->named.name, decoder->subject);
}

void weft__get_values(struct decoder *decoder, const struct definition *definition, char *to,
                      size_t count, size_t *held) {
    const struct type *const type = definition->type;
    if (!require_room(decoder, count, definition->least_size)) return;
    const char *from = definition->form == FORM_SAVED
                           ? NULL
                           : weft__get_bytes(decoder, count * definition->least_size);
    if (from && definition->direct) {
        copy_value(to, from, count * type->size);
        return;
    }
    memset(to, 0, count * type->size);
    for (; count && !decoder->status; count--, to += type->size) {
        if (!from) {
            get_saved(decoder, type, to, held);
            continue;
        }
        for (uint32_t i = 0; i < definition->steps.count; i++) {
            const struct step step = definition->steps.at[i];
            copy_ordered(to + step.to, from + step.from, step.size, step.element);
        }
        from += definition->least_size;
        // It had no value when it was written, so it starts as weft_add() would leave it.
        if (is_held(type)) {
            attach(type, to, 0);
            ++*held;
        }
    }
}

uint32_t weft__name_tag(struct decoder *decoder, weft_world *world, const char *name) {
    if (decoder->status) return 0;
    const weft_tag tag = weft_tag_named(world, name);
    if (!tag.id) decoder->status = tag_failure(world);
    return handle_index(tag.id);
}

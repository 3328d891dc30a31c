// References, and the values that follow them. A type is matched once, where it is defined.
#include "ecs/format/convert.h"

#include "ecs/core/buffer.h"
#include "ecs/format/changes.h"
#include "ecs/format/element.h"
#include "ecs/private_api.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/builtin.h"

static const struct named *adopt(struct decoder *decoder, const struct definition *definition) {
    weft_world *const world = (weft_world *)decoder->world;
    const weft_component_desc desc = weft__layout_desc(&definition->layout, definition->name);
    struct type *type;
    decoder->status = weft__type_make(world, definition->kind, &desc, &type);
    if (decoder->status) return NULL;
    weft__register(world, definition->kind, &type->named);
    return &type->named;
}

static void match_type(struct decoder *decoder, struct definition *definition,
                       const struct named *item) {
    if (!item && decoder->adopts) item = adopt(decoder, definition);
    if (decoder->status) return;
    definition->type = (const struct type *)item;
    if (!item) {
        decoder->status =
            weft__fail(decoder->world, WEFT_ERR_UNKNOWN,
                       "%s has the %s \"%s\", which this world lacks; register it, "
                       "give that as a former name, or use weft_declare_dropped()",
                       decoder->subject, kind_name(definition->kind), definition->name);
    } else if (!weft__plan_conversion(decoder, definition) && !decoder->status) {
        decoder->status = weft__fail(decoder->world, WEFT_ERR_SIZE,
                                     "%s has %s with another size or other hooks than this "
                                     "world's; only declared fields can change between them, "
                                     "unless the type has extends_bytes or an upgrade",
                                     decoder->subject, definition->name);
    }
}

static const struct definition *get_definition(struct decoder *decoder, enum kind kind) {
    const char *const name = weft__get_name(decoder);
    if (!require(decoder, name && *name, "a name is empty") ||
        !require_memory(decoder, VEC_ROOM(&decoder->world->memory, decoder->definitions))) {
        return NULL;
    }
    struct definition *const definition = weft__decoder_take(decoder, sizeof *definition);
    if (!definition) return NULL;
    definition->number = decoder->definitions.count;
    decoder->definitions.at[decoder->definitions.count++] = definition;
    definition->name = name;
    definition->kind = kind;
    if (kind != KIND_TAG) weft__define_layout(decoder, definition);
    if (!decoder->status)
        decoder->status = weft__register_builtin((weft_world *)decoder->world, kind, name);
    if (decoder->status) return NULL;
    const struct named *const item = item_known_as(decoder->world, kind, name);
    if (item && strcmp(item->name, name) != 0) {
        weft__note_change(
            decoder,
            (weft_load_change){.kind = WEFT_LOAD_RENAMED, .name = item->name, .former = name});
    }
    definition->dropped = !item && weft__is_dropped(decoder->world, name);
    if (definition->dropped) {
        weft__note_change(decoder, (weft_load_change){.kind = WEFT_LOAD_DROPPED, .name = name});
    } else if (kind != KIND_TAG) {
        match_type(decoder, definition, item);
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

/// The written bytes of one value, less the count before them.
struct written {
    const char *bytes;
    size_t size;
};

static struct written get_written(struct decoder *decoder, const struct layout *layout) {
    size_t size = layout->size;
    if (layout->buffer) size *= get_count(decoder, WEFT_MAX_BUFFER_SIZE, size);
    if (layout->form == FORM_SAVED) size = get_count(decoder, UINT32_MAX, 1);
    return (struct written){weft__get_bytes(decoder, size), size};
}

void weft__skip_values(struct decoder *decoder, const struct definition *definition, size_t count) {
    const struct layout *const layout = &definition->layout;
    if (!require_room(decoder, count, definition->least_size)) return;
    if (!layout->buffer && layout->form != FORM_SAVED) {
        weft__get_bytes(decoder, count * layout->size);
        return;
    }
    for (; count && !decoder->status; count--) (void)get_written(decoder, layout);
}

/// A value that was not saved as a buffer becomes its one element. With `extends_bytes`, what a
/// hook saved is its elements.
static void fill_buffer(struct decoder *decoder, struct definition *definition, char *to,
                        struct written from, weft_entity owner) {
    const struct type *const type = definition->type;
    const struct layout *const layout = &definition->layout;
    const bool cut = layout->form == FORM_SAVED && !definition->upgrades;
    const size_t size = layout->buffer ? layout->size : cut ? type->element->size : from.size;
    const size_t count = layout->buffer || cut ? from.size / size : layout->form != FORM_NONE;
    weft_status status = count * size == from.size ? WEFT_OK : WEFT_ERR_SIZE;
    if (!status) {
        status = weft__buffer_splice(type->memory, to, shape_of(type), 0, 0,
                                     definition->direct ? from.bytes : NULL, count);
    }
    if (!require_memory(decoder, status != WEFT_ERR_NO_MEMORY)) return;
    if (status) {
        decoder->status =
            weft__fail(decoder->world, status, "%s has a value of %s that %s", decoder->subject,
                       definition->name,
                       status == WEFT_ERR_LIMIT ? "would pass WEFT_MAX_BUFFER_SIZE"
                                                : "is not a whole number of elements");
    }
    char *const elements = elements_of(type, to).at;
    for (size_t i = 0; !definition->direct && !decoder->status && i < count; i++) {
        weft__convert_element(decoder, definition, elements + i * type->element->size,
                              from.bytes + i * size, size, owner);
    }
}

/// `to` is zeroed. Returns whether it then holds an attached value.
static bool fill_held(struct decoder *decoder, struct definition *definition, char *to,
                      struct written from, weft_entity owner) {
    const struct type *const type = definition->type;
    if (type->element) {
        fill_buffer(decoder, definition, to, from, owner);
        return true;
    }
    if (definition->layout.form != FORM_SAVED || !type->desc.load) {
        weft__convert_element(decoder, definition, to, from.bytes, from.size, owner);
        if (!decoder->status) attach(type, to, 0);
    } else if (!type->desc.load(to, from.bytes, from.size, type->desc.user)) {
        decoder->status =
            weft__fail(decoder->world, WEFT_ERR_FAILED, "the load hook of %s refused a value in %s",
                       type->named.name, decoder->subject);
    }
    return !decoder->status;
}

static void get_each(struct decoder *decoder, struct definition *definition, char *to, size_t count,
                     struct owners owners, size_t *held) {
    const struct type *const type = definition->type;
    for (size_t i = 0; i < count; i++, to += type->size) {
        const struct written from = get_written(decoder, &definition->layout);
        const weft_entity owner = owners.at ? owners.at[i * owners.stride] : 0;
        if (decoder->status) return;
        if (is_held(type)) {
            *held += fill_held(decoder, definition, memset(to, 0, type->size), from, owner);
        } else {
            weft__convert_element(decoder, definition, to, from.bytes, from.size, owner);
        }
    }
}

void weft__get_values(struct decoder *decoder, const struct definition *definition, char *to,
                      size_t count, size_t *held) {
    // Callers only read a definition, but it is the decoder's, which keeps counts in it.
    struct definition *const own = (struct definition *)definition;
    const struct type *const type = definition->type;
    const struct owners owners = decoder->owners;
    const size_t left = bytes_left(decoder);
    decoder->owners = (struct owners){0};
    if (!require_room(decoder, count, definition->least_size)) return;
    if (is_blank(type)) {
        memset(to, 0, count * type->size);
        weft__skip_values(decoder, definition, count);
    } else if (definition->direct && !type->element) {
        copy_value(to, weft__get_bytes(decoder, count * type->size), count * type->size);
    } else {
        get_each(decoder, own, to, count, owners, held);
    }
    own->value_count += count;
    own->value_bytes += left - bytes_left(decoder);
}

void weft__new_value(const struct type *type, char *to, size_t *held) {
    memset(to, 0, type->size);
    if (!is_blank(type) && !type->element) weft_write_defaults(&type->desc, to);
    if (!is_held(type)) return;
    attach(type, to, 0);
    ++*held;
}

void weft__decoder_finish(struct decoder *decoder) {
    require(decoder, decoder->next == decoder->end, "it goes on after its end");
    for (uint32_t i = 0; !decoder->status && i < decoder->definitions.count; i++) {
        struct definition *const definition = decoder->definitions.at[i];
        if (definition->value_count) weft__note_unclaimed(decoder, definition);
    }
    weft__note_unfit_total(decoder);
}

uint32_t weft__name_tag(struct decoder *decoder, weft_world *world, const char *name) {
    if (decoder->status) return 0;
    const weft_tag tag = weft_tag_named(world, name);
    if (!tag.id) decoder->status = tag_failure(world);
    return handle_index(tag.id);
}

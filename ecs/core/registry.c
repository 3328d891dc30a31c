// Registered things by name and by handle, whatever their kind. Nothing is ever unregistered.
#include "ecs/core/registry.h"

#include <stdlib.h>

#include "ecs/core/buffer.h"
#include "ecs/core/check.h"

static weft_status check_layout(const weft_world *world, enum kind kind,
                                const weft_component_desc *desc) {
    const size_t limit = weft__kinds[kind]->max_value_size;
    const size_t alignment = desc->alignment;
    if (desc->size > limit || alignment > WEFT_MAX_ALIGNMENT) {
        return weft__fail(world, WEFT_ERR_LIMIT,
                          "%s has size %zu and alignment %zu; the limits are %zu and %d",
                          desc->name, desc->size, alignment, limit, WEFT_MAX_ALIGNMENT);
    }
    if (alignment && (alignment & (alignment - 1) || desc->size % alignment)) {
        return weft__fail(world, WEFT_ERR_INVALID,
                          "%s has alignment %zu; use a power of two that divides its size, %zu",
                          desc->name, alignment, desc->size);
    }
    if (desc->resident && (kind != KIND_COMPONENT || desc->on_attach || desc->on_detach ||
                           desc->copy || desc->save || desc->element_size)) {
        return weft__fail(
            world, WEFT_ERR_INVALID,
            "%s cannot be .resident; only a component that has no hooks and is not a buffer can",
            desc->name);
    }
    if (!desc->save != !desc->load) {
        return weft__fail(world, WEFT_ERR_INVALID, "%s needs both save and load, or neither",
                          desc->name);
    }
    return WEFT_OK;
}

static struct named *named_create(weft_world *world, enum kind kind, const char *name) {
    struct registry *const registry = &world->registries[kind];
    const uint32_t limit = weft__kinds[kind]->max_items;
    if (registry->items.count == limit) {
        weft__fail(world, WEFT_ERR_LIMIT, "%s \"%s\" is past the limit of %u in a world",
                   kind_name(kind), name, limit);
        return NULL;
    }
    struct named *item = NULL;
    if (VEC_ROOM(&world->memory, registry->items) &&
        weft__table_reserve(&world->memory, &registry->names)) {
        item = weft__allocate_zeroed(&world->memory, weft__kinds[kind]->item_size,
                                     _Alignof(max_align_t));
    }
    if (item) item->name = weft__copy_string(&world->memory, name);
    if (!item || !item->name) {
        weft__release(&world->memory, item, weft__kinds[kind]->item_size);
        weft__no_memory(world, "register a name");
        return NULL;
    }
    item->hash = weft__hash_name(name);
    item->index = registry->items.count;
    return item;
}

static void named_destroy(weft_world *world, enum kind kind, struct named *item) {
    weft__release_string(&world->memory, item->name);
    weft__release(&world->memory, item, weft__kinds[kind]->item_size);
}

void weft__type_destroy(weft_world *world, enum kind kind, struct type *type) {
    weft__fields_free(&world->memory, type);
    weft__former_names_trim(world, kind, &type->named);
    named_destroy(world, kind, &type->named);
}

weft_status weft__type_make(weft_world *world, enum kind kind, const weft_component_desc *desc,
                            struct type **made) {
    const char *const what = kind_name(kind);
    *made = NULL;
    weft_status status = weft__check_name(world, desc->name, what);
    if (!status) status = check_layout(world, kind, desc);
    if (status) return status;
    if (item_known_as(world, kind, desc->name)) {
        return weft__fail(
            world, WEFT_ERR_DUPLICATE,
            "the world already has a %s named \"%s\"; rename one, or use weft_%s_find()", what,
            desc->name, what);
    }
    struct type *const type = (struct type *)named_create(world, kind, desc->name);
    if (!type) {
        return count_of_kind(world, kind) == weft__kinds[kind]->max_items ? WEFT_ERR_LIMIT
                                                                          : WEFT_ERR_NO_MEMORY;
    }
    status = weft__type_fill(world, type, desc);
    for (uint32_t i = 0; !status && i < former_count(type_detail(type)); i++) {
        status = weft__former_name_add(world, kind, &type->named, type_detail(type)->formerly[i]);
    }
    if (status) {
        weft__type_destroy(world, kind, type);
    } else {
        *made = type;
    }
    return status;
}

struct type *weft__type_create(weft_world *world, enum kind kind, const weft_component_desc *desc) {
    struct type *type;
    (void)weft__type_make(world, kind, desc, &type);
    return type;
}

uint64_t weft__register(weft_world *world, enum kind kind, struct named *item) {
    WEFT_ASSERT(item->index == count_of_kind(world, kind));
    struct registry *const registry = &world->registries[kind];
    registry->items.at[registry->items.count++] = item;
    registry->detailed |= weft__kinds[kind]->typed && ((struct type *)item)->detailed;
    weft__table_insert(&registry->names, item->hash, item);
    return registry->base + item->index;
}

uint64_t weft__find(const weft_world *world, enum kind kind, const char *name, const char *call) {
    if (check_entry(world, call) || !name) return 0;
    const struct named *const item = item_known_as(world, kind, name);
    return item ? world->registries[kind].base + item->index : 0;
}

uint64_t weft__handle_at(const weft_world *world, enum kind kind, size_t index, const char *call) {
    if (check_entry(world, call) || index >= world->registries[kind].items.count) return 0;
    return world->registries[kind].base + index;
}

const weft_component_desc *weft__describe(const weft_world *world, enum kind kind, uint64_t id,
                                          const char *call) {
    if (world && is_handle(world, kind, id))
        return &((struct type *)named_at(world, kind, handle_index(id)))->desc;
    weft__bad_handle(world, kind, id, call);
    return NULL;
}

weft_component_desc weft__plain_desc(const char *name, size_t size, size_t alignment,
                                     const weft_field fields[WEFT_MAX_FIELDS]) {
    weft_component_desc desc = {.name = name, .size = size, .alignment = alignment};
    memcpy(desc.fields, fields, sizeof desc.fields);
    return desc;
}

/// Maps the ids in a plain value, or in the element that lies `start` bytes into a buffer.
static bool map_fields(const struct type *type, void *value, size_t start, map_fn *map,
                       const void *arg) {
    const struct type *const plain = fields_owner(type);
    char *bytes = type->element ? elements_of(type, value).at : value;
    for (uint32_t i = 0; i < plain->field_count; i++) {
        const weft_field *const field = &plain->desc.fields[i];
        if (field->type != WEFT_ENTITY) continue;
        for (size_t at = start + field->offset; at < start + field->offset + field->size; at += 8) {
            weft_entity entity;
            memcpy(&entity, bytes + at, sizeof entity);
            const weft_entity mapped = map(entity, arg);
            if (mapped == entity) continue;
            if (type->element) {
                if (weft__buffer_reserve(type->memory, value, shape_of(type), 0)) return false;
                bytes = elements_of(type, value).at;
            }
            memcpy(bytes + at, &mapped, sizeof mapped);
        }
    }
    return true;
}

bool weft__map_entities(const struct type *type, void *value, map_fn *map, const void *arg) {
    if (!type->element) return map_fields(type, value, 0, map, arg);
    const size_t count = type->has_entities ? elements_of(type, value).count : 0;
    for (size_t i = 0; i < count; i++) {
        if (!map_fields(type, value, i * type->element->size, map, arg)) return false;
    }
    return true;
}

void weft__registries_destroy(weft_world *world) {
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        struct registry *const registry = &world->registries[kind];
        weft__former_names_free(world, kind);
        for (uint32_t i = 0; i < registry->items.count; i++) {
            struct named *const item = registry->items.at[i];
            if (weft__kinds[kind]->free) weft__kinds[kind]->free(world, item);
            if (weft__kinds[kind]->typed) {
                weft__type_destroy(world, kind, (struct type *)item);
            } else {
                named_destroy(world, kind, item);
            }
        }
        VEC_FREE(&world->memory, registry->items);
        weft__table_free(&world->memory, &registry->names);
    }
}

struct type *weft__type_from(weft_world *world, enum kind kind, const weft_component_desc *given,
                             size_t desc_size, const char *call) {
    weft_component_desc desc;
    if (weft__check_settled(world, call) ||
        weft__read_desc(world, &desc, sizeof desc, given, desc_size, call)) {
        return NULL;
    }
    return weft__type_create(world, kind, &desc);
}

weft_tag weft_tag_named(weft_world *world, const char *name) {
    if (check_entry(world, __func__) || weft__check_name(world, name, "tag")) return (weft_tag){0};
    const uint64_t id = weft__find(world, KIND_TAG, name, __func__);
    if (id) return (weft_tag){id};
    struct named *const tag = named_create(world, KIND_TAG, name);
    return (weft_tag){tag ? weft__register(world, KIND_TAG, tag) : 0};
}

weft_tag weft_tag_at(const weft_world *world, size_t index) {
    return (weft_tag){weft__handle_at(world, KIND_TAG, index, __func__)};
}

const char *weft_tag_name(const weft_world *world, weft_tag tag) {
    if (check_handle(world, KIND_TAG, tag.id, __func__)) return NULL;
    return named_at(world, KIND_TAG, handle_index(tag.id))->name;
}

static int by_item_name(const void *a, const void *b) {
    return strcmp((*(const struct named *const *)a)->name, (*(const struct named *const *)b)->name);
}

const struct named **weft__sorted_names(const weft_world *world, enum kind kind) {
    const uint32_t count = count_of_kind(world, kind);
    const struct named **const items = NEW(&world->memory, const struct named *, count);
    if (!items) return NULL;
    for (uint32_t i = 0; i < count; i++) items[i] = named_at(world, kind, i);
    qsort((void *)items, count, sizeof *items, by_item_name);
    return items;
}

// Resources: one value for each, which never moves.
#include "ecs/kinds/resource.h"

#include "ecs/core/dummy.h"
#include "ecs/snapshot/restore_values.h"
#include "ecs/snapshot/take.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/hash.h"

weft_resource weft_resource_register_sized(weft_world *world, const weft_resource_desc *desc,
                                           size_t desc_size) {
    struct type *const type =
        weft__type_from(world, KIND_RESOURCE, desc, desc_size, "weft_resource_register");
    if (!type) return (weft_resource){0};
    struct resource *const resource = (struct resource *)type;
    if (weft__dummy_reserve(world, type->size))
        resource->value = weft__allocate_zeroed(&world->memory, type->size,
                                                max_size(type->alignment, CACHE_LINE));
    if (!resource->value) {
        weft__type_destroy(world, KIND_RESOURCE, type);
        weft__no_memory(world, "register a resource");
        return (weft_resource){0};
    }
    attach(type, resource->value, 0);
    return (weft_resource){weft__register(world, KIND_RESOURCE, &type->named)};
}

weft_resource weft_resource_register_plain(weft_world *world, const char *name, size_t size,
                                           size_t alignment) {
    return weft_resource_register(
        world, &(weft_resource_desc){.name = name, .size = size, .alignment = alignment});
}

weft_resource weft_resource_find(const weft_world *world, const char *name) {
    return (weft_resource){weft__find(world, KIND_RESOURCE, name, __func__)};
}

weft_resource weft_resource_at(const weft_world *world, size_t index) {
    return (weft_resource){weft__handle_at(world, KIND_RESOURCE, index, __func__)};
}

const weft_resource_desc *weft_resource_describe(const weft_world *world, weft_resource resource) {
    return weft__describe(world, KIND_RESOURCE, resource.id, __func__);
}

void *weft_edit_resource(weft_world *world, weft_resource resource, size_t size) {
    if (check_handle(world, KIND_RESOURCE, resource.id, __func__)) return NULL;
    const struct resource *const found = resource_of(world, resource);
    if (size == found->type.size) return found->value;
    weft__bad_size(world, &found->type, size, __func__);
    return NULL;
}

static bool hash(struct hasher *hasher, const struct named *item) {
    const struct resource *const resource = (const struct resource *)item;
    weft__hash_values(hasher, &resource->type, resource->value, 1);
    return resource->type.coverage != COVER_NOTHING;
}

/// A resource can be written at any time, so only a comparison tells that it has not been.
static weft_status take(const struct taking *taking, struct named *item) {
    const struct resource *const resource = (struct resource *)item;
    const uint32_t index = item->index;
    const struct type *const type = &resource->type;
    struct snapshot_array *array = array_at(taking->base, KIND_RESOURCE, index);
    if (array && !is_held(type) &&
        (is_blank(type) || memcmp(array->values, resource->value, type->size) == 0)) {
        ref_add(&array->shared.references);
        taking->snapshot->arrays[KIND_RESOURCE].at[index] = array;
        return WEFT_OK;
    }
    if (!(array = add_array(taking, KIND_RESOURCE, type, 1))) return take_no_memory(taking);
    return weft__duplicate(taking->world, type, array->values, resource->value, 1, &array->held);
}

static const char *resource_value(const struct restoring *restoring, const struct type *ours) {
    const weft_snapshot *const snapshot = restoring->snapshot;
    const struct type *const theirs =
        type_named(snapshot->schema_world, KIND_RESOURCE, ours->named.name);
    if (!theirs || is_blank(theirs)) return NULL;
    const struct snapshot_array *const array =
        array_at(snapshot, KIND_RESOURCE, theirs->named.index);
    return array ? array->values : NULL;
}

static weft_status prepare_restore(struct restoring *restoring, struct named *item) {
    const struct type *const type = (struct type *)item;
    const char *const value = resource_value(restoring, type);
    return value ? weft__prepare_values(restoring, type, value, 1) : WEFT_OK;
}

static void restore(struct restoring *restoring, struct named *item) {
    const struct resource *const resource = (struct resource *)item;
    const struct type *const type = &resource->type;
    if (!type->size) return;
    detach(type, resource->value, 0);
    weft__install_values(restoring, type, resource->value, resource_value(restoring, type), NULL,
                         1);
}

static void free_resource(weft_world *world, struct named *item) {
    const struct resource *const resource = (struct resource *)item;
    if (resource->value) detach(&resource->type, resource->value, 0);
    weft__release(&world->memory, resource->value, resource->type.size);
}

const struct kind_info weft__resource_kind = {
    .name = "resource",
    .item_size = sizeof(struct resource),
    .max_items = WEFT_MAX_COMPONENTS,
    .typed = true,
    .max_value_size = WEFT_MAX_RESOURCE_SIZE,
    .terms =
        {
            {WEFT_TERM_READS_RESOURCE, .rights = MAY_TEST | MAY_READ},
            {WEFT_TERM_WRITES_RESOURCE, .rights = MAY_TEST | MAY_READ | MAY_WRITE},
        },
    .read_term = "reads_resource",
    .write_term = "writes_resource",
    .write_verb = "writes",
    .one_entry = true,
    .difference = WEFT_DIFFERS_RESOURCE,
    .hash = hash,
    .take = take,
    .prepare_restore = prepare_restore,
    .restore = restore,
    .free = free_resource,
};

// Components as registered things. Their values lie in the rows, so the state here is only their
// removal logs.
#include "ecs/kinds/component.h"

#include "ecs/core/dummy.h"
#include "ecs/kinds/stream_state.h"
#include "ecs/snapshot/restore_values.h"
#include "ecs/snapshot/take.h"
#include "ecs/storage/builtin.h"
#include "ecs/storage/stream.h"

static bool fit_value_buffer(weft_world *world, const struct type *type) {
    if (type->size <= world->change.value_buffer_size &&
        type->alignment <= world->change.value_buffer_alignment)
        return true;
    const size_t size = max_size(world->change.value_buffer_size, type->size);
    const size_t alignment = max_size(world->change.value_buffer_alignment, type->alignment);
    char *const value_buffer = weft__allocate_zeroed(&world->memory, size, alignment);
    if (!value_buffer) return false;
    weft__release(&world->memory, world->change.value_buffer, world->change.value_buffer_size);
    world->change.value_buffer = value_buffer;
    world->change.value_buffer_size = size;
    world->change.value_buffer_alignment = alignment;
    return true;
}

weft_component weft_component_register_sized(weft_world *world, const weft_component_desc *desc,
                                             size_t desc_size) {
    struct type *const type =
        weft__type_from(world, KIND_COMPONENT, desc, desc_size, "weft_component_register");
    if (!type) return (weft_component){0};
    // A tool may register all that a file names.
    if (!type->size && weft__is_builtin(KIND_COMPONENT, type->named.name)) {
        world->hierarchy.prefab = (struct component *)type;
        return (weft_component){weft__register(world, KIND_COMPONENT, &type->named)};
    }
    if (fit_value_buffer(world, type) &&
        weft__dummy_reserve(
            world, max_size(type->size,
                            min_size(world->chunk_size, (size_t)type->size * WEFT_MAX_CHUNK_ROWS))))
        return (weft_component){weft__register(world, KIND_COMPONENT, &type->named)};
    weft__type_destroy(world, KIND_COMPONENT, type);
    weft__no_memory(world, "register a component");
    return (weft_component){0};
}

weft_component weft_component_register_plain(weft_world *world, const char *name, size_t size,
                                             size_t alignment) {
    return weft_component_register(
        world, &(weft_component_desc){.name = name, .size = size, .alignment = alignment});
}

weft_component weft_component_find(const weft_world *world, const char *name) {
    return (weft_component){weft__find(world, KIND_COMPONENT, name, __func__)};
}

weft_component weft_component_at(const weft_world *world, size_t index) {
    return (weft_component){weft__handle_at(world, KIND_COMPONENT, index, __func__)};
}

const weft_component_desc *weft_component_describe(const weft_world *world,
                                                   weft_component component) {
    return weft__describe(world, KIND_COMPONENT, component.id, __func__);
}

static bool hash(struct hasher *hasher, const struct named *item) {
    return weft__stream_hash(hasher, ((const struct component *)item)->removals);
}

static weft_status take(const struct taking *taking, struct named *item) {
    return weft__stream_take(taking, ((struct component *)item)->removals);
}

static weft_status prepare_restore(struct restoring *restoring, struct named *item) {
    return weft__stream_prepare_restore(restoring, ((struct component *)item)->removals);
}

static void restore(struct restoring *restoring, struct named *item) {
    weft__stream_restore(restoring, ((struct component *)item)->removals);
}

static void compact(weft_world *world, struct named *item) {
    struct stream *const log = ((struct component *)item)->removals;
    if (log) weft__stream_trim(world, log);
}

static void free_component(weft_world *world, struct named *item) {
    struct component *const component = (struct component *)item;
    VEC_FREE(&world->memory, component->archetypes);
    LIST_FREE(&world->memory, component->queries);
}

const struct kind_info weft__component_kind = {
    .name = "component",
    .item_size = sizeof(struct component),
    .max_items = WEFT_MAX_COMPONENTS,
    .typed = true,
    .max_value_size = WEFT_MAX_VALUE_SIZE,
    .terms =
        {
            {WEFT_TERM_READS, .rights = MAY_TEST | MAY_READ},
            {WEFT_TERM_WRITES, .rights = MAY_TEST | MAY_READ | MAY_WRITE},
            {WEFT_TERM_TOGGLES, .rights = MAY_TEST | MAY_READ | MAY_TOGGLE},
            {WEFT_TERM_READS_STAMP, .rights = MAY_STAMP},
            {WEFT_TERM_CONSUMES_REMOVED, .cursor = true, .wakes = true},
            {WEFT_TERM_ADDS, .structural = true},
            {WEFT_TERM_REMOVES, .structural = true},
        },
    .read_term = "reads",
    .write_term = "writes",
    .write_verb = "writes",
    .ids_per_entry = 1,
    .difference = WEFT_DIFFERS_EVENTS,
    .hash = hash,
    .take = take,
    .prepare_restore = prepare_restore,
    .restore = restore,
    .compact = compact,
    .free = free_component,
};

// Making, finding and freeing archetypes. A new one is matched against the queries before anything
// can see it, or is not made at all.
#include "ecs/storage/archetype.h"

#include <stdlib.h>

#include "ecs/core/archetype_order.h"
#include "ecs/core/check.h"
#include "ecs/storage/accessor.h"
#include "ecs/storage/chunk.h"
#include "ecs/storage/column_cache.h"
#include "ecs/storage/edge.h"
#include "ecs/storage/place.h"
#include "ecs/storage/query.h"
#include "ecs/storage/spawn_cache.h"

static uint32_t lookup_size(uint32_t columns) {
    uint32_t size = 2;
    while (size < columns * 2) size *= 2;
    return size;
}

static size_t column_cache_offset(uint32_t columns) {
    return align_up(offsetof(struct archetype, columns) + columns * sizeof(struct column),
                    _Alignof(struct cached_column));
}

static size_t archetype_size(uint32_t columns) {
    return column_cache_offset(columns) +
           column_cache_size(lookup_size(columns), columns) * sizeof(struct cached_column) +
           lookup_size(columns) * sizeof(struct column_entry);
}

static void fill(const weft_world *world, struct archetype *archetype,
                 const struct component *const *components) {
    archetype->lookup_mask = lookup_size(archetype->column_count) - 1;
    archetype->column_cache =
        (struct cached_column *)(void *)((char *)archetype +
                                         column_cache_offset(archetype->column_count));
    archetype->lookup =
        (struct column_entry *)(void *)(archetype->column_cache +
                                        column_cache_size(archetype->lookup_mask + 1,
                                                          archetype->column_count));
    memset(archetype->lookup, 0xff, (archetype->lookup_mask + 1) * sizeof *archetype->lookup);
    size_t row_size = sizeof(weft_entity);
    for (uint32_t i = 0; i < archetype->column_count; i++) {
        const struct type *const type = &components[i]->type;
        const uint32_t index = type->named.index;
        archetype->columns[i] = (struct column){.size = type->size,
                                                .component = index,
                                                .owns = type->owns,
                                                .resident = type->desc.resident};
        archetype->owns |= type->owns;
        row_size += type->size;
        uint32_t probe = index;
        while (archetype->lookup[probe & archetype->lookup_mask].column != NO_COLUMN) probe++;
        archetype->lookup[probe & archetype->lookup_mask] =
            (struct column_entry){(uint16_t)index, (uint16_t)i};
    }
    const size_t rows = min_size(max_size(world->chunk_size / row_size, 1), WEFT_MAX_CHUNK_ROWS);
    archetype->rows_per_chunk = (uint32_t)(rows < 64 ? rows : rows / 64 * 64);
}

static bool make_room(weft_world *world, const struct archetype *archetype) {
    for (uint32_t i = 0; i < archetype->column_count; i++) {
        struct component *const component = component_at(world, archetype->columns[i].component);
        if (!VEC_ROOM(&world->memory, component->archetypes)) return false;
    }
    return VEC_ROOM(&world->memory, world->archetypes) &&
           VEC_RESERVE(&world->memory, world->active, world->archetypes.capacity) &&
           weft__table_reserve(&world->memory, &world->archetype_table);
}

static void add_to_world(weft_world *world, struct archetype *archetype) {
    for (uint32_t i = 0; i < archetype->column_count; i++) {
        struct component *const component = component_at(world, archetype->columns[i].component);
        component->archetypes.at[component->archetypes.count++] = archetype;
    }
    world->archetypes.at[world->archetypes.count++] = archetype;
    world->unsorted++;
    world->active_empty++;
    world->outdated = true;
    weft__table_insert(&world->archetype_table, archetype->signature, archetype);
}

static void release(weft_world *world, struct archetype *archetype) {
    VEC_FREE(&world->memory, archetype->chunks);
    LIST_FREE(&world->memory, archetype->watches);
    weft__release(&world->memory, archetype, archetype_size(archetype->column_count));
}

static struct archetype *create(weft_world *world, const struct component *const *components,
                                uint32_t count, uint64_t signature) {
    struct archetype *const archetype =
        weft__allocate_zeroed(&world->memory, archetype_size(count), _Alignof(struct archetype));
    if (!archetype) return NULL;
    archetype->world = world;
    archetype->column_count = count;
    archetype->signature = signature;
    fill(world, archetype, components);
    archetype->born = ++world->archetype_epoch;
    if (!make_room(world, archetype) || !weft__queries_match(world, archetype)) {
        release(world, archetype);
        return NULL;
    }
    add_to_world(world, archetype);
    return archetype;
}

static struct archetype *find(const weft_world *world, const struct component *const *components,
                              uint32_t count, uint64_t signature) {
    for (uint32_t probe = 0;;) {
        struct archetype *const found = table_next(&world->archetype_table, signature, &probe);
        if (!found) return NULL;
        uint32_t same = 0;
        while (same < count && column_of(found, components[same]->type.named.index) != NO_COLUMN)
            same++;
        if (same == count && found->column_count == count) return found;
    }
}

static int by_name(const void *a, const void *b) {
    return strcmp((*(const struct component *const *)a)->type.named.name,
                  (*(const struct component *const *)b)->type.named.name);
}

weft_status weft__archetype_of(weft_world *world, const struct component **components,
                               uint32_t count, struct archetype **archetype) {
    uint64_t signature = 0;
    for (uint32_t i = 0; i < count; i++)
        signature += component_key(components[i]->type.named.index);
    *archetype = find(world, components, count, signature);
    if (*archetype) return WEFT_OK;
    if (count) qsort((void *)components, count, sizeof *components, by_name);
    for (uint32_t i = 1; i < count; i++) {
        if (components[i] != components[i - 1]) continue;
        return weft__fail(world, WEFT_ERR_DUPLICATE, "a spawn gives %s twice; give it once",
                          components[i]->type.named.name);
    }
    *archetype = create(world, components, count, signature);
    return *archetype ? WEFT_OK : weft__no_memory(world, "make an archetype");
}

weft_status weft__archetype_link(weft_world *world, struct archetype *from, uint32_t component,
                                 const struct archetype_edge **edge) {
    const uint64_t id = world->registries[KIND_COMPONENT].base + component;
    *edge = find_edge(from, id);
    if (*edge) return WEFT_OK;
    const uint32_t column = column_of(from, component);
    if (column == NO_COLUMN && from->column_count == WEFT_MAX_ENTITY_COMPONENTS) {
        return weft__fail(world, WEFT_ERR_LIMIT,
                          "adding %s would pass the limit of %d components on an entity",
                          component_name(world, component), WEFT_MAX_ENTITY_COMPONENTS);
    }
    const struct component *components[WEFT_MAX_ENTITY_COMPONENTS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < from->column_count; i++) {
        if (i != column) components[count++] = component_at(world, from->columns[i].component);
    }
    if (column == NO_COLUMN) components[count++] = component_at(world, component);
    struct archetype *to;
    const weft_status status = weft__archetype_of(world, components, count, &to);
    if (status) return status;
    const bool adds = column == NO_COLUMN;
    if (!weft__edges_create(world, adds ? from : to, adds ? to : from, component))
        return weft__no_memory(world, "link two archetypes");
    *edge = find_edge(from, id);
    return WEFT_OK;
}

static uint32_t keep_occupied(struct archetype **archetypes, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (archetypes[i]->count) archetypes[kept++] = archetypes[i];
    }
    return kept;
}

void weft__archetypes_destroy(weft_world *world, bool only_empty) {
    world->archetype_epoch++;
    for (uint32_t i = 0; !only_empty && i < world->archetypes.count; i++) {
        world->archetypes.at[i]->count = world->archetypes.at[i]->used_chunks = 0;
    }
    for (uint32_t i = 0; i < world->archetypes.count; i++)
        weft__edges_free(world, world->archetypes.at[i]);
    sort_archetypes(world);
    weft__spawn_cache_clear(world);
    weft__queries_drop_empty(world);
    for (uint32_t i = 0; i < world->registries[KIND_COMPONENT].items.count; i++) {
        struct component *const component = component_at(world, i);
        component->archetypes.count =
            keep_occupied(component->archetypes.at, component->archetypes.count);
        VEC_SHRINK(&world->memory, component->archetypes);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < world->archetypes.count; i++) {
        struct archetype *const archetype = world->archetypes.at[i];
        weft__chunks_trim(world, archetype);
        if (archetype->count) {
            world->archetypes.at[kept++] = archetype;
        } else {
            weft__table_erase(&world->archetype_table, archetype->signature, archetype);
            release(world, archetype);
        }
    }
    world->archetypes.count = kept;
    world->active_empty = 0;
    VEC_SHRINK(&world->memory, world->archetypes);
    VEC_SHRINK_TO(&world->memory, world->active, kept);
    weft__table_shrink(&world->memory, &world->archetype_table);
    weft__sort_archetypes(world);
    if (!only_empty) weft__accessors_free(world);
}

void weft__archetype_describe(const weft_world *world, const struct archetype *archetype,
                              char *text, size_t size) {
    size_t length = weft__format(text, size, "[");
    for (uint32_t i = 0; i < archetype->column_count; i++) {
        const char *const name = component_name(world, archetype->columns[i].component);
        const bool fits = length + strlen(name) + sizeof ", , ...]" <= size;
        length +=
            weft__format(text + length, size - length, "%s%s", i ? ", " : "", fits ? name : "...");
        if (!fits) break;
    }
    weft__format(text + length, size - length, "]");
}

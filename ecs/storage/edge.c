// Edges come in pairs, one each way, so that an archetype can find all those that lead to it.
#include "ecs/storage/edge.h"

#include "ecs/storage/place.h"

static size_t edge_size(uint32_t copies) {
    return sizeof(struct archetype_edge) + copies * sizeof(struct column_copy);
}

static void list_copies(struct archetype_edge *edge, const struct archetype *from) {
    const struct archetype *const smaller = edge->adds ? from : edge->to;
    const struct archetype *const larger = edge->adds ? edge->to : from;
    struct column_copy *copy = edge->copies;
    for (uint32_t i = 0; i < smaller->column_count; i++) {
        const struct column small = smaller->columns[i];
        const struct column large = larger->columns[i + (i >= edge->column)];
        if (!small.size) continue;
        *copy++ = edge->adds ? (struct column_copy){small.offset, large.offset, small.size}
                             : (struct column_copy){large.offset, small.offset, small.size};
    }
    edge->offset = larger->columns[edge->column].offset;
}

static void insert(struct archetype_edge *edge, struct archetype *from, struct archetype *to,
                   uint64_t id) {
    edge->to = to;
    edge->adds = to->column_count > from->column_count;
    const struct archetype *const larger = edge->adds ? to : from;
    edge->component = handle_index(id);
    edge->column = column_of(larger, edge->component);
    edge->size = larger->columns[edge->column].size;
    edge->owns = larger->columns[edge->column].owns;
    edge->marks_absent = !edge->adds && larger->columns[edge->column].resident;
    list_copies(edge, from);
    weft__table_insert(&from->edges, id, edge);
}

bool weft__edges_create(weft_world *world, struct archetype *smaller, struct archetype *larger,
                        uint32_t component) {
    const weft_allocator *const memory = &world->memory;
    if (!weft__table_reserve(memory, &smaller->edges) ||
        !weft__table_reserve(memory, &larger->edges))
        return false;
    uint32_t copies = 0;
    for (uint32_t i = 0; i < smaller->column_count; i++) copies += smaller->columns[i].size != 0;
    const size_t size = edge_size(copies), alignment = _Alignof(struct archetype_edge);
    struct archetype_edge *const adding = weft__allocate(memory, size, alignment);
    struct archetype_edge *const removing = adding ? weft__allocate(memory, size, alignment) : NULL;
    if (!removing) {
        weft__release(memory, adding, size);
        return false;
    }
    adding->copy_count = removing->copy_count = copies;
    const uint64_t id = world->registries[KIND_COMPONENT].base + component;
    insert(adding, smaller, larger, id);
    insert(removing, larger, smaller, id);
    return true;
}

void weft__edges_refresh(const struct archetype *archetype) {
    for (uint32_t i = 0; i < archetype->edges.capacity; i++) {
        const struct table_entry entry = archetype->edges.entries[i];
        struct archetype_edge *const edge = entry.item;
        if (!edge) continue;
        struct archetype_edge *const back =
            (struct archetype_edge *)find_edge(edge->to, entry.hash);
        ASSUME(back);
        list_copies(edge, archetype);
        list_copies(back, edge->to);
    }
}

void weft__edges_free(weft_world *world, struct archetype *archetype) {
    for (uint32_t i = 0; i < archetype->edges.capacity; i++) {
        const struct archetype_edge *const edge = archetype->edges.entries[i].item;
        if (edge) weft__release(&world->memory, edge, edge_size(edge->copy_count));
    }
    weft__table_free(&world->memory, &archetype->edges);
}

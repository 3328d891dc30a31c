// Sorting archetypes and matches, which takes no memory and so cannot fail.
#include "ecs/core/archetype_order.h"

#include <stdlib.h>

#include "ecs/core/query_state.h"

enum { INSERTION_LIMIT = 256 };

int weft__archetype_compare(const weft_world *world, const struct archetype *a,
                            const struct archetype *b) {
    for (uint32_t i = 0; i < a->column_count && i < b->column_count; i++) {
        const uint32_t left = a->columns[i].component, right = b->columns[i].component;
        if (left != right) return strcmp(component_name(world, left), component_name(world, right));
    }
    return (int)a->column_count - (int)b->column_count;
}

static int compare(const struct archetype *a, const struct archetype *b) {
    return weft__archetype_compare(a->world, a, b);
}

static int compare_archetypes(const void *a, const void *b) {
    return compare(*(struct archetype *const *)a, *(struct archetype *const *)b);
}

static int compare_matches(const void *a, const void *b) {
    return compare((*(struct match *const *)a)->archetype, (*(struct match *const *)b)->archetype);
}

/// Sorts an array of pointers that is in order but for its last `unsorted`.
static void sort_in(void *array, uint32_t count, uint32_t unsorted,
                    int (*order)(const void *, const void *)) {
    const size_t size = sizeof(void *);
    if (unsorted > INSERTION_LIMIT) {
        qsort(array, count, size, order);
        return;
    }
    for (uint32_t sorted = count - unsorted; sorted < count;) {
        const char *const next = (char *)array + sorted * size;
        uint32_t low = 0;
        for (uint32_t high = sorted; low < high;) {
            const uint32_t middle = (low + high) / 2;
            if (order((char *)array + middle * size, next) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        const void *item;
        memcpy(&item, next, size);
        weft__pointers_insert(array, &sorted, low, item);
    }
}

void weft__sort_matches(weft_query *query) {
    sort_in(query->matches.at, query->matches.count, query->unsorted, compare_matches);
    query->unsorted = query->active.count = 0;
    query->active_epoch++;
    for (uint32_t i = 0; i < query->matches.count; i++) {
        if (!query->matches.at[i]->archetype->dormant)
            query->active.at[query->active.count++] = query->matches.at[i];
    }
}

void weft__outdate_query(weft_query *query) {
    weft_world *const world = query->world;
    world->outdated = true;
    if (query->outdated) return;
    query->outdated = true;
    query->next_outdated = world->outdated_queries;
    world->outdated_queries = query;
}

void weft__sort_archetypes(weft_world *world) {
    sort_in(world->archetypes.at, world->archetypes.count, world->unsorted, compare_archetypes);
    world->unsorted = world->active.count = 0;
    for (uint32_t i = 0; i < world->archetypes.count; i++) {
        if (!world->archetypes.at[i]->dormant)
            world->active.at[world->active.count++] = world->archetypes.at[i];
    }
    for (weft_query *query = world->outdated_queries; query; query = query->next_outdated) {
        weft__sort_matches(query);
        query->outdated = false;
    }
    world->outdated_queries = NULL;
    world->outdated = false;
}

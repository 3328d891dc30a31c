// Nothing in a list depends on the order in which things were registered.
#include "json/pair_list.h"

#include <stdlib.h>
#include <string.h>
#include <weft/hierarchy.h>

static int by_name(const void *a, const void *b) {
    return strcmp(((const weft_item *)a)->name, ((const weft_item *)b)->name);
}

weft_item *weft__json_sorted_items(weft_contents from, weft_kind kind, size_t *count) {
    for (*count = 0; weft_item_at(from, kind, *count).id;) ++*count;
    weft_item *const items = malloc((*count + 1) * sizeof *items);
    if (!items) {
        *count = 0;
        return NULL;
    }
    for (size_t i = 0; i < *count; i++) items[i] = weft_item_at(from, kind, i);
    qsort(items, *count, sizeof *items, by_name);
    return items;
}

struct listing {
    struct pair_list *list;
    weft_entity only;
    uint32_t relation, age;
};

static void add_pair(const weft_entry *entry, void *user) {
    struct listing *const listing = user;
    const struct listed_pair pair = {entry->entity, entry->target, entry->value, listing->relation,
                                     listing->age++};
    if (listing->only && pair.source != listing->only) return;
    listing->list->out_of_memory |= !ARRAY_PUSH(listing->list->pairs, pair);
}

static int by_source(const void *left, const void *right) {
    const struct listed_pair *const a = left, *const b = right;
    if (a->source != b->source) return ORDER_OF((uint32_t)a->source, (uint32_t)b->source);
    return a->relation != b->relation ? ORDER_OF(a->relation, b->relation)
                                      : ORDER_OF(a->age, b->age);
}

bool weft__json_pairs_list(struct pair_list *list, weft_contents from, weft_entity only) {
    size_t count;
    weft_item *const items = weft__json_sorted_items(from, WEFT_KIND_RELATION, &count);
    *list = (struct pair_list){.out_of_memory = !items};
    for (uint32_t i = 0; items && i < count && !list->out_of_memory; i++) {
        // A file may give these names to relations of another shape.
        const struct listed_relation relation = {
            .item = items[i],
            .is_parent = strcmp(items[i].name, WEFT_PARENT_RELATION) == 0 && !items[i].type->size,
            .is_name = strcmp(items[i].name, WEFT_NAME_RELATION) == 0 &&
                       items[i].type->size == WEFT_MAX_ENTITY_NAME + 1};
        list->out_of_memory |= !ARRAY_PUSH(list->relations, relation);
        (void)weft_item_each_entry(from, items[i], only, add_pair,
                                   &(struct listing){list, only, i, 0});
    }
    free(items);
    if (list->out_of_memory) return false;
    ARRAY_SORT(list->pairs, by_source);
    return true;
}

void weft__json_pairs_free(struct pair_list *list) {
    free(list->relations.at);
    free(list->pairs.at);
}

struct pair_range weft__json_pairs_of(const struct pair_list *list, weft_entity source) {
    size_t low = 0, high = list->pairs.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if ((uint32_t)list->pairs.at[middle].source < (uint32_t)source) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    while (high < list->pairs.count && list->pairs.at[high].source == source) high++;
    return (struct pair_range){high > low ? list->pairs.at + low : NULL, high - low};
}

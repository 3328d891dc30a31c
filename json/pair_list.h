// A world's or a snapshot's pairs, sorted so that each entity's can be found.
#ifndef WEFT_JSON_PAIR_LIST_H
#define WEFT_JSON_PAIR_LIST_H

#include <weft/json.h>

#include "json/memory.h"

struct listed_pair {
    weft_entity source, target;
    const void *value;
    uint32_t relation; // In the list's `relations`.
    uint32_t age;      // How many pairs of its relation are older.
};

struct listed_relation {
    weft_item item;
    bool is_parent, is_name;
    // For the writer.
    bool needs_order; // Its pairs are not written oldest first.
    uint32_t last_age;
};

struct pair_list {
    ARRAY(struct listed_relation) relations; // By name.
    ARRAY(struct listed_pair) pairs;         // By the source's slot, then relation, then age.
    bool out_of_memory;
};

/// Lists the pairs whose source is `only`, or with 0 all. Returns false if there is no memory.
bool weft__json_pairs_list(struct pair_list *list, weft_contents from, weft_entity only);
void weft__json_pairs_free(struct pair_list *list);

struct pair_range {
    struct listed_pair *at;
    size_t count;
};

/// The pairs of which a living entity is the source.
struct pair_range weft__json_pairs_of(const struct pair_list *list, weft_entity source);

/// Lists a kind's items by name. Returns NULL if there is no memory; free() the result.
weft_item *weft__json_sorted_items(weft_contents from, weft_kind kind, size_t *count);

#endif

// Listing a scene's pairs, and holding them to their relations' rules before the world sees any.
#ifndef WEFT_JSON_PAIR_CHECK_H
#define WEFT_JSON_PAIR_CHECK_H

#include "json/scene.h"

struct link {
    uint64_t relation; // 0 is the parent relation, which the world may not have yet.
    weft_entity source, target;
    uint32_t order;
    size_t serial;           // Its place in the text.
    const struct part *part; // NULL for a parent.
};

struct links {
    struct link *at;
    size_t count, capacity;
};

/// Both add to the list. The parents come first, since only a tree's paths can be resolved.
bool weft__json_list_parents(struct scene *scene, struct links *links);
bool weft__json_list_pairs(struct scene *scene, struct links *links);

/// Puts them in the order in which they are to be made.
void weft__json_order_links(struct links *links);

#endif

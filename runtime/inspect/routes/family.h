// Names and parents by entity, since a snapshot has no index of its pairs.
#ifndef WEFT_INSPECT_ROUTES_FAMILY_H
#define WEFT_INSPECT_ROUTES_FAMILY_H

#include "runtime/inspect/request.h"

struct member {
    weft_entity entity, parent;
    const char *name; // NULL if it has none.
    size_t children;
};

struct family {
    struct member *members; // By slot.
    size_t capacity, name_size;
    bool failed;
};

/// Refuses the request if there is no memory. Either way, free the members.
struct family weft__family_of(struct request *request);

/// It is all zeros for an entity with no name, parent or children.
struct member weft__family_member(const struct family *family, weft_entity entity);

/// An object with the entity's "id" and "name".
json_t *weft__link_json(const struct family *family, weft_entity entity);

#endif

// Reading what an entity has: components, tags and pairs. And resources.
#ifndef WEFT_JSON_PART_READ_H
#define WEFT_JSON_PART_READ_H

#include "json/scene.h"

/// Changes the node by what its definition says. What that leaves out stays as it is.
bool weft__json_get_parts(struct scene *scene, const struct site *site, json_t *definition,
                          weft_entity entity);

/// Reads a path, an id, or an object with a "target". `part` has its item, unless it is a parent's.
bool weft__json_get_pair(struct scene *scene, const struct site *site, json_t *value,
                         struct part *part);

bool weft__json_get_resources(struct scene *scene, const struct site *site, json_t *object);

/// Sets the part's data to a value of the world's, whose entity fields still hold ids.
void weft__json_borrow_value(struct part *part, const void *value);

/// Turns an id of the world's into a reference; `user` is the scene.
weft_entity weft__json_refer_to_world(weft_entity entity, void *user);

#endif

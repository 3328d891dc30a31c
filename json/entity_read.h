// Reading the definition of an entity or a prefab, with its overrides and its children.
#ifndef WEFT_JSON_ENTITY_READ_H
#define WEFT_JSON_ENTITY_READ_H

#include "json/scene.h"

/// Adds the nodes of one of the text's "entities" or "prefabs". They lie together, parents first.
bool weft__json_get_entity(struct scene *scene, const struct site *site, json_t *definition,
                           bool is_prefab);

/// Returns the definition's "name" if that is a good one, or else NULL and maybe a mistake.
const char *weft__json_get_name(struct reader *reader, const struct site *site,
                                const json_t *definition);

/// Refuses a depth past the limit.
bool weft__json_check_depth(struct reader *reader, const struct site *site, unsigned depth);

#endif

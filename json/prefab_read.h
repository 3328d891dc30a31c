// Reading a scene's "prefabs", which may use each other in any order.
#ifndef WEFT_JSON_PREFAB_READ_H
#define WEFT_JSON_PREFAB_READ_H

#include "json/scene.h"

/// Keeps a reference to the definition, whose site is an element of one that outlasts the scene.
bool weft__json_declare_prefab(struct scene *scene, const struct site *site, json_t *definition);

/// Makes the nodes of all that were declared, each after those that it uses.
bool weft__json_build_prefabs(struct scene *scene);

#endif

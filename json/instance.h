// Finding the prefab that a definition names, and copying its tree.
#ifndef WEFT_JSON_INSTANCE_H
#define WEFT_JSON_INSTANCE_H

#include "json/scene.h"

/// Finds one of the text's prefabs, or else reads one of the world's. `site` is that of `name`. The
/// result lasts until the next call; NULL after a failure.
struct prefab *weft__json_find_prefab(struct scene *scene, const struct site *site,
                                      const json_t *name);

/// Adds a prefab to those that can be found.
bool weft__json_add_prefab(struct scene *scene, struct prefab prefab);

/// Gives the scene's last node what the prefab's root has, and adds copies of the descendants.
bool weft__json_instantiate(struct scene *scene, const struct prefab *prefab);

#endif

// Putting a scene that has been read into its world.
#ifndef WEFT_JSON_SPAWN_H
#define WEFT_JSON_SPAWN_H

#include "json/scene.h"

/// Resolves and checks what needed the whole text, and then spawns it whole.
weft_status weft__json_spawn(struct scene *scene);

#endif

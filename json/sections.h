// Reading a scene's outermost object.
#ifndef WEFT_JSON_SECTIONS_H
#define WEFT_JSON_SECTIONS_H

#include "json/scene.h"

/// Reads the version, the prefabs, the entities and the resources, in that order wherever they lie.
bool weft__json_get_sections(struct scene *scene);

#endif

// Changes to pairs, with what watchers hear of them. The rules of change.h hold here too.
#ifndef WEFT_ECS_CHANGE_PAIRS_H
#define WEFT_ECS_CHANGE_PAIRS_H

#include "ecs/storage/names.h"

// All take living entities.

weft_status weft__relate(weft_world *world, struct relation *relation, weft_entity source,
                         weft_entity target, const void *payload);
weft_status weft__unrelate(weft_world *world, struct relation *relation, weft_entity source,
                           weft_entity target);

/// The parent may be 0, and the name empty.
weft_status weft__set_parent(weft_world *world, weft_entity child, weft_entity parent);
weft_status weft__set_name(weft_world *world, weft_entity entity, const struct entity_name *name);

/// Tells the relation's watchers that the source has gained or lost a pair.
void weft__tell_pair_watchers(weft_world *world, const struct relation *relation,
                              weft_entity source);

#endif

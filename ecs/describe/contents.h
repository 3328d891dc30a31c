// What the listing calls share, so that each reads a world and a snapshot alike.
#ifndef WEFT_ECS_DESCRIBE_CONTENTS_H
#define WEFT_ECS_DESCRIBE_CONTENTS_H

#include <weft/describe.h>

#include "ecs/snapshot/image.h"

/// Checks that the contents may be read, and gives the world that has their types.
weft_status weft__contents_check(weft_contents contents, const weft_world **types,
                                 const char *call);

/// Checks an item too. `*named` is NULL after a failure, and for what was registered after a
/// snapshot.
weft_status weft__item_check(weft_contents contents, weft_item item, const struct named **named,
                             const char *call);

/// The kind must be valid.
enum kind weft__inner_kind(weft_kind kind);

/// `named` may be NULL.
weft_item weft__item_of(const weft_world *types, enum kind kind, const struct named *named);

#endif

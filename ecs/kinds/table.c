// The table of kinds.

#include "ecs/kinds/component.h"
#include "ecs/kinds/queue.h"
#include "ecs/kinds/relation.h"
#include "ecs/kinds/resource.h"
#include "ecs/mail/mailbox.h"
#include "ecs/space/space.h"

/// A tag is only a name. Its bits are part of the rows.
static const struct kind_info tag_kind = {
    .name = "tag", .item_size = sizeof(struct named), .max_items = WEFT_MAX_TAGS};

const struct kind_info *const weft__kinds[KIND_COUNT] = {
    [KIND_RESOURCE] = &weft__resource_kind,
    [KIND_QUEUE] = &weft__queue_kind,
    [KIND_COMPONENT] = &weft__component_kind,
    [KIND_RELATION] = &weft__relation_kind,
    [KIND_TAG] = &tag_kind,
    [KIND_SPACE] = &weft__space_kind,
    [KIND_MAILBOX] = &weft__mailbox_kind,
};

// Finding an entity's pairs in a snapshot, which keeps them only by age.
#ifndef WEFT_ECS_NET_PAIR_INDEX_H
#define WEFT_ECS_NET_PAIR_INDEX_H

#include "ecs/net/sender_state.h"

// These return false if there is no memory.

/// Indexes the snapshot's pairs of the item, unless they are those of the previous snapshot. Calls
/// `changed` for the source of each old pair and each new one, whose index is then up to date.
bool weft__pairs_index(weft_sender *sender, uint32_t item,
                       void (*changed)(weft_sender *sender, uint32_t item, uint32_t track));

/// Lists a source's pairs in `scratch`, oldest first. With none, the value is absent.
bool weft__pairs_listed(const weft_sender *sender, uint32_t item, uint32_t track, byte_vec *scratch,
                        struct item_value *value);

#endif

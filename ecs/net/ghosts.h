// A client's ghosts, and the ids that lead from one side to the other.
#ifndef WEFT_ECS_NET_GHOSTS_H
#define WEFT_ECS_NET_GHOSTS_H

#include "ecs/net/client_state.h"

/// The ghost in the server's slot that is not leaving, or NULL. The resources' slot is NO_INDEX.
struct ghost *weft__ghost_in(const weft_client *client, uint32_t slot);

/// The entity's ghost, even if it is leaving; or NULL.
struct ghost *weft__ghost_of(const weft_client *client, weft_entity remote);

/// Finds or makes the entity's ghost, which takes its slot from any other. NULL: no memory.
struct ghost *weft__ghost_enter(weft_client *client, weft_entity remote);
void weft__ghost_leave(weft_client *client, struct ghost *ghost);

/// Frees those that are leaving, or all. The next two must not be in use.
void weft__ghosts_sweep(weft_client *client, bool all);

// For weft__structs_map(), with the client as their last argument. What has no counterpart becomes
// 0.
weft_entity weft__to_local(weft_entity remote, const void *client);
weft_entity weft__to_remote(weft_entity local, const void *arg);

/// Matches the ghosts with the world's mirrors, after a restore or when the client is new. Returns
/// false if there is no memory.
bool weft__ghosts_adopt(weft_client *client);

/// Lists the query's matches in the client's `entities`. Returns false if there is no memory.
bool weft__client_list(weft_client *client, const weft_query *query);

#endif

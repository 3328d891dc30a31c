// Carrying what tiles have packed for a sync to the tiles that it is for.
#ifndef WEFT_CLUSTER_ROUTING_H
#define WEFT_CLUSTER_ROUTING_H

#include "runtime/cluster/state.h"

/// Takes one exchange, and a second if any tile forwarded a letter. It leaves the totals in the
/// model's world. What it hands to tiles lasts until the next sync's exchange.
void weft__route_sync(weft_cluster *cluster, const struct sync_stage *sync_stage);

#endif

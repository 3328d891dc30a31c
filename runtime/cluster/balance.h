// Dealing tiles to ranks.
#ifndef WEFT_CLUSTER_BALANCE_H
#define WEFT_CLUSTER_BALANCE_H

#include "runtime/cluster/state.h"

/// Sets `next_owners` by cutting the curve into runs of about equal cost. `numbers` has the costs,
/// none of them 0.
void weft__assign_tiles(weft_cluster *cluster);

/// Within a collective call that has not failed. With `all`, every tile is rebuilt, and all but
/// tile 0 go to the next rank. Returns how many moved.
uint32_t weft__balance(weft_cluster *cluster, bool all);

#endif

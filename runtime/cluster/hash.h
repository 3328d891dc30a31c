// The tiles' hashes.
#ifndef WEFT_CLUSTER_HASH_H
#define WEFT_CLUSTER_HASH_H

#include "runtime/cluster/state.h"

/// Takes an exchange, and leaves every tile's hash in `numbers`. Returns whether the call has yet
/// to fail; a failure to read the hashes breaks the cluster.
bool weft__share_hashes(weft_cluster *cluster);

#endif

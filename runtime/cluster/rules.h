// The rules that a model must keep to run in tiles.
#ifndef WEFT_CLUSTER_RULES_H
#define WEFT_CLUSTER_RULES_H

#include "runtime/cluster/state.h"

/// Checks the cluster's model and grid, and notes the first rule that they break.
bool weft__keeps_rules(weft_cluster *cluster);

#endif

// The model: what `setup` makes, which every rank learns from a world of its own, and all compare.
#ifndef WEFT_CLUSTER_MODEL_H
#define WEFT_CLUSTER_MODEL_H

#include "runtime/cluster/state.h"

/// Sets up the model and the grid, and checks the rules. Returns false after noting a failure.
bool weft__model_create(weft_cluster *cluster, const char *space);
void weft__model_destroy(weft_cluster *cluster);

/// Takes an exchange, and notes the first way in which this rank differs from rank 0. Returns false
/// if some rank had failed before.
bool weft__compare_ranks(weft_cluster *cluster);

#endif

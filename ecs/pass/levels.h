// A pass over a query's views, one depth of a tree at a time.
#ifndef WEFT_ECS_PASS_LEVELS_H
#define WEFT_ECS_PASS_LEVELS_H

#include "ecs/pass/pass.h"

/// Runs a parallel pass for each depth of an exclusive, acyclic relation at which the query has
/// rows, and returns the first failure.
weft_status weft__pass_levels(struct pass *pass, struct relation *relation, bool upward);

#endif

// What tiles, ranks and checkpoints must share, as a list of strings, so that the first difference
// can be named.
#ifndef WEFT_CLUSTER_DESCRIPTION_H
#define WEFT_CLUSTER_DESCRIPTION_H

#include <weft/cluster.h>

#include "runtime/cluster/bytes.h"

/// Appends the types and systems of a scheduler whose plan has been compiled.
void weft__describe_model(weft_sched *sched, struct bytes *description);

struct difference {
    const char *own, *other; // "nothing more" for a list that has ended.
};

/// Both are NULL if the lists are the same.
struct difference weft__first_difference(struct reader own, struct reader other);

#endif

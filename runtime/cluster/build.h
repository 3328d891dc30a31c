// What tells one build from another, as far as results may show it.
#ifndef WEFT_CLUSTER_BUILD_H
#define WEFT_CLUSTER_BUILD_H

#include <weft/cluster.h>

struct build {
    uint64_t program; // Its ELF build ids.
    uint64_t
        maths; // The C library picks its functions by the processor, so one program may differ.
};

/// It takes about a millisecond.
struct build weft__this_build(const weft_cluster_desc *desc);

#endif

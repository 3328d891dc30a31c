// Loads hwloc's picture of the machine.
#ifndef WEFT_JOBS_TOPOLOGY_H
#define WEFT_JOBS_TOPOLOGY_H

#ifdef WEFT_HAVE_HWLOC

#include <hwloc.h>

/// Returns NULL if it cannot. Free the result with hwloc_topology_destroy.
static inline hwloc_topology_t topology_load(void) {
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0) return NULL;
    // Without the flag, discovery on x86 binds the calling thread to every CPU in turn.
    if (hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) == 0 &&
        hwloc_topology_load(topology) == 0)
        return topology;
    hwloc_topology_destroy(topology);
    return NULL;
}

#endif

#endif

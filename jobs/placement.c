// Places workers on the CPUs that the process may use. With hwloc they spread evenly over the
// machine's tree, and two are as near as their common ancestor is deep. Without it they take the
// CPUs in order and are all equally near.
#include "jobs/placement.h"

#include "jobs/os.h"

#ifdef WEFT_HAVE_HWLOC
#include <hwloc.h>
#include <limits.h>
#endif

// Among equals each thief begins with its successor, so that thieves do not all pick one victim.
static void sort_row(struct placement *placement, uint32_t worker, const uint8_t *nearness,
                     int nearest) {
    uint32_t count = placement->workers;
    uint16_t *row = placement->order + (size_t)worker * count;
    for (int level = nearest; level >= 0; level--) {
        for (uint32_t step = 1; step < count; step++) {
            uint32_t other = (worker + step) % count;
            if (nearness[other] == level) *row++ = (uint16_t)other;
        }
    }
    *row = (uint16_t)worker;
}

#ifdef WEFT_HAVE_HWLOC

static bool choose_cpus(struct placement *placement, hwloc_topology_t topology) {
    hwloc_cpuset_t shares[WEFT_MAX_WORKERS] = {0};
    hwloc_obj_t root = hwloc_get_root_obj(topology);
    bool chosen = hwloc_distrib(topology, &root, 1, shares, placement->workers, INT_MAX, 0) == 0;
    for (uint32_t i = 0; i < placement->workers; i++) {
        int cpu = shares[i] ? hwloc_bitmap_first(shares[i]) : -1;
        chosen = chosen && cpu >= 0;
        placement->cpus[i] = (uint32_t)cpu;
        hwloc_bitmap_free(shares[i]);
    }
    return chosen;
}

static void order_by_tree(struct placement *placement, hwloc_topology_t topology) {
    hwloc_obj_t cpus[WEFT_MAX_WORKERS];
    uint8_t nearness[WEFT_MAX_WORKERS] = {0};
    uint32_t count = placement->workers;
    for (uint32_t i = 0; i < count; i++)
        cpus[i] = hwloc_get_pu_obj_by_os_index(topology, placement->cpus[i]);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < count; j++)
            nearness[j] = (uint8_t)hwloc_get_common_ancestor_obj(topology, cpus[i], cpus[j])->depth;
        sort_row(placement, i, nearness, hwloc_topology_get_depth(topology) - 1);
    }
}

static bool restrict_to_affinity(hwloc_topology_t topology) {
    if (!hwloc_topology_is_thissystem(topology)) return true;
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
    bool restricted = allowed && hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_THREAD) == 0 &&
                      hwloc_topology_restrict(topology, allowed, 0) == 0;
    hwloc_bitmap_free(allowed);
    return restricted;
}

static bool place_by_topology(struct placement *placement) {
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0) return false;
    bool placed = hwloc_topology_load(topology) == 0 && restrict_to_affinity(topology) &&
                  choose_cpus(placement, topology);
    if (placed) order_by_tree(placement, topology);
    hwloc_topology_destroy(topology);
    return placed;
}

#else

static bool place_by_topology(struct placement *placement) {
    (void)placement;
    return false;
}

#endif

static void place_in_order(struct placement *placement) {
    static const uint8_t all_alike[WEFT_MAX_WORKERS] = {0};
    uint32_t allowed = weft__os_allowed_cpus(placement->cpus, placement->workers);
    for (uint32_t i = 0; i < placement->workers; i++) {
        if (i >= allowed) placement->cpus[i] = placement->cpus[i - allowed];
        sort_row(placement, i, all_alike, 0);
    }
}

static size_t block_size(size_t workers) {
    return workers * (sizeof(uint32_t) + workers * sizeof(uint16_t));
}

bool weft__placement_init(struct placement *placement, uint32_t workers,
                          const weft_allocator *allocator) {
    uint32_t *cpus = allocator->allocate(allocator->user, block_size(workers), CACHE_LINE);
    if (!cpus) return false;
    *placement = (struct placement){workers, cpus, (uint16_t *)(cpus + workers)};
    if (!place_by_topology(placement)) place_in_order(placement);
    return true;
}

void weft__placement_free(struct placement *placement, const weft_allocator *allocator) {
    if (placement->cpus)
        allocator->release(allocator->user, placement->cpus, block_size(placement->workers));
}

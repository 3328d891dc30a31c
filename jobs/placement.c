// Places workers on the CPUs that the process may use. With hwloc they spread evenly over the
// machine's cores, and two are as near as their common ancestor is deep. Without it they take the
// CPUs in order and are all equally near.
#include "jobs/placement.h"

#include "jobs/os.h"
#include "jobs/topology.h"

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

// The workers beyond the first `listed` share those CPUs, in the same order.
static void repeat_cpus(struct placement *placement, uint32_t listed) {
    for (uint32_t i = listed; i < placement->workers; i++)
        placement->cpus[i] = placement->cpus[i - listed];
}

#ifdef WEFT_HAVE_HWLOC

// Returns 0 for a core's first hardware thread, 1 for its second, and so on.
static uint32_t rank_in_core(hwloc_topology_t topology, hwloc_obj_t cpu) {
    const struct hwloc_obj *core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu);
    uint32_t rank = 0;
    while (core && (cpu = cpu->prev_cousin) && hwloc_bitmap_isset(core->cpuset, cpu->os_index))
        rank++;
    return rank;
}

static hwloc_obj_t next_cpu(hwloc_topology_t topology, hwloc_obj_t cpu) {
    return hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu);
}

// Adds up to `wanted` CPUs of one rank, evenly spaced in the tree's order. Returns how many.
static uint32_t choose_of_rank(hwloc_topology_t topology, uint32_t rank, uint32_t wanted,
                               struct cpu_mask *chosen) {
    uint32_t count = 0, seen = 0, taken = 0;
    for (hwloc_obj_t cpu = NULL; (cpu = next_cpu(topology, cpu));)
        count += rank_in_core(topology, cpu) == rank;
    if (wanted > count) wanted = count;
    for (hwloc_obj_t cpu = NULL; taken < wanted && (cpu = next_cpu(topology, cpu));) {
        if (rank_in_core(topology, cpu) != rank || seen++ != taken * count / wanted) continue;
        cpu_mask_add(chosen, cpu->os_index);
        taken++;
    }
    return taken;
}

// Every core gets a worker before any gets a second, however many threads each core has.
static void choose_cpus(struct placement *placement, hwloc_topology_t topology) {
    struct cpu_mask chosen = {0};
    uint32_t count = 0;
    for (uint32_t rank = 0, added = 1; added && count < placement->workers; rank++) {
        added = choose_of_rank(topology, rank, placement->workers - count, &chosen);
        count += added;
    }
    uint32_t listed = 0;
    for (hwloc_obj_t cpu = NULL; (cpu = next_cpu(topology, cpu));)
        if (cpu_mask_has(&chosen, cpu->os_index)) placement->cpus[listed++] = cpu->os_index;
    repeat_cpus(placement, listed);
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

// A topology from the environment may describe another machine. Fails if it lacks an allowed CPU.
static bool restrict_to(hwloc_topology_t topology, const struct cpu_mask *allowed) {
    hwloc_cpuset_t set = hwloc_bitmap_alloc();
    bool restricted =
        set && hwloc_bitmap_from_ulongs(set, MAX_CPUS / CPUS_PER_WORD, allowed->words) == 0 &&
        hwloc_bitmap_isincluded(set, hwloc_topology_get_topology_cpuset(topology)) &&
        hwloc_topology_restrict(topology, set, 0) == 0;
    hwloc_bitmap_free(set);
    return restricted;
}

static bool place_by_topology(struct placement *placement, const struct cpu_mask *allowed) {
    hwloc_topology_t topology = topology_load();
    if (!topology) return false;
    const bool fits = restrict_to(topology, allowed);
    if (fits) {
        choose_cpus(placement, topology);
        order_by_tree(placement, topology);
    }
    hwloc_topology_destroy(topology);
    return fits;
}

#else

static bool place_by_topology(struct placement *placement, const struct cpu_mask *allowed) {
    (void)placement;
    (void)allowed;
    return false;
}

#endif

static void place_in_order(struct placement *placement, const struct cpu_mask *allowed) {
    static const uint8_t all_alike[WEFT_MAX_WORKERS] = {0};
    uint32_t listed = 0;
    for (uint32_t cpu = 0; cpu < MAX_CPUS && listed < placement->workers; cpu++)
        if (cpu_mask_has(allowed, cpu)) placement->cpus[listed++] = cpu;
    repeat_cpus(placement, listed);
    for (uint32_t i = 0; i < placement->workers; i++) sort_row(placement, i, all_alike, 0);
}

static size_t block_size(size_t workers) {
    return workers * (sizeof(uint32_t) + workers * sizeof(uint16_t));
}

bool weft__placement_init(struct placement *placement, uint32_t workers,
                          const struct cpu_mask *allowed, const weft_allocator *allocator) {
    uint32_t *cpus = allocator->allocate(allocator->user, block_size(workers), CACHE_LINE);
    if (!cpus) return false;
    *placement = (struct placement){workers, cpus, (uint16_t *)(cpus + workers)};
    if (!place_by_topology(placement, allowed)) place_in_order(placement, allowed);
    return true;
}

void weft__placement_free(struct placement *placement, const weft_allocator *allocator) {
    if (placement->cpus)
        allocator->release(allocator->user, placement->cpus, block_size(placement->workers));
}

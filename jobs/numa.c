// An allocator whose large blocks are interleaved across NUMA nodes. A block's size alone says
// where it came from: small ones from the heap, huge ones from mappings of their own, and those
// between from slabs, which are reused by size and kept until the end.
#include "jobs/heap.h"
#include "jobs/os.h"
#include "jobs/topology.h"

#include <stdlib.h>
#include <weft/jobs.h>

enum {
    SMALLEST_BLOCK = 8 << 10,
    LARGEST_BLOCK = 256 << 10,
    BLOCK_STEP = 1 << 10,
    SLAB_SIZE = 8 << 20,
};

/// The start of a free block, or of a slab.
struct link {
    struct link *next;
};

struct weft_numa {
    os_lock lock;
    struct link *slabs;
    size_t used; ///< Bytes of the first slab.
    struct link *free_blocks[LARGEST_BLOCK / BLOCK_STEP + 1];
#ifdef WEFT_HAVE_HWLOC
    hwloc_topology_t topology; ///< NULL if it could not be loaded.
#endif
};

// `step` is a power of two.
static size_t round_up(size_t value, size_t step) {
    return (value + step - 1) & ~(step - 1);
}

// Where the system refuses the policy, the memory is still good.
static void interleave(const weft_numa *numa, void *memory, size_t size) {
#ifdef WEFT_HAVE_HWLOC
    if (numa->topology)
        hwloc_set_area_membind(numa->topology, memory, size,
                               hwloc_topology_get_topology_nodeset(numa->topology),
                               HWLOC_MEMBIND_INTERLEAVE, HWLOC_MEMBIND_BYNODESET);
#else
    (void)numa;
    (void)memory;
    (void)size;
#endif
}

static void *map_interleaved(const weft_numa *numa, size_t size, size_t alignment) {
    void *memory = weft__os_map(size, alignment);
    if (memory) interleave(numa, memory, size);
    return memory;
}

// Returns where in the first slab a block would start.
static size_t next_offset(const weft_numa *numa, size_t alignment) {
    uintptr_t slab = (uintptr_t)numa->slabs;
    return round_up(slab + numa->used, alignment) - slab;
}

static void *allocate_from_slab(weft_numa *numa, size_t size, size_t alignment) {
    if (alignment > SLAB_SIZE / 2) return NULL;
    if (!numa->slabs || next_offset(numa, alignment) + size > SLAB_SIZE) {
        struct link *slab = map_interleaved(numa, SLAB_SIZE, 1);
        if (!slab) return NULL;
        slab->next = numa->slabs;
        numa->slabs = slab;
        numa->used = BLOCK_STEP;
    }
    size_t offset = next_offset(numa, alignment);
    numa->used = offset + size;
    return (char *)numa->slabs + offset;
}

static struct link **free_list(weft_numa *numa, size_t size) {
    return &numa->free_blocks[round_up(size, BLOCK_STEP) / BLOCK_STEP];
}

static void *allocate(void *user, size_t size, size_t alignment) {
    weft_numa *numa = user;
    if (size < SMALLEST_BLOCK) return heap_allocate(NULL, size, alignment);
    if (size > LARGEST_BLOCK) return map_interleaved(numa, size, alignment);
    weft__os_lock(&numa->lock);
    struct link **link = free_list(numa, size);
    while (*link && (uintptr_t)*link % alignment) link = &(*link)->next;
    void *block = *link;
    if (block) {
        *link = (*link)->next;
    } else {
        block = allocate_from_slab(numa, round_up(size, BLOCK_STEP), alignment);
    }
    weft__os_unlock(&numa->lock);
    return block;
}

static void release(void *user, void *memory, size_t size) {
    weft_numa *numa = user;
    if (size < SMALLEST_BLOCK) {
        heap_release(NULL, memory, size);
    } else if (size > LARGEST_BLOCK) {
        weft__os_unmap(memory, size);
    } else {
        struct link *block = memory, **list = free_list(numa, size);
        weft__os_lock(&numa->lock);
        block->next = *list;
        *list = block;
        weft__os_unlock(&numa->lock);
    }
}

weft_numa *weft_numa_create(void) {
    weft_numa *numa = malloc(sizeof *numa);
    if (!numa) return NULL;
    *numa = (weft_numa){.lock = OS_LOCK_INIT};
#ifdef WEFT_HAVE_HWLOC
    numa->topology = topology_load();
#endif
    return numa;
}

weft_allocator weft_numa_allocator(weft_numa *numa) {
    return numa ? (weft_allocator){allocate, release, numa} : (weft_allocator){0};
}

void weft_numa_destroy(weft_numa *numa) {
    if (!numa) return;
    for (struct link *slab = numa->slabs, *next; slab; slab = next) {
        next = slab->next;
        weft__os_unmap(slab, SLAB_SIZE);
    }
#ifdef WEFT_HAVE_HWLOC
    if (numa->topology) hwloc_topology_destroy(numa->topology);
#endif
    weft__os_lock_free(&numa->lock);
    free(numa);
}

// Which CPU each pinned worker gets, and whom it steals from first.
#ifndef WEFT_JOBS_PLACEMENT_H
#define WEFT_JOBS_PLACEMENT_H

#include "jobs/cpu_mask.h"

#include <weft/base.h>

/// All zero for a pool that does not pin.
struct placement {
    uint32_t workers;
    uint32_t *cpus;  ///< The system's number of each worker's CPU.
    uint16_t *order; ///< A row a worker: all workers, nearest first and itself last.
};

/// `allowed` must not be empty. False without memory.
bool weft__placement_init(struct placement *placement, uint32_t workers,
                          const struct cpu_mask *allowed, const weft_allocator *allocator);
void weft__placement_free(struct placement *placement, const weft_allocator *allocator);

static inline const uint16_t *placement_order(const struct placement *placement, uint32_t worker) {
    return placement->order ? placement->order + (size_t)worker * placement->workers : NULL;
}

#endif

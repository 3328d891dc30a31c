// The CPUs that the process may use.
#ifndef WEFT_JOBS_CPUS_H
#define WEFT_JOBS_CPUS_H

#include "jobs/cpu_mask.h"

/// Gets this thread's affinity mask, or the one that it had before a pool pinned it.
void weft__allowed_cpus(struct cpu_mask *allowed);
/// Counts the CPUs of the mask, capped by the cgroup's quota.
uint32_t weft__usable_cpu_count(const struct cpu_mask *allowed);

/// Pins this thread to some of the `allowed` CPUs. That mask must outlast the thread.
bool weft__pin_this_thread(const uint32_t *cpus, uint32_t count, const struct cpu_mask *allowed);
bool weft__this_thread_is_pinned(void);

#endif

// How many CPUs the process may use.
#ifndef WEFT_JOBS_CPUS_H
#define WEFT_JOBS_CPUS_H

#include <stdint.h>

/// Returns the process's cgroup quota in CPUs, rounded up, or UINT32_MAX if it has none. `root` is
/// put before /proc and /sys.
uint32_t weft__cgroup_cpus(const char *root);

#endif

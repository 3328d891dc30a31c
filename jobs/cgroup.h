// The CPU quota of the process's cgroup.
#ifndef WEFT_JOBS_CGROUP_H
#define WEFT_JOBS_CGROUP_H

#include <stdint.h>

/// Returns the quota in CPUs, rounded up, or UINT32_MAX if there is none. `root` is put before
/// every path that is read.
uint32_t weft__cgroup_cpus(const char *root);

#endif

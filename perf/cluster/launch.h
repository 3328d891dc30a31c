// Getting a command its ranks: by joining a launcher's job, or by starting one on this machine.
#ifndef PERF_CLUSTER_LAUNCH_H
#define PERF_CLUSTER_LAUNCH_H

#include "perf/cluster/job.h"

enum { MAX_RANKS = 1 << 20, MAX_LOCAL_RANKS = 256 };

typedef struct launch {
    job job;
    bool launched;       ///< By mpirun, srun or their like.
    uint64_t rank, size; ///< As that launcher says; a size of 0 is unknown.
    int stderr_copy;     ///< While a later rank's own goes nowhere; else -1.
} launch;

/// Joins a launcher's job, if there is one. Only its first process then prints.
launch launch_begin(void);

/// Makes sure that the job has so many ranks; 0 is as many as were launched. If none was launched
/// and several are wanted, it becomes a launcher of this command, and does not return. Otherwise it
/// returns EXIT_SUCCESS, or a status after complaining.
int launch_ranks(launch *self, uint64_t ranks, int argc, char **argv);

/// Returns the status.
int launch_end(const launch *self, int status);

/// A rank's share of the machine's CPUs.
uint64_t launch_default_workers(const launch *self);

/// Sets the environment in which either MPI's launcher keeps so many ranks on this machine.
void keep_ranks_local(uint64_t ranks);

#endif

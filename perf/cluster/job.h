// The ranks that run a command together. job_mpi.c defines these with MPI, and job_alone.c without.
#ifndef PERF_CLUSTER_JOB_H
#define PERF_CLUSTER_JOB_H

#include <weft/cluster.h>

typedef struct job {
    uint32_t rank, ranks;
    uint32_t ranks_here; ///< On this machine.
} job;

/// The MPI that this program was built with, and its launcher; NULL if there is none.
extern const char *const job_library, *const job_launcher;

/// Joins the job that a launcher has started. Until then, this process is a job of its own.
job job_join(void);
void job_leave(void);

// These are collective.

/// Narrows the calls below to the first so many ranks, and returns whether this is one of them.
bool job_narrow(uint32_t ranks);
/// Waits, asleep, until all ranks have come, and undoes that.
void job_widen(void);

weft_transport job_transport(void);
uint64_t job_sum(uint64_t own);
uint64_t job_most(uint64_t own);

static inline bool job_all(bool own) {
    return !job_sum(!own);
}

#endif

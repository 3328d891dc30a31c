// A job of MPI's. Any failure of MPI ends it.
#include "perf/cluster/job.h"

#include <time.h>
#include <weft/mpi.h>

#if defined(OPEN_MPI)
const char *const job_library = "Open MPI";
#elif defined(MPICH)
const char *const job_library = "MPICH";
#else
const char *const job_library = "its MPI";
#endif
const char *const job_launcher = BENCH_MPIEXEC;

static bool joined;
static MPI_Comm team;

job job_join(void) {
    // Under a launcher that it does not know, Open MPI then starts no daemon of its own.
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    int provided, rank, ranks, ranks_here;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    joined = true;
    team = MPI_COMM_WORLD;
    MPI_Comm_rank(team, &rank);
    MPI_Comm_size(team, &ranks);
    MPI_Comm machine;
    MPI_Comm_split_type(team, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &ranks_here);
    MPI_Comm_free(&machine);
    return (job){(uint32_t)rank, (uint32_t)ranks, (uint32_t)ranks_here};
}

void job_leave(void) {
    if (!joined) return;
    MPI_Barrier(MPI_COMM_WORLD); // A launcher would kill rank 0 before it has said why all failed.
    MPI_Finalize();
}

bool job_narrow(uint32_t ranks) {
    if (!joined) return true;
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, (uint32_t)rank < ranks, rank, &team);
    return (uint32_t)rank < ranks;
}

// MPI_Barrier() would spin, on a CPU that the others are being timed on.
void job_widen(void) {
    if (!joined) return;
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; !done; MPI_Test(&request, &done, MPI_STATUS_IGNORE))
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    MPI_Comm_free(&team);
    team = MPI_COMM_WORLD;
}

weft_transport job_transport(void) {
    return joined ? weft_mpi_transport(&team) : (weft_transport){0};
}

static uint64_t reduce(uint64_t own, MPI_Op operation) {
    if (joined) MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_UINT64_T, operation, team);
    return own;
}

uint64_t job_sum(uint64_t own) {
    return reduce(own, MPI_SUM);
}

uint64_t job_most(uint64_t own) {
    return reduce(own, MPI_MAX);
}

// A launcher is known by its variables, since MPI cannot tell another MPI's from none.
#include "perf/cluster/launch.h"

#include "perf/output.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>
#include <weft/jobs.h>

/// Open MPI's, MPICH's, Slurm's, and that of any other with PMIx. Slurm sets the rank's in a batch
/// script too, where nothing has been launched.
static const struct {
    const char *sign, *rank, *size;
} launchers[] = {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                 {"PMI_SIZE", "PMI_RANK", "PMI_SIZE"},
                 {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
                 {"PMIX_RANK", "PMIX_RANK", "PMIX_SIZE"}};

static uint64_t number_in(const char *variable) {
    const char *const text = getenv(variable);
    return text ? strtoull(text, NULL, 10) : 0;
}

static void fall_silent(launch *self) {
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere < 0) return;
    self->stderr_copy = dup(STDERR_FILENO);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
}

launch launch_begin(void) {
    launch self = {.job = {.ranks = 1, .ranks_here = 1}, .stderr_copy = -1};
    for (size_t i = 0; !self.launched && i < sizeof launchers / sizeof *launchers; i++) {
        self.launched = getenv(launchers[i].sign);
        if (self.launched)
            self.rank = number_in(launchers[i].rank), self.size = number_in(launchers[i].size);
    }
    if (self.launched && self.size != 1) self.job = job_join();
    if (self.rank || self.job.rank) fall_silent(&self);
    return self;
}

void keep_ranks_local(uint64_t ranks) {
    static const char *const settings[][2] = {
        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
        {"OMPI_MCA_hwloc_base_binding_policy", "none"}, // Else a rank's pool gets one core.
        {"OMPI_MCA_plm", "isolated"},
        {"OMPI_MCA_ras", "^slurm"},
        {"OMPI_MCA_pml", "ob1"},
        {"OMPI_MCA_btl", "self,vader"},
        {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"}, // Containers forbid the others.
        {"OMPI_MCA_oob_tcp_if_include", "lo"},
        {"OMPI_MCA_orte_execute_quiet", "1"},
        {"HYDRA_LAUNCHER", "fork"},
        {"HYDRA_IFACE", "lo"},
        {"UCX_TLS", "self,sm"}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        setenv(settings[i][0], settings[i][1], 0);
    if (ranks > weft_available_cpus()) setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
}

static uint64_t share_of(uint64_t cpus, uint64_t ranks) {
    return cpus > ranks ? cpus / ranks : 1;
}

static int start_ranks(uint64_t ranks, int argc, char **argv) {
    if (!job_launcher)
        return !complain("--ranks needs MPI, which this build lacks; install libopenmpi-dev and "
                         "build again, as ./dev bench does");
    if (ranks > MAX_LOCAL_RANKS) {
        complain("at most %d ranks are started on one machine; start more with mpirun or srun",
                 MAX_LOCAL_RANKS);
        return EXIT_USAGE;
    }
    char program[PATH_MAX], count[24];
    char **const words = calloc((size_t)argc + 5, sizeof *words);
    if (words && !uv_exepath(program, &(size_t){sizeof program})) {
        snprintf(count, sizeof count, "%" PRIu64, ranks);
        memcpy((void *)words, (char *[]){(char *)job_launcher, "-n", count, program},
               4 * sizeof *words);
        memcpy((void *)(words + 4), (void *)argv, (size_t)argc * sizeof *words);
        keep_ranks_local(ranks);
        execvp(job_launcher, words);
    }
    complain("cannot start %s: %s", job_launcher, strerror(errno));
    free((void *)words);
    return EXIT_FAILURE;
}

int launch_ranks(launch *self, uint64_t ranks, int argc, char **argv) {
    if (!self->launched) return ranks > 1 ? start_ranks(ranks, argc, argv) : EXIT_SUCCESS;
    const uint32_t joined = self->job.ranks;
    if (self->size > joined) {
        complain("the launcher started %" PRIu64 " processes, but they are %s; use %s", self->size,
                 job_library ? "not one MPI job, as under another MPI's launcher"
                             : "no job, since this build has no MPI",
                 job_library ? job_launcher : "a build with MPI");
        return EXIT_USAGE;
    }
    if (ranks && ranks != joined) {
        complain("--ranks is %" PRIu64 ", but the job has %u; change one, or drop --ranks", ranks,
                 joined);
        return EXIT_USAGE;
    }
    if (self->stderr_copy >= 0) dup2(self->stderr_copy, STDERR_FILENO); // For a crash's last words.
    return EXIT_SUCCESS;
}

int launch_end(const launch *self, int status) {
    fflush(stdout);
    job_leave();
    // The launcher kills all when one fails, and nothing joins this one to the first, which says
    // why.
    if (status && self->rank && self->job.ranks == 1) sleep(1);
    return status;
}

/// Slurm has bound each rank to its share already.
uint64_t launch_default_workers(const launch *self) {
    return share_of(weft_available_cpus(),
                    getenv("SLURM_CPUS_PER_TASK") ? 1 : self->job.ranks_here);
}

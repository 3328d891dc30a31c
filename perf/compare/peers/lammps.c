// LAMMPS, run as a program on one core. It takes its commands through a pipe, and answers each
// step through another, so its start-up is not timed.
#define _GNU_SOURCE
#include "perf/cluster/launch.h"
#include "perf/cluster/rows.h"
#include "perf/compare/libraries.h"
#include "perf/compare/melt.h"

// The guard lets tools read this file where LAMMPS is not installed.
#ifdef COMPARE_HAVE_LAMMPS
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct lammps {
    pid_t process;
    FILE *commands, *answers;
    uint64_t ticks;
    double temperature;
} lammps;

static void write_atoms(FILE *file, uint64_t count) {
    const uint64_t cells = melt_cells(count);
    fprintf(file, "melt\n\n%" PRIu64 " atoms\n1 atom types\n", count);
    for (const char *axis = "xyz"; *axis; axis++)
        fprintf(file, "0 %.17g %clo %chi\n", (double)cells * MELT_CELL_SIDE, *axis, *axis);
    fputs("\nMasses\n\n1 1\n", file);
    for (int velocities = 0; velocities < 2; velocities++) {
        fputs(velocities ? "\nVelocities\n\n" : "\nAtoms\n\n", file);
        uint64_t dice = MELT_SEED;
        for (uint64_t nth = 0; nth < count; nth++) {
            const melt_atom atom = melt_start(cells, nth, &dice);
            const double *const v = velocities ? atom.velocity : atom.position;
            fprintf(file, "%" PRIu64 "%s %.17g %.17g %.17g\n", nth + 1, velocities ? "" : " 1",
                    v[0], v[1], v[2]);
        }
    }
}

static FILE *file_of_atoms(uint64_t count) {
    FILE *const atoms = tmpfile();
    compare_require(atoms, "make a file for LAMMPS");
    write_atoms(atoms, count);
    compare_require(!fflush(atoms), "write the atoms for LAMMPS");
    return atoms;
}

static void write_input(FILE *input, const char *atoms, int ticks) {
    fprintf(input,
            "units lj\nread_data %s\npair_style lj/cut %g\npair_coeff 1 1 1 1\n"
            "neighbor 0.3 bin\nneigh_modify every 1 delay 0 check yes\ntimestep %g\n"
            "fix 1 all nve\nrun %d post no\n",
            atoms, MELT_CUTOFF, MELT_STEP, ticks);
}

#ifdef COMPARE_RANKS
/// By its own clock, which leaves out its start. NaN if the launcher is of another MPI than its
/// own.
static double ms_on_two_ranks(size_t count) {
    FILE *const atoms = file_of_atoms(count), *const input = tmpfile();
    compare_require(input, "make a file for LAMMPS");
    char text[1024];
    snprintf(text, sizeof text, "/proc/%d/fd/%d", getpid(), fileno(atoms));
    write_input(input, text, RANKED_TICKS);
    compare_require(!fflush(input), "write the input for LAMMPS");
    keep_ranks_local(2);
    snprintf(text, sizeof text,
             "OMP_NUM_THREADS=1 '" BENCH_MPIEXEC "' -n 2 '" COMPARE_LAMMPS_PROGRAM
             "' -log none -in /proc/%d/fd/%d </dev/null | grep ' on 2 procs'",
             getpid(), fileno(input));
    const double seconds = number_from(text, "Loop time of ");
    fclose(atoms);
    fclose(input);
    return seconds * 1e3 / RANKED_TICKS;
}

double gauge_melt_against_lammps(const compare_setting *setting) {
    return ratio_of_jobs(melt_ms_on_two_ranks, ms_on_two_ranks, setting->count);
}
#endif

/// The program finds the atoms' file as its descriptor 3.
static void start(lammps *l, FILE *atoms) {
    int in[2], out[2];
    compare_require(!pipe2(in, O_CLOEXEC) && !pipe2(out, O_CLOEXEC), "make pipes for LAMMPS");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(atoms), 3);
    // Open MPI then starts no daemon, and uses no network.
    char *const arguments[] = {"env",
                               "OMP_NUM_THREADS=1",
                               "OMPI_MCA_ess_singleton_isolated=1",
                               "OMPI_MCA_btl=self",
                               COMPARE_LAMMPS_PROGRAM,
                               "-log",
                               "none",
                               "-screen",
                               "none",
                               NULL};
    compare_require(!posix_spawnp(&l->process, "env", &actions, NULL, arguments, environ),
                    "start LAMMPS");
    posix_spawn_file_actions_destroy(&actions);
    close(in[0]);
    close(out[1]);
    l->commands = fdopen(in[1], "w");
    l->answers = fdopen(out[0], "r");
    compare_require(l->commands && l->answers, "open the pipes to LAMMPS");
}

static void await_temperature(lammps *l) {
    fputs("print \"$(temp:%.17g)\" append /dev/stdout\n", l->commands);
    char line[64], *end = line;
    if (!fflush(l->commands) && fgets(line, sizeof line, l->answers))
        l->temperature = strtod(line, &end);
    compare_require(end != line, "get an answer from LAMMPS");
}

static void *create(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    if (setting->workers != 1) return NULL;
    lammps *const l = compare_allocate(1, sizeof *l);
    FILE *const atoms = file_of_atoms(setting->count);
    start(l, atoms);
    write_input(l->commands, "/dev/fd/3", 0);
    await_temperature(l);
    fclose(atoms);
    return l;
}

static void step(void *state) {
    lammps *const l = state;
    fprintf(l->commands, "run %d pre no post no\n", MELT_TICKS_A_STEP);
    await_temperature(l);
    l->ticks += MELT_TICKS_A_STEP;
}

static uint64_t checksum(void *state) {
    const lammps *const l = state;
    return melt_checksum(l->ticks, l->temperature);
}

static void destroy(void *state) {
    lammps *const l = state;
    fclose(l->commands);
    waitpid(l->process, NULL, 0);
    fclose(l->answers);
    free(l);
}

static const compare_contender contenders[] = {
    {"melt", create, step, checksum, .destroy = destroy},
    {0},
};

const compare_library compare_lammps = {"LAMMPS", COMPARE_LAMMPS_VERSION, NULL, {contenders}};
#endif

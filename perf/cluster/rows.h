// The cluster's rows of the comparison. Those on ranks start a job for each figure, since a rank
// that waits for its turn would spin while its rival is timed.
#ifndef PERF_CLUSTER_ROWS_H
#define PERF_CLUSTER_ROWS_H

#include "perf/compare/contender.h"

enum { RANKED_TICKS = 100 };

extern const compare_contender compare_weft_tiles[];

/// The median ratio of a few pairs of jobs, or NaN if one failed. So is each gauge.
double ratio_of_jobs(double (*own_ms)(size_t count), double (*rival_ms)(size_t count),
                     size_t count);

/// For a tick, in 8 tiles.
double melt_ms_on_two_ranks(size_t atoms);

/// `melt` in 8 tiles on 2 ranks, over the same on 1.
double gauge_melt_on_ranks(const compare_setting *setting);
/// The same, over LAMMPS on 2 ranks (peers/lammps.c).
double gauge_melt_against_lammps(const compare_setting *setting);
/// A crowded `flock` on 2 ranks with balancing, over the same without.
double gauge_balancing(const compare_setting *setting);

/// Runs a command of the shell's, and returns the number that follows a text in its output, or NaN.
double number_from(const char *command, const char *text);

#endif

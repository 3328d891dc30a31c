// What is measured, at which sizes, and what Weft must reach.
#ifndef PERF_COMPARE_TRIAL_H
#define PERF_COMPARE_TRIAL_H

#include "perf/compare/contender.h"

enum { TRIAL_MAX_TARGETS = 4 };

/// The greatest allowed ratio of the subject's cost to a rival's, each for one unit of its count.
typedef struct target {
    double limit; ///< 0 ends a list.
    /// Names another library's contender. If NULL, the rival is Weft itself in the trial with
    /// these changes; a zero changes nothing.
    const char *rival;
    const char *workload;
    size_t count;
    uint32_t workers, columns;
    compare_variant variant;
    bool linear;
    bool bytes; ///< Compares memory, not time.
} target;

/// One row of the comparison. Every library that has the workload at this setting takes part.
typedef struct trial {
    const char *workload;
    const char *group; ///< A second name that selects it.
    compare_setting setting;
    size_t quick_count;
    const char *unit;
    target targets[TRIAL_MAX_TARGETS];
    double step_ns;      ///< The nanoseconds in a unit, if that is for a whole step.
    size_t steps;        ///< In each sample; default: enough for a few milliseconds.
    const char *subject; ///< The library that is judged; default: Weft.
    bool per_column;     ///< A unit is one column of one entity.
    bool no_peers;       ///< No other library takes part.
    bool cpu_time;       ///< Counts the process's CPU time, not the clock's.
    bool best_of_five;   ///< Divides the best samples, not the median of the pairs.
    /// Replaces the timing: the figure that this returns must not pass the first target's limit.
    double (*gauge)(const compare_setting *setting);
} trial;

/// NULL past the last.
const trial *trial_at(size_t index);

/// The trial at its small size, with its rivals' counts scaled alike.
trial trial_quick(const trial *full);

typedef struct label {
    char text[96];
} label;

/// Such as "systems 6k conflicting 2w". With `other`, only the parts that differ from it.
label trial_label(const char *workload, const compare_setting *setting, const trial *other);

#endif

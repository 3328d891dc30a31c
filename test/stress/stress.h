// Running random programs: against linear mode, and with allocations failing.
#ifndef WEFT_STRESS_STRESS_H
#define WEFT_STRESS_STRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// What the programs reached. Each is counted for one run of a program, but for the last few, which
/// linear mode never does.
#define STRESS_FEATURES(X)                                                                         \
    X(TICKS, "ticks")                                                                              \
    X(ROWS, "rows visited")                                                                        \
    X(COMMANDS, "commands applied")                                                                \
    X(DROPPED, "commands dropped")                                                                 \
    X(PENDING, "pending entities used")                                                            \
    X(EVENTS, "events read")                                                                       \
    X(LOST, "events lost to a bound")                                                              \
    X(REMOVALS, "removals read")                                                                   \
    X(PAIRS, "pairs read")                                                                         \
    X(BY_DEPTH, "pairs visited by depth")                                                          \
    X(STAMPS, "stamps read")                                                                       \
    X(CHANGED, "changed rows")                                                                     \
    X(TOGGLES, "direct toggles")                                                                   \
    X(PASSES, "nested passes")                                                                     \
    X(RANGES, "nested ranges")                                                                     \
    X(REDUCTIONS, "reductions")                                                                    \
    X(HOOKS, "membership hooks")                                                                   \
    X(HOOK_CHANGES, "changes made in hooks")                                                       \
    X(ATTACHED, "owning values attached")                                                          \
    X(ALONE, "exclusive phases")                                                                   \
    X(FAILED, "systems that failed")                                                               \
    X(VIOLATIONS, "access violations")                                                             \
    X(DISABLED, "skips: disabled")                                                                 \
    X(RATE, "skips: rate")                                                                         \
    X(SHOULD_RUN, "skips: should_run")                                                             \
    X(UNCHANGED, "skips: unchanged")                                                               \
    X(AFTER_FAILURE, "skips: after a failure")                                                     \
    X(PAUSES, "ticks in parts")                                                                    \
    X(COMPACTIONS, "compactions")                                                                  \
    X(LATE_SYSTEMS, "systems added or removed later")                                              \
    X(ROLLBACKS, "rollbacks")                                                                      \
    X(LOADS, "rollbacks through saved bytes")                                                      \
    X(DELTAS, "deltas applied between rollbacks")                                                  \
    X(STRANGERS, "commits whose id another entity had taken")                                      \
    X(FLOAT_MODES, "ticks in another floating-point mode")                                         \
    X(NEIGHBOURS, "neighbours found")                                                              \
    X(LETTERS, "letters opened")                                                                   \
    X(REPARENTED, "parents set by command")                                                        \
    X(INSTANTIATED, "trees copied by command")                                                     \
    X(DEPTH_PASSES, "passes down and up a tree")                                                   \
    X(DEFERRED_HOOKS, "calls of hooks that may be deferred")                                       \
    X(CHAINS, "chains fused")                                                                      \
    X(PHASES, "commands applied in phases")                                                        \
    X(FALLBACKS, "serial fallbacks")                                                               \
    X(PARTS, "parts run by the host")                                                              \
    X(INLINE_TASKS, "tasks run inline")                                                            \
    X(LATE_TASKS, "tasks run late")                                                                \
    X(REFUSED_TASKS, "tasks refused")

#define STRESS_FEATURE_ID(id, name) REACHED_##id,
enum feature { STRESS_FEATURES(STRESS_FEATURE_ID) FEATURES };

#define FIRST_OF_EPILOGUES REACHED_NEIGHBOURS // They go on up to REACHED_CHAINS.

const char *feature_name(enum feature feature);

/// Lists the epilogues (epilogue.h); NULL past the last.
const char *epilogue_name(size_t index);
bool epilogue_has_own_worlds(const char *name);

enum { POOLS = 3, FAULT_SIZE = 1024 };

/// Zero it to begin. It keeps its pools from one program to the next.
struct stress {
    bool verbose;  // Prints each program, and all that its runs note.
    bool no_pools; // Keeps to one thread, where a seed always does the same.
    bool one_way;  // Each program is run in linear mode and in one other way.
    /// Every program gets just this epilogue (none, if it is ""), and only its allocations fail.
    const char *only_epilogue;
    uint32_t runs_skipped; // After each that has an allocation fail.
    uint64_t programs, runs, refusals;
    uint64_t reached[FEATURES];
    char fault[FAULT_SIZE]; // The first.
    struct weft_pool *pools[POOLS];
};

/// Runs a program in every manner, and returns whether all agreed with linear mode.
bool stress_compare(struct stress *stress, uint64_t seed);

/// Runs a program again for each allocation that it makes, with that one failing, and returns
/// whether it came through every time.
bool stress_fail_allocations(struct stress *stress, uint64_t seed);

void stress_end(struct stress *stress);

#endif

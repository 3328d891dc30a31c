// What a library supplies to be measured. Contenders of one workload that take the same steps at
// the same size must end with the same checksum, whatever their workers.
#ifndef PERF_COMPARE_CONTENDER_H
#define PERF_COMPARE_CONTENDER_H

#include <weft/base.h>

WEFT_BEGIN_C

enum { COMPARE_MAX_COLUMNS = 16 };
enum { COMPARE_FRAME_NS = 16666667 }; ///< The length of a step of `idle`.

typedef enum compare_variant {
    COMPARE_PLAIN,
    COMPARE_AT_ONCE,
    COMPARE_BY_COMMANDS,
    COMPARE_SINGLY,
    COMPARE_BATCHED, ///< Where the library has a call for many ids.
    COMPARE_BY_SET,
    COMPARE_IN_SYSTEM,
    COMPARE_AFTER_TOGGLES,  ///< Which were undone.
    COMPARE_AMONG_DISABLED, ///< Other rows of each chunk are.
    COMPARE_BY_TURNS,       ///< Two components, or two sets of them, alternate.
    COMPARE_BY_ACCESSOR,
    COMPARE_PARALLEL, ///< By the call that takes an executor.
    COMPARE_SERIAL,
    COMPARE_BY_RUNS, ///< With WEFT_EACH_RUN.
    COMPARE_CHAINED,
    COMPARE_UNCHAINED, ///< With `.no_chains`.
    COMPARE_BY_MAIL,
    COMPARE_BY_EVENTS,
    COMPARE_RESIDENT,
    COMPARE_FROM_PREFAB,
    COMPARE_IN_8_TILES,
    COMPARE_IN_64_TILES,
    // The variants above are ways to do one work. Each of these is a work of its own.
    COMPARE_INDEPENDENT,
    COMPARE_CONFLICTING,
    COMPARE_SKIPPED,
    COMPARE_QUERIED,
    COMPARE_UNIFORM,
    COMPARE_CLUMPED,
    COMPARE_REPARENTED,
    COMPARE_VARIANTS,
} compare_variant;

typedef struct compare_setting {
    size_t count;
    uint32_t workers; ///< 0 is linear mode.
    compare_variant variant;
    bool shuffled;    ///< The structural workloads visit the ids in random order, not spawn order.
    uint32_t columns; ///< Of their entities, up to COMPARE_MAX_COLUMNS; 0 is the usual two.
} compare_setting;

/// How many columns an entity has besides its position and velocity. Each is a vec3, which starts
/// as the velocity does.
static inline size_t compare_extra_columns(const compare_setting *setting) {
    return setting->columns ? setting->columns - 2 : 0;
}

/// A task library, as the job workloads and the threaded array loops use it. Each call returns
/// when its work has ended. One that the library has no fair way to make is NULL.
typedef struct compare_threads {
    void *(*create)(uint32_t workers);
    void (*destroy)(void *team);
    /// Divides [0, count) among the workers.
    void (*split)(void *team, size_t count, void (*body)(size_t, size_t, void *), void *arg);
    /// Forks and joins two calls of `piece`, `times` times over.
    void (*pairs)(void *team, size_t times, void (*piece)(void *), void *arg);
    /// Queues `count` calls of compare_empty_job(arg) from one thread. The trees go with it.
    void (*submit)(void *team, size_t count, void *arg);
    // The trees of perf/scenes/trees.h.
    uint64_t (*fib)(void *team, unsigned n);
    uint64_t (*skynet)(void *team, unsigned depth);
    uint64_t (*nqueens)(void *team, unsigned n);
} compare_threads;

/// One library's version of one workload.
typedef struct compare_contender {
    const char *workload;
    /// Returns the state, or NULL if it has no version of this setting. `threads` is its library's.
    void *(*create)(const compare_setting *setting, const compare_threads *threads);
    void (*step)(void *state); ///< The only call that is timed.
    /// Called once, after the last step. It may change the state.
    uint64_t (*checksum)(void *state);
    void (*destroy)(void *state);
    void (*prepare)(void *state); ///< Optional; called before each step.
    size_t (*bytes)(void *state); ///< Optional; the memory that the last step took.
    const char *style;            ///< Optional; tells a library's versions of a workload apart.
} compare_contender;

/// Each list ends with a null workload.
typedef struct compare_library {
    const char *name;
    const char *version;
    const compare_threads *threads;
    const compare_contender *lists[32];
} compare_library;

/// Ends the process with status 1 unless `ok`: a benchmark that cannot do its work has no result.
void compare_require(bool ok, const char *what);

/// Returns zeroed memory, aligned to a cache line, for free().
void *compare_allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));

/// Returns 0 to count - 1 in one fixed random order, for free().
uint32_t *compare_shuffled(size_t count);

/// Puts ids in that order.
void compare_shuffle(uint64_t *ids, size_t count);

WEFT_END_C

#endif

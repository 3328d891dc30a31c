// The table of trials. Sizes and targets live here and nowhere else.
#include "perf/cluster/rows.h"
#include "perf/compare/gauges.h"
#include "perf/compare/trial.h"

enum { K = 1000, M = 1000 * K };

// clang-format off
#define ROW(name, size, quick, threads, per) \
    .workload = (name), .setting.count = (size), .quick_count = (quick), \
    .setting.workers = (threads), .unit = (per)
#define ENTITIES(name, size, threads) ROW(name, size, (size) / 200, threads, "ns/entity")
#define TREE(name, size, quick, threads) ROW(name, size, quick, threads, "ms/run"), .step_ns = 1e6
#define SCENE(name, size, quick) ROW(name, size, quick, 2, "ms/tick"), .step_ns = 1e6
#define SYSTEMS(size, threads, kind) \
    ROW("systems", size, (size) / 50, threads, "ns/system"), .setting.variant = COMPARE_##kind
// Left to the calibration, a slow peer would cut every sample down to a few cold ticks.
#define THOUSANDS(threads, kind) SYSTEMS(6 * K, threads, kind), .steps = 64
// Ten times the count may cost 13 times the time, and 10.5 times the memory.
#define GROWTH(name, size, quick, per) \
    ROW(name, size, quick, 1, per), .group = "growth", .steps = 1, \
    .targets = {{1.3, .count = (size) / 10}, {1.05, .count = (size) / 10, .bytes = true}}
#define MEMORY(name, size, quick, per, function, most) \
    ROW(name, size, quick, 1, per), .group = "memory", .gauge = (function), .targets = {{.limit = (most)}}
#define CHAINED(name, size, quick, threads) \
    ROW(name, size, quick, threads, "ns/entity"), .setting.variant = COMPARE_CHAINED, .group = "chains", \
    .no_peers = true, .targets = {{1.03, .variant = COMPARE_UNCHAINED}}
#define WAY(name, size, way) ENTITIES(name, size, 1), .setting.variant = COMPARE_##way
#define SPARSE(way) \
    ROW("sparse-change", M, 5 * K, 1, "us/tick"), .step_ns = 1e3, .setting.variant = COMPARE_##way
#define ON_EXECUTOR(name) \
    ENTITIES(name, M, 2), .setting.variant = COMPARE_PARALLEL, .group = "executor", \
    .targets = {{1, .variant = COMPARE_SERIAL}}
#define SEARCH(name, layout, ratio) \
    ROW(name, 200 * K, 2 * K, 1, "ns/point"), .setting.variant = COMPARE_##layout, .group = "space", \
    .steps = 1, .targets = {VS(ratio, "nanoflann")}
#define TILED(threads, tiles) \
    ROW("melt", 32 * K, 500, threads, "ms/20 ticks"), .step_ns = 1e6, .steps = 1, .group = "cluster", \
    .setting.variant = COMPARE_IN_##tiles##_TILES
#define ON_RANKS(name, size, quick, against, function, most) \
    ROW(name, size, quick, 1, against), .group = "cluster", .gauge = (function), .targets = {{.limit = (most)}}
#define TYPED .group = "cpp", .subject = "Weft C++", .targets = {VS(1.05, "Weft")}
#define SHUFFLED .setting.shuffled = true
#define TEN_COLUMNS .setting.columns = 10
// Nearly equal work, which may cost at most `ratio` times its neighbour.
#define CLIFF(ratio, neighbour) .group = "cliffs", .no_peers = true, .targets = {{(ratio), neighbour}}

#define VS(ratio, name) {.limit = (ratio), .rival = (name)}
#define OWN_1W(ratio) {.limit = (ratio), .workers = 1}
#define EACH_OF_100 {.limit = 2, .count = 100}
#define A_RUN {.limit = 1, .variant = COMPARE_INDEPENDENT}
#define LINEAR {.limit = 1 / 1.6, .linear = true}

static const trial trials[] = {
    {ENTITIES("chain", 4 * M, 1), .targets = {VS(1.25, "arrays by chunk")}},
    {ENTITIES("chain", 4 * M, 2), .targets = {VS(1.25, "OpenMP by chunk")}},
    {ENTITIES("chain-O2", 4 * M, 1), .group = "flags", .targets = {VS(1, "arrays by system")}},
    {ENTITIES("chain-O2-guide", 4 * M, 1), .group = "flags", .targets = {VS(1, "arrays by system")}},
    {ENTITIES("chain-O3", 4 * M, 1), .group = "flags", .targets = {VS(0.85, "arrays by system")}},
    {ENTITIES("chain-native", 4 * M, 1), .group = "flags", .targets = {VS(0.5, "arrays by system")}},
    {ENTITIES("chain-native", 4 * M, 2), .group = "flags", .targets = {VS(0.5, "OpenMP by system")}},
    {ENTITIES("seven", M, 1), .steps = 5, .targets = {VS(0.9, "flecs")}},
    {ENTITIES("seven", M, 2), .steps = 5},
    {ENTITIES("seven", 16 * K, 1), .steps = 20, .targets = {VS(1, "flecs")}},
    {ENTITIES("seven", 16 * K, 2), .steps = 20},
    {ENTITIES("mixed", 100 * K, 1), .targets = {VS(1.05, "arrays")}},
    {ENTITIES("mixed", 100 * K, 2), .targets = {VS(1.05, "OpenMP")}},
    {ENTITIES("iterate", 10 * K, 1), .targets = {VS(1.1, "arrays")}},
    {ENTITIES("iterate", 10 * K, 2), .targets = {OWN_1W(1.15)}},
    {ENTITIES("iterate", M, 1), .targets = {VS(1.1, "arrays")}},
    {ENTITIES("iterate", M, 2), .targets = {OWN_1W(1.15)}},
    {ENTITIES("fragmented", 100 * K, 1), .targets = {VS(1.25, "arrays")}},
    {ENTITIES("half-disabled", 100 * K, 1), .targets = {VS(1.1, "arrays")}},
    {WAY("half-disabled", 100 * K, BY_RUNS)},
    {WAY("iterate", 10 * K, BY_RUNS), .targets = {VS(1.1, "arrays")}},
    {ENTITIES("toggle", 100 * K, 1), .targets = {VS(0.6, "EnTT")}},
    {SPARSE(SINGLY), .targets = {VS(0.5, "EnTT")}},
    {SPARSE(BATCHED), .targets = {VS(0.5, "EnTT")}},
    {SPARSE(BY_SET), .targets = {VS(1.2, "EnTT")}},
    {ENTITIES("spawn", 100 * K, 1), .targets = {VS(0.8, "EnTT")}},
    {ENTITIES("spawn", 100 * K, 1), SHUFFLED},
    {ENTITIES("spawn", 100 * K, 1), TEN_COLUMNS},
    {ENTITIES("despawn", 100 * K, 1), .targets = {VS(0.45, "EnTT")}},
    {ENTITIES("despawn", M, 1), SHUFFLED},
    {ENTITIES("despawn", 100 * K, 1), TEN_COLUMNS},
    {ENTITIES("spawn-bulk", 100 * K, 1), .targets = {VS(0.1, "EnTT")}},
    {ENTITIES("spawn-bulk", M, 1), SHUFFLED, .targets = {VS(0.3, "EnTT")}},
    {WAY("add-remove", 100 * K, AT_ONCE), .targets = {VS(2.3, "EnTT")}},
    {WAY("add-remove", M, AT_ONCE), SHUFFLED, .targets = {VS(2.3, "EnTT")}},
    {WAY("add-remove", 100 * K, AT_ONCE), TEN_COLUMNS},
    {WAY("add-remove", 100 * K, BATCHED), .targets = {VS(1, "EnTT")}},
    {WAY("add-remove", M, BATCHED), SHUFFLED, .targets = {VS(1, "EnTT")}},
    {WAY("add-remove", 100 * K, BATCHED), TEN_COLUMNS},
    {WAY("add-remove", 100 * K, RESIDENT), .targets = {VS(0.9, "EnTT")}},
    {WAY("add-remove", M, RESIDENT), SHUFFLED, .targets = {VS(0.9, "EnTT")}},
    {WAY("add-remove", 100 * K, BY_COMMANDS), .targets = {VS(3, "EnTT")}},
    {WAY("get", M, SINGLY)},
    {WAY("get", M, BY_ACCESSOR), .targets = {VS(1.15, "EnTT")}},
    {WAY("get", M, BATCHED), .targets = {VS(1, "EnTT")}},

    {WAY("get", 10 * K, IN_SYSTEM), CLIFF(1.3, .variant = COMPARE_SINGLY)},
    {WAY("get", M, IN_SYSTEM), CLIFF(1.3, .variant = COMPARE_SINGLY)},
    {WAY("get", 10 * K, AFTER_TOGGLES), CLIFF(1.3, .variant = COMPARE_SINGLY)},
    {WAY("get", 10 * K, AMONG_DISABLED), CLIFF(1.3, .variant = COMPARE_SINGLY)},
    {WAY("add-remove", 100 * K, BY_TURNS), CLIFF(1.3, .variant = COMPARE_AT_ONCE)},
    {WAY("spawn-kinds", 100 * K, BY_TURNS), CLIFF(1.3, .variant = COMPARE_SINGLY)},
    {ROW("spawn", 100 * K, 500, 1, "ns/column"), .setting.columns = 15, .per_column = true,
     CLIFF(1.3, .columns = 12)},
    {ENTITIES("few-disabled", 100 * K, 1), CLIFF(1.3, .workload = "iterate")},
    {WAY("few-disabled", 100 * K, BY_RUNS), CLIFF(1.3, .workload = "iterate")},
    {WAY("write", 10 * K, BY_SET), CLIFF(1.8, .variant = COMPARE_SINGLY)},

    {CHAINED("chain", 4 * M, 20 * K, 1)},
    {CHAINED("chain", 4 * M, 20 * K, 2)},
    {CHAINED("chain", 16 * K, K, 1)},
    {CHAINED("seven", M, 5 * K, 1)},
    {CHAINED("seven", M, 5 * K, 2)},
    {CHAINED("seven", 16 * K, K, 1)},
    {CHAINED("seven", 16 * K, K, 2)},
    {CHAINED("mixed", 100 * K, 500, 1)},
    {CHAINED("mixed", 100 * K, 500, 2)},
    {CHAINED("arena", 200 * K, K, 1)},
    {CHAINED("arena", 200 * K, K, 2)},
    {CHAINED("synthetic", 100 * K, 500, 1)},
    {CHAINED("synthetic", 100 * K, 500, 2)},

    {SYSTEMS(100, 1, INDEPENDENT), .targets = {VS(1.5, "EnTT")}},
    {SYSTEMS(100, 1, CONFLICTING), .targets = {VS(1.5, "EnTT")}},
    {SYSTEMS(100, 1, SKIPPED), .targets = {A_RUN}},
    {SYSTEMS(100, 1, QUERIED), .targets = {VS(1.5, "EnTT")}},
    {SYSTEMS(100, 2, INDEPENDENT), .targets = {OWN_1W(1.2)}},
    {SYSTEMS(100, 2, CONFLICTING), .targets = {OWN_1W(1.2)}},
    {SYSTEMS(100, 2, SKIPPED), .targets = {OWN_1W(1.2), A_RUN}},
    {THOUSANDS(1, INDEPENDENT), .targets = {EACH_OF_100}},
    {THOUSANDS(1, CONFLICTING), .targets = {EACH_OF_100}},
    {THOUSANDS(1, SKIPPED), .targets = {EACH_OF_100, A_RUN}},
    {THOUSANDS(2, INDEPENDENT), .targets = {OWN_1W(1.2), EACH_OF_100}},
    {THOUSANDS(2, CONFLICTING), .targets = {OWN_1W(1.2), EACH_OF_100}},
    {THOUSANDS(2, SKIPPED), .targets = {OWN_1W(1.2), EACH_OF_100, A_RUN}},
    {ROW("events", M, 5 * K, 1, "ns/event"), .targets = {VS(4, "arrays")}},

    {TREE("fib", 30, 15, 1), .targets = {VS(0.25, "oneTBB")}},
    {TREE("fib", 30, 15, 2), .targets = {VS(0.25, "oneTBB")}},
    {TREE("skynet", 7, 3, 1), .targets = {VS(0.5, "oneTBB"), VS(0.5, "Taskflow")}},
    {TREE("skynet", 7, 3, 2), .targets = {VS(0.5, "oneTBB"), VS(0.5, "Taskflow")}},
    {TREE("nqueens", 12, 7, 1), .targets = {VS(1, "oneTBB"), VS(1, "Taskflow")}},
    {TREE("nqueens", 12, 7, 2), .targets = {VS(1, "oneTBB"), VS(1, "Taskflow")}},
    {ROW("submit", 100 * K, K, 1, "ns/job"), .targets = {VS(0.5, "oneTBB")}},
    {ROW("submit", 100 * K, K, 2, "ns/job"), .targets = {VS(0.5, "oneTBB")}},
    {ROW("rendezvous", K, 4, 2, "ns/meeting"), .targets = {VS(0.5, "oneTBB")}},
    {ROW("switch", 10 * K, 100, 1, "ns/switch"), .targets = {VS(0.1, "swapcontext")}},
    {ROW("idle", 1, 1, 2, "% of a core"), .step_ns = COMPARE_FRAME_NS / 100.0, .steps = 6,
     .cpu_time = true, .targets = {VS(0.5, "oneTBB")}},

    {SCENE("speedup-arena", 200 * K, K), .group = "speedup", .steps = 20, .best_of_five = true,
     .targets = {LINEAR}},
    {SCENE("speedup-costly", 200, 8), .group = "speedup", .steps = 10, .best_of_five = true,
     .targets = {LINEAR}},
    {SCENE("arena-hosted", 200 * K, K), .steps = 5, .subject = "oneTBB", .targets = {VS(1.15, "Weft")}},
    {ROW("serial-share", M, K, 2, "% of the work"), .gauge = gauge_serial_share, .targets = {{.limit = 2}}},
    {SCENE("churn", M, 5 * K), .steps = 2, .targets = {OWN_1W(0.6)}},
    {ROW("churn-each-cpu", M, 5 * K, 2, "of 1w's time"), .group = "churn",
     .gauge = gauge_churn_scaling, .targets = {{.limit = 0.6}}},
    {ROW("churn-serial-share", M, 5 * K, 2, "% of the work"), .group = "churn",
     .gauge = gauge_churn_serial_share, .targets = {{.limit = 2.5}}},

    {GROWTH("growth-entities", 10 * M, 10 * K, "ns/entity")},
    {GROWTH("growth-systems", 60 * K, 200, "ns/system")},
    {GROWTH("growth-archetypes", 200 * K, 500, "ns/archetype")},
    {GROWTH("growth-commands", 10 * M, 10 * K, "ns/command")},
    {GROWTH("growth-hierarchy", 2 * M, 2 * K, "ns/entity")},
    {GROWTH("growth-timers", 2 * M, 2 * K, "ns/timer")},
    {GROWTH("growth-clients", 50 * K, 200, "ns/client")},
    {ROW("compile", 6 * K, 120, 2, "ns/system"), .setting.variant = COMPARE_INDEPENDENT,
     .group = "growth", .targets = {{200, .workload = "systems"}}},
    {ROW("compile", 6 * K, 120, 2, "ns/system"), .setting.variant = COMPARE_CONFLICTING,
     .group = "growth", .targets = {{200, .workload = "systems"}}},

    {MEMORY("memory-entity", M, 10 * K, "bytes/entity", gauge_entity_bytes, 24)},
    {MEMORY("memory-watched", M, 10 * K, "bytes/entity", gauge_watched_bytes, 9)},
    {MEMORY("memory-archetype", K, 100, "bytes/archetype", gauge_archetype_bytes, 2 << 10)},
    {MEMORY("memory-world", 1, 1, "bytes", gauge_empty_world_bytes, 256 << 10)},

    {ENTITIES("snapshot-full", M, 1), .group = "snapshot", .targets = {VS(2, "memcpy")}},
    {ENTITIES("snapshot-first", M, 1), .group = "snapshot", .steps = 1, .targets = {VS(2, "memcpy")}},
    {ENTITIES("snapshot-restore", M, 1), .group = "snapshot", .targets = {VS(2, "memcpy")}},
    {ENTITIES("snapshot-few", M, 1), .group = "snapshot",
     .targets = {{0.05, .workload = "snapshot-full"}, {0.05, .workload = "snapshot-full", .bytes = true}}},
    {ON_EXECUTOR("snapshot-moved")},
    {ON_EXECUTOR("delta")},
    {ON_EXECUTOR("hash")},

    {SEARCH("within", UNIFORM, 0.1)},
    {SEARCH("within", CLUMPED, 0.3)},
    {SEARCH("nearest", UNIFORM, 0.5)},
    {SEARCH("nearest", CLUMPED, 1)},
    {ROW("melt", 32 * K, 500, 1, "ms/20 ticks"), .step_ns = 1e6, .steps = 1, .group = "space",
     .targets = {VS(1, "LAMMPS")}},
    {ROW("melt", 32 * K, 500, 2, "ms/20 ticks"), .step_ns = 1e6, .steps = 1, .group = "space",
     .no_peers = true, .targets = {OWN_1W(0.55)}},
    {ROW("letters", M, 5 * K, 2, "ns/letter"), .setting.variant = COMPARE_BY_MAIL, .group = "space",
     .targets = {{0.5, .variant = COMPARE_BY_EVENTS}}},

#ifdef BENCH_CLUSTER
    {TILED(1, 8), .targets = {VS(1, "LAMMPS")}},
    {TILED(1, 64), .no_peers = true, .targets = {{1.1, .variant = COMPARE_IN_8_TILES}}},
    {TILED(2, 8), .no_peers = true, .targets = {OWN_1W(0.55)}},
#endif
#ifdef COMPARE_RANKS
    {ON_RANKS("ranks", 32 * K, 500, "2 ranks/1", gauge_melt_on_ranks, 0.55)},
    {ON_RANKS("balancing", 50 * K, 2 * K, "with/without", gauge_balancing, 0.65)},
#ifdef COMPARE_HAVE_LAMMPS
    {ON_RANKS("ranks-lammps", 32 * K, 500, "Weft/LAMMPS", gauge_melt_against_lammps, 1)},
#endif
#endif

    {WAY("transforms", M, AT_ONCE), .group = "trees", .targets = {VS(1.5, "arrays")}},
    {WAY("transforms", M, REPARENTED), .group = "trees", .no_peers = true,
     .targets = {{1.2, .variant = COMPARE_AT_ONCE}}},
    {WAY("instantiate", M, FROM_PREFAB), .group = "trees", .targets = {{1.2, .variant = COMPARE_BATCHED}}},
    {WAY("instantiate-tree", M, FROM_PREFAB), .group = "trees", .targets = {{1.2, .variant = COMPARE_BATCHED}}},

    {ENTITIES("typed-iterate", 10 * K, 1), TYPED},
    {WAY("typed-iterate", 10 * K, BY_RUNS), TYPED},
    {ENTITIES("typed-iterate", M, 2), TYPED},
    {ENTITIES("typed-fragmented", 100 * K, 1), TYPED},
    {ENTITIES("typed-half-disabled", 100 * K, 1), TYPED},
    {ROW("timers", M, 5 * K, 1, "us/tick"), .step_ns = 1e3, .no_peers = true,
     .targets = {{1.1, .workload = "no-timers"}}},
    {ENTITIES("buffers", M, 1), .targets = {VS(1, "EnTT")}},
    {ENTITIES("buffers-edit", M, 1), .targets = {VS(1, "EnTT")}},
};
// clang-format on

const trial *trial_at(size_t index) {
    return index < sizeof trials / sizeof *trials ? &trials[index] : NULL;
}

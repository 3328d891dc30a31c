// Three loop workloads again, with their system in C and as a lambda of the C++ layer.
#include "perf/compare/weft/typed.h"

#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

static fixture *create_in_c(const char *workload, const compare_setting *setting) {
    const compare_contender *loop = compare_weft_loops;
    while (strcmp(loop->workload, workload) != 0) loop++;
    return loop->create(setting, NULL);
}

#define TYPED_WORKLOADS(X, language)                                                               \
    X(language, iterate, "iterate")                                                                \
    X(language, fragmented, "fragmented") X(language, half_disabled, "half-disabled")
#define CREATOR(language, id, workload)                                                            \
    static void *create_##id##_##language(const compare_setting *setting,                          \
                                          const compare_threads *threads) {                        \
        (void)threads;                                                                             \
        return create_in_##language(workload, setting);                                            \
    }
#define CONTENDER(language, id, workload)                                                          \
    {"typed-" workload, create_##id##_##language, fixture_tick, fixture_sum_positions,             \
     .destroy = fixture_destroy},

TYPED_WORKLOADS(CREATOR, c)
const compare_contender compare_weft_untyped[] = {TYPED_WORKLOADS(CONTENDER, c){0}};

#ifdef COMPARE_HAVE_TYPED
static fixture *create_in_cpp(const char *workload, const compare_setting *setting) {
    fixture *f = create_in_c(workload, setting);
    fixture_reset_sched(f);
    compare_require(typed_add_move(f->sched, setting->variant == COMPARE_BY_RUNS).id != 0,
                    "add a typed system");
    return f;
}

TYPED_WORKLOADS(CREATOR, cpp)
static const compare_contender typed[] = {TYPED_WORKLOADS(CONTENDER, cpp){0}};

const compare_library compare_weft_cpp = {
    "Weft C++",
    COMPARE_VERSION(WEFT_VERSION_MAJOR, WEFT_VERSION_MINOR, WEFT_VERSION_PATCH),
    NULL,
    {typed}};
#else
const compare_library compare_weft_cpp = {.name = "Weft C++"};
#endif

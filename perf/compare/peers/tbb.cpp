// oneTBB's threads: an arena in which the caller works, task groups, and a static partition.
#include "perf/compare/libraries.h"
#include "perf/compare/peers/forking.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <oneapi/tbb/version.h>

namespace {

struct Team {
    tbb::global_control limit; // Allows more threads than CPUs.
    tbb::task_arena arena;

    explicit Team(uint32_t workers)
        : limit(tbb::global_control::max_allowed_parallelism, workers),
          arena(static_cast<int>(workers)) {
        arena.initialize();
    }

    template <class Work> auto enter(const Work &work) {
        return arena.execute(work);
    }

    void split(size_t count, void (*body)(size_t, size_t, void *), void *arg) {
        using Range = tbb::blocked_range<size_t>;
        enter([&] {
            tbb::parallel_for(
                Range(0, count), [&](const Range &part) { body(part.begin(), part.end(), arg); },
                tbb::static_partitioner());
        });
    }

    struct Group {
        tbb::task_group tasks;

        explicit Group(Team &) {}

        template <class Job> void fork(Job job) {
            tasks.run(std::move(job));
        }

        void join() {
            tasks.wait();
        }
    };
};

constexpr compare_threads threads = Forking<Team>::threads();

} // namespace

const compare_library compare_tbb = {
    "oneTBB",
    COMPARE_VERSION(TBB_VERSION_MAJOR, TBB_VERSION_MINOR, TBB_VERSION_PATCH),
    &threads,
    {compare_array_loops, compare_jobs, compare_tbb_scenes},
};

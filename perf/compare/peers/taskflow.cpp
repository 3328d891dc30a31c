// Taskflow's threads: task groups inside its executor, and one graph that every loop reuses. Its
// caller never works, so it gets as many threads of its own as the others have workers.
#include "perf/compare/libraries.h"
#include "perf/compare/peers/forking.hpp"

#include <taskflow/taskflow.hpp>

namespace {

struct Team {
    tf::Executor executor;
    tf::Taskflow parts;
    size_t loop_count = 0;
    void (*loop_body)(size_t, size_t, void *) = nullptr;
    void *loop_arg = nullptr;

    explicit Team(size_t workers) : executor(workers) {
        for (size_t part = 0; part < workers; part++) {
            parts.emplace([this, part, workers] {
                loop_body(loop_count * part / workers, loop_count * (part + 1) / workers, loop_arg);
            });
        }
    }

    template <class Work> auto enter(const Work &work) {
        return executor.async(work).get();
    }

    void split(size_t count, void (*body)(size_t, size_t, void *), void *arg) {
        loop_count = count;
        loop_body = body;
        loop_arg = arg;
        executor.run(parts).wait();
    }

    struct Group {
        tf::TaskGroup tasks;

        explicit Group(Team &team) : tasks(team.executor.task_group()) {}

        template <class Job> void fork(Job job) {
            tasks.silent_async(std::move(job));
        }

        void join() {
            tasks.corun();
        }
    };
};

constexpr compare_threads threads = Forking<Team>::threads();

} // namespace

const compare_library compare_taskflow = {
    "Taskflow", tf::version(), &threads, {compare_array_loops, compare_jobs}};

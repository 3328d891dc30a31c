// Ticks a world on oneTBB's threads. Weft starts none of its own.
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "sparks.hpp"

static bool submit(void *tasks, void (*task)(void *), void *arg) {
    static_cast<tbb::task_group *>(tasks)->run([=] { task(arg); });
    return true;
}

int main() {
    tbb::task_group tasks;
    weft_sched_desc desc{};
    desc.executor.submit = submit;
    desc.executor.user = &tasks;
    desc.executor.workers = uint32_t(tbb::this_task_arena::max_concurrency());

    const uint64_t hash = Sparks(desc).run();
    tasks.wait(); // Tasks that outlived the scheduler find nothing to do.
    return compare("oneTBB as the executor", hash, Sparks(Sparks::linear()).run());
}

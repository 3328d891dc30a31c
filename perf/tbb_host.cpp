// oneTBB as an executor. The ticking thread is one of the workers, so the arena gets the others.
#include "perf/tbb_host.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

namespace {

struct Host {
    explicit Host(uint32_t workers)
        : threads(tbb::global_control::max_allowed_parallelism, workers),
          arena(static_cast<int>(workers)) {}

    tbb::global_control threads; // Allows more workers than CPUs, as the pool does.
    tbb::task_arena arena;
    tbb::task_group tasks;
};

bool submit(void *user, void (*task)(void *), void *arg) try {
    Host &host = *static_cast<Host *>(user);
    host.arena.enqueue(host.tasks.defer([=] { task(arg); }));
    return true;
} catch (const std::exception &) {
    return false;
}

} // namespace

weft_executor tbb_host_create(uint32_t workers) try {
    return {.submit = submit, .user = new Host(workers), .workers = workers};
} catch (const std::exception &) {
    return {};
}

void tbb_host_destroy(weft_executor executor) {
    Host *const host = static_cast<Host *>(executor.user);
    host->arena.execute([=] { host->tasks.wait(); });
    delete host;
}

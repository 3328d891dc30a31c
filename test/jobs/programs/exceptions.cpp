// C++ exceptions in flight belong to a job: they survive a wait, and no other job sees them.
#include <atomic>
#include <cstdio>
#include <exception>
#include <initializer_list>
#include <weft/jobs.h>

namespace {

constexpr int JOBS = 12;
weft_pool *pool;
weft_job_event gate;
std::atomic<int> arrived, checks, wrong;

void expect(bool holds) {
    checks++;
    wrong += !holds;
}

void expect_no_exception(void *) {
    expect(!std::current_exception() && std::uncaught_exceptions() == 0);
}

// The first wait may run its job on this stack, and the second suspends.
void wait_both_ways() {
    weft_group group = {};
    weft_pool_submit(pool, &group, expect_no_exception, nullptr);
    weft_pool_wait(pool, &group);
    if (++arrived == 2 * JOBS) weft_job_event_set(&gate);
    weft_pool_wait_event(pool, &gate);
}

void wait_in_handler(void *id) {
    expect_no_exception(nullptr);
    try {
        try {
            throw *static_cast<int *>(id);
        } catch (int) {
            wait_both_ways();
            throw;
        }
    } catch (int rethrown) {
        expect(rethrown == *static_cast<int *>(id));
    }
}

struct WaitsWhenDestroyed {
    ~WaitsWhenDestroyed() {
        wait_both_ways();
        expect(std::uncaught_exceptions() == 1);
    }
};

void wait_while_unwinding(void *) {
    try {
        const WaitsWhenDestroyed waits;
        throw 0;
    } catch (int) {
        expect(std::uncaught_exceptions() == 0);
    }
}

void run_from_a_handler(uint32_t workers) {
    weft_pool_desc desc = {};
    desc.workers = workers;
    pool = weft_pool_create(&desc);
    gate = {};
    arrived = 0;
    weft_group group = {};
    int ids[JOBS];
    for (int i = 0; i < JOBS; i++) {
        ids[i] = i;
        weft_pool_submit(pool, &group, wait_in_handler, &ids[i]);
        weft_pool_submit(pool, &group, wait_while_unwinding, nullptr);
    }
    try {
        throw -1;
    } catch (int) {
        const std::exception_ptr own = std::current_exception();
        weft_pool_wait(pool, &group);
        expect(std::current_exception() == own);
    }
    weft_pool_destroy(pool);
}

} // namespace

int main() {
    for (const uint32_t workers : {1, 2, 7}) run_from_a_handler(workers);
    std::printf("%d of %d checks failed\n", wrong.load(), checks.load());
    return wrong != 0 || checks != 3 * (6 * JOBS + 1);
}

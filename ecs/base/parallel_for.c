// The caller waits only for ranges that a task has claimed. A task that starts late finds none, and
// touches nothing but the loop's own block, which the last to leave frees.
#include "ecs/base/parallel_for.h"

#include <stdlib.h>

#include "ecs/base/memory.h"

struct loop {
    atomic_size_t references;
    atomic_size_t claimed, ended; // Items.
    size_t count, grain;
    range_fn *run;
    void *arg;
    weft_executor executor;
    weft_latch latch; // Signalled if a task ends the last range.
};

/// Returns whether this thread ended the last range.
static bool run_ranges(struct loop *loop) {
    size_t items = 0;
    for (;;) {
        const size_t begin =
            atomic_fetch_add_explicit(&loop->claimed, loop->grain, memory_order_relaxed);
        if (begin >= loop->count) break;
        const size_t end = min_size(begin + loop->grain, loop->count);
        loop->run(loop->arg, begin, end);
        items += end - begin;
    }
    return items && atomic_fetch_add_explicit(&loop->ended, items, memory_order_acq_rel) + items ==
                        loop->count;
}

static void leave(struct loop *loop) {
    if (atomic_fetch_sub_explicit(&loop->references, 1, memory_order_acq_rel) == 1) free(loop);
}

static void help(void *arg) {
    struct loop *const loop = arg;
    if (run_ranges(loop) && loop->executor.signal) {
        loop->executor.signal(loop->executor.user, &loop->latch);
    }
    leave(loop);
}

static void submit_tasks(struct loop *loop) {
    const weft_executor *const executor = &loop->executor;
    for (size_t left = min_size(executor->workers - 1, (loop->count - 1) / loop->grain);
         left && atomic_load_explicit(&loop->claimed, memory_order_relaxed) < loop->count; left--) {
        atomic_fetch_add_explicit(&loop->references, 1, memory_order_relaxed);
        if (executor->submit(executor->user, help, loop)) continue;
        atomic_fetch_sub_explicit(&loop->references, 1, memory_order_relaxed);
    }
}

static bool has_ended(const struct loop *loop) {
    return atomic_load_explicit(&loop->ended, memory_order_acquire) == loop->count;
}

/// A signalled latch must be waited on too, so that its signal is over before the call returns.
static void await_tasks(struct loop *loop) {
    const weft_executor *const executor = &loop->executor;
    for (uint32_t round = 0; !has_ended(loop); round++) {
        if (round == BACKOFF_SPIN_ROUNDS && executor->wait) break;
        weft__backoff(round);
    }
    if (!executor->wait) return;
    executor->wait(executor->user, &loop->latch);
    // This orders the ranges' writes before the caller's reads, whatever the latch does.
    (void)has_ended(loop);
}

void weft__parallel_for(const weft_executor *executor, size_t count, size_t grain, range_fn *run,
                        void *arg) {
    // Not from a weft_allocator, which may be gone when the last task frees this.
    struct loop *const loop =
        executor && executor->workers > 1 && count > grain ? malloc(sizeof *loop) : NULL;
    if (!loop) {
        run(arg, 0, count);
        return;
    }
    *loop = (struct loop){.references = 1,
                          .count = count,
                          .grain = grain,
                          .run = run,
                          .arg = arg,
                          .executor = *executor};
    submit_tasks(loop);
    if (!run_ranges(loop)) await_tasks(loop);
    leave(loop);
}

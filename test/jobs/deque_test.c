// The deque alone: with thieves at the top while the owner pushes, pops, reorders and grows it,
// each job leaves exactly once.
#include "test/jobs/support.h"

#include "jobs/deque.h"

POOL_SUITE(deque);

enum { JOBS = 100000 };
static struct deque deque;
static atomic_int taken[JOBS], finished;
static weft_group groups[2];

static void own(void) {
    weft_allocator allocator = observed((weft_pool_desc){0}).allocator;
    struct job_filter odd = {.count = 1, .groups = {(struct job_group *)&groups[1]}};
    struct job job;
    for (int i = 0; i < JOBS; i++) {
        if (!deque_has_room(&deque)) weft__deque_grow(&deque, &allocator);
        deque_push(&deque,
                   (struct job){increment, &taken[i], (struct job_group *)&groups[i % 2], NULL});
        // Mostly near empty, where the two ends race, with a burst now and then.
        if (i % 20000 < 1000 || i % 4 != 3) continue;
        weft__deque_move_to_bottom(&deque, &odd);
        while (deque_pop(&deque, NULL, &job)) job.fn(job.arg);
    }
    finished = 1;
}

static void own_or_steal(int number) {
    if (number == 0) own();
    for (struct job job; !finished;)
        if (weft__deque_steal(&deque, NULL, &job)) job.fn(job.arg);
}

Test(deque, each_job_leaves_once) {
    static struct deque_slot slots[FIRST_RING_SLOTS];
    weft__deque_init(&deque, slots);
    on_threads(3, own_or_steal);
    int wrong = 0;
    for (int i = 0; i < JOBS; i++) wrong += taken[i] != 1;
    cr_assert_eq(wrong, 0);
    weft_allocator allocator = observed((weft_pool_desc){0}).allocator;
    weft__deque_free(&deque, &allocator);
    cr_assert_eq(memory.live_bytes, 0);
}

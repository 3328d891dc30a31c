// Parking on Concurrency Kit's event count over a futex. Unparking a thread that is awake makes no
// system call.
#include "jobs/parker.h"

#include "jobs/os.h"

#ifndef _WIN32

// The event count reads the clock only for its timed back-off. That guards its single-producer
// mode, which is not used here, so the clock is constant and every sleep lasts until it is woken.
static int constant_clock(const struct ck_ec_ops *ops, struct timespec *now) {
    (void)ops;
    *now = (struct timespec){0};
    return 0;
}

static void wait_on(const struct ck_ec_wait_state *state, const uint32_t *word, uint32_t expected,
                    const struct timespec *deadline) {
    (void)state;
    (void)deadline;
    weft__os_futex_wait(word, expected);
}

static void wake(const struct ck_ec_ops *ops, const uint32_t *word) {
    (void)ops;
    weft__os_futex_wake(word);
}

static const struct ck_ec_ops futex_ops = {
    .gettime = constant_clock, .wait32 = wait_on, .wake32 = wake, .busy_loop_iter = 1};
static const struct ck_ec_mode many_producers = {.ops = &futex_ops, .single_producer = false};

uint32_t weft__park_ticket(const struct parker *parker) {
    return ck_ec32_value(&parker->count);
}

void weft__park(struct parker *parker, uint32_t ticket) {
    ck_ec32_wait(&parker->count, &many_producers, ticket, NULL);
}

void weft__unpark(struct parker *parker) {
    ck_ec32_inc(&parker->count, &many_producers);
}

#endif

// Many writers and many readers of one thing, which meet through a join.

#include "test/support/fixture.h"

#include <stdio.h>

enum { SIDE = 40 };

static void send(weft_ctx *ctx) {
    WEFT_EMIT(ctx, fx.hits, (int64_t){1});
}

static void receive(weft_ctx *ctx) {
    fx.n[0] += (int64_t)weft_ctx_events(ctx, fx.hits, sizeof(int64_t)).count;
}

// Writers, readers, and writers again.
static void add_three_groups(void) {
    for (int i = 0; i < 3 * SIDE; i++) {
        char name[16];
        snprintf(name, sizeof name, "s%d", i);
        const bool reads = i / SIDE == 1;
        ADD(.name = name, .access = {reads ? weft_consumes(fx.hits) : weft_emits(fx.hits)},
            .run = reads ? receive : send, .after = {i == 2 * SIDE - 1 ? "s3" : NULL});
    }
}

SCENARIO(join, each_reader_follows_all_the_writers_before_it_and_none_after) {
    add_three_groups();
    TICK(1);
    CHECK_EQ(fx.n[0], SIDE * SIDE);
    TICK(20);
    CHECK_EQ(fx.n[0], 41 * SIDE * SIDE);
}

static void count_edge(size_t from, size_t to, const char *reason, void *user) {
    CHECK_EQ(from / SIDE + 1, to / SIDE);
    CHECK_CONTAINS(reason, from == 3 && to == 2 * SIDE - 1 ? "explicitly"
                           : from < SIDE                   ? "that emits and this reads queue Hit"
                                                           : "that reads and this emits queue Hit");
    ++*(size_t *)user;
}

POOL_TEST(join, the_plan_and_a_host_still_get_an_edge_for_each_pair, 2) {
    add_three_groups();
    size_t edges = 0;
    CHECK_OK(weft_sched_each_edge(fx.sched, count_edge, &edges));
    CHECK_EQ(edges, 2 * SIDE * SIDE);
    CHECK_EQ(batch_of("s79"), 1);
    CHECK_EQ(batch_of("s119"), 2);

    const weft_segment *segment = NULL;
    CHECK_OK(weft_sched_begin(fx.sched, 1));
    CHECK_OK(weft_sched_next_segment(fx.sched, &segment));
    CHECK_EQ(segment->edge_count, 2 * SIDE * SIDE);
    CHECK_OK(weft_sched_end(fx.sched));
}

// Spaces, syncs, keys and timers with every place in their lists taken, and at their ranges' ends.
#include <stdio.h>

#include "test/support/fixture.h"

enum { MOST = WEFT_MAX_SYNC_ITEMS, LAST = MOST - 1 };
_Static_assert(WEFT_MAX_SPACE_TERMS == MOST, "one loop fills the lists of both");

static weft_sync_desc full;

static const char *named(const char *word, int number) {
    static char name[32];
    (void)snprintf(name, sizeof name, "%s %d", word, number);
    return name;
}

static void add_up(void *total, const void *part, void *user) {
    (void)user;
    *(int64_t *)total += *(const int64_t *)part;
}

static void send_last(weft_ctx *ctx) {
    WEFT_SEND(ctx, full.mailboxes[LAST], fx.e[0], (int64_t){5});
}

static void use_last(weft_ctx *ctx, const weft_view *view) {
    const weft_found found = weft_ctx_within(ctx, full.spaces[LAST], (float[2]){0}, 1);
    const int64_t *const carried =
        WEFT_CARRIED(weft_ctx_points(ctx, full.spaces[LAST]), int64_t, LAST);
    const weft_events mail = weft_view_mail(view, 0, 0, sizeof(int64_t));
    trace("%zu %d %zu", found.count, (int)*carried, mail.count);
}

SCENARIO(limits, the_eighth_filter_carry_space_mailbox_and_total_all_count) {
    weft_space_desc space = {NULL, fx.a, 2, WEFT_F32, .high = {4, 4}, .reach = 1};
    weft_component markers[MOST];
    full = (weft_sync_desc){.name = "sync", .stage = 1};
    for (int i = 0; i < MOST; i++) {
        markers[i] = weft_component_register_plain(fx.world, named("marker", i), 0, 0);
        space.filter[i] = weft_excluded(markers[i]);
        space.carry[i] = weft_component_register_plain(fx.world, named("load", i), 8, 0);
    }
    for (int i = 0; i < MOST; i++) {
        space.name = named("space", i);
        full.spaces[i] = weft_space_register(fx.world, &space);
        full.mailboxes[i] = weft_mailbox_register_plain(fx.world, named("box", i), 8, 0);
        full.totals[i].part = weft_resource_register_plain(fx.world, named("part", i), 8, 0);
        full.totals[i].sum = weft_resource_register_plain(fx.world, named("sum", i), 8, 0);
        full.totals[i].fold = add_up;
    }
    *WEFT_EDIT_RESOURCE(fx.world, int64_t, full.totals[LAST].part) = 9;
    fx.e[0] = SPAWN(weft_zeroed(fx.a), INT(space.carry[LAST], 7));
    SPAWN(weft_zeroed(fx.a), weft_zeroed(markers[LAST]));
    ADD(.name = "send", .run = send_last, .access = {weft_sends(full.mailboxes[LAST])});
    CHECK(weft_sched_add_sync(fx.sched, &full).id);
    ADD(.name = "use", .stage = 1, .each = use_last, .query = {weft_opens(full.mailboxes[LAST])},
        .access = {weft_searches(full.spaces[LAST])});
    TICK(1);
    CHECK_TRACE("1 7 1");
    CHECK_EQ(*WEFT_EDIT_RESOURCE(fx.world, int64_t, full.totals[LAST].sum), 9);
}

WORLD_TEST(limits, the_greatest_chosen_key_is_never_given_out) {
    const weft_key greatest = ((weft_key)1 << 48) - 1;
    const weft_component key = weft_key_component(fx.world);
    const weft_entity chosen = SPAWN(WEFT_VALUE(key, greatest)), given = SPAWN(weft_zeroed(key));
    CHECK(weft_sched_add_sync(fx.sched, &(weft_sync_desc){.name = "sync"}).id);
    TICK(1);
    CHECK(value_of(chosen, key) == (int64_t)greatest && (weft_key)value_of(given, key) > greatest);
}

static void note_wait(const weft_entry *timer, void *user) {
    (void)user;
    fx.n[0] = (int64_t)timer->ticks;
}

WORLD_TEST(limits, the_longest_delay_goes_through_a_file) {
    CHECK_OK(weft_emit_after(fx.world, fx.hits, WEFT_MAX_DELAY, 0, NULL, 0));
    weft_buffer bytes = {0};
    CHECK_OK(weft_world_save(fx.world, weft_buffer_sink(&bytes)));
    CHECK_OK(weft_cancel_events(fx.world, fx.hits, 0));
    CHECK_OK(weft_world_load(fx.world, &(weft_load_desc){bytes.bytes, .size = bytes.size}));
    TICK(1);
    const weft_contents world = weft_world_contents(fx.world);
    CHECK_OK(weft_item_each_timer(world, weft_item_find(world, WEFT_KIND_QUEUE, "Hit"), note_wait,
                                  NULL));
    CHECK_EQ(fx.n[0], WEFT_MAX_DELAY - 1);
    weft_buffer_free(&bytes);
}

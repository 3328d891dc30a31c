// What spaces, mailboxes and syncs refuse, and what they say.
#include "test/space/cloud.h"

#include <math.h>

static const weft_space_desc strip = {
    .dimensions = 2, .type = WEFT_F64, .high = {10, 10}, .wrap = {true}, .reach = 2};

typedef struct bad_search {
    double at[2], radius;
    weft_status status;
    const char *words;
} bad_search;

static const bad_search *asked;

static void search_badly(weft_ctx *ctx) {
    size_t found = 0;
    if (fx.n[0] == 0) found = weft_ctx_within(ctx, cloud.space, asked->at, asked->radius).count;
    if (fx.n[0] == 1) found = weft_ctx_nearest(ctx, cloud.space, asked->at, asked->radius, 1).count;
    if (fx.n[0] == 2) {
        WEFT_EACH_CANDIDATE(weft_ctx_points(ctx, cloud.space), asked->at, asked->radius, j) found++;
    }
    CHECK_EQ(found, 0);
}

static void check_each_search_fails(const bad_search *search) {
    asked = search;
    for (fx.n[0] = 0; fx.n[0] < 3; fx.n[0]++) {
        CHECK_REFUSED(try_tick(), search->status, search->words);
        CHECK_EQ(report_of("look")->outcome, WEFT_FAILED);
    }
}

SCENARIO(refusal, a_bad_radius_or_position_fails_the_searcher) {
    static const bad_search searches[] = {
        {{5, 5}, 2.0000001, WEFT_ERR_LIMIT, "look|near|reach of 2"},
        {{5, 5}, INFINITY, WEFT_ERR_LIMIT, "reach"},
        {{5, 5}, -1, WEFT_ERR_INVALID, "negative"},
        {{5, 5}, NAN, WEFT_ERR_INVALID, "not a number"},
        {{5, NAN}, 1, WEFT_ERR_INVALID, "not finite"},
        {{5, INFINITY}, 1, WEFT_ERR_INVALID, "not finite"},
        {{10.5, 5}, 1, WEFT_ERR_INVALID, "wrapped axis"},
    };
    cloud_open(strip);
    cloud_add(spot_at(5, 5, 0), 0);
    ADD(.name = "look", .access = {weft_searches(cloud.space)}, .run = search_badly);
    for (size_t i = 0; i < sizeof searches / sizeof *searches; i++)
        check_each_search_fails(&searches[i]);
}

SCENARIO(refusal, a_search_needs_its_term_and_a_sync_in_this_tick) {
    cloud_open(strip);
    cloud_add(spot_at(5, 5, 0), 0);
    TICK(1);
    const bad_search early = {{5, 5}, 1, WEFT_ERR_ORDER, "look|near|sync"};
    weft_system look = ADD(.name = "look", .stage = -1, .access = {weft_searches(cloud.space)},
                           .run = search_badly);
    check_each_search_fails(&early);
    fx.n[0] = 0;
    CHECK_REFUSED(weft_world_run(fx.world, search_badly, NULL), WEFT_ERR_ORDER, "near");
    CHECK_OK(weft_sched_remove(fx.sched, look));
    look = ADD(.name = "look", .access = {weft_no_access()}, .run = search_badly);
    check_each_search_fails(&(bad_search){{5, 5}, 1, WEFT_ERR_ACCESS, "near|weft_searches()"});
    CHECK_OK(weft_sched_remove(fx.sched, look));
    ADD(.name = "look", .access = {weft_searches(cloud.space)}, .run = search_badly);
    CHECK_OK(weft_sched_set_enabled(fx.sched, weft_sched_find(fx.sched, "sync"), false));
    check_each_search_fails(&early);
}

static void count_near(weft_ctx *ctx) {
    fx.n[0] = (int64_t)weft_ctx_within(ctx, cloud.space, (double[]){5, 1e300}, 1).count +
              (int64_t)weft_ctx_points(ctx, cloud.space)->count * 10;
}

SCENARIO(refusal, a_bad_position_stays_unindexed_and_the_rest_goes_on) {
    cloud_open(strip);
    cloud_add(spot_at(5, 1e300, 0), 0);
    const weft_entity stray = cloud_add(spot_at(NAN, 5, 0), 0);
    cloud_add(spot_at(5, -INFINITY, 0), 0);
    cloud_add(spot_at(-0.1, 5, 0), 0);
    cloud_add(spot_at(5, 5, 0), 0);
    ADD(.name = "count", .after = {"sync"}, .access = {weft_searches(cloud.space)},
        .run = count_near);
    CHECK_REFUSED(try_tick(), WEFT_ERR_INVALID, "sync|0x100000001|near|2 more|not finite");
    CHECK(weft_alive(fx.world, stray));
    CHECK_EQ(fx.n[0], 21);
}

static void read_wrong_carried(weft_ctx *ctx) {
    const weft_points *const points = weft_ctx_points(ctx, cloud.space);
    CHECK_EQ(fx.n[0] ? WEFT_CARRIED(points, int64_t, 1)[1] : WEFT_CARRIED(points, int32_t, 0)[1],
             0);
}

WORLD_TEST(refusal, a_carried_value_is_checked) {
    cloud_open(strip);
    for (int i = 0; i < 2; i++) cloud_add(spot_at(5, 5, 0), 0);
    ADD(.name = "read", .access = {weft_searches(cloud.space)}, .run = read_wrong_carried);
    CHECK_REFUSED(try_tick(), WEFT_ERR_SIZE, "Alpha|4 bytes");
    fx.n[0] = 1;
    CHECK_REFUSED(try_tick(), WEFT_ERR_ACCESS, "near|carries 1");
}

static void ignore_value(void *value, weft_entity entity, void *user) {
    (void)value, (void)entity, (void)user;
}

#define CHECK_BAD_SPACE(change, status, words)                                                     \
    do {                                                                                           \
        weft_space_desc desc = cloud.desc;                                                         \
        desc.name = "other";                                                                       \
        desc.change;                                                                               \
        CHECK_FAILS(!weft_space_register(fx.world, &desc).id, status, words);                      \
    } while (0)

WORLD_TEST(refusal, a_bad_space_is_not_registered) {
    cloud_open(strip);
    const weft_component owned = weft_component_register(
        fx.world, &(weft_component_desc){.name = "Owned", .size = 8, .on_detach = ignore_value});
    CHECK_BAD_SPACE(name = "near", WEFT_ERR_DUPLICATE, "near");
    CHECK_BAD_SPACE(dimensions = 4, WEFT_ERR_INVALID, "other|.dimensions");
    CHECK_BAD_SPACE(type = WEFT_I32, WEFT_ERR_INVALID, ".type");
    CHECK_BAD_SPACE(reach = 0, WEFT_ERR_INVALID, ".reach");
    CHECK_BAD_SPACE(reach = 5.1, WEFT_ERR_INVALID, "half");
    CHECK_BAD_SPACE(cell = NAN, WEFT_ERR_INVALID, ".cell");
    CHECK_BAD_SPACE(high[1] = 0, WEFT_ERR_INVALID, "above");
    CHECK_BAD_SPACE(low[1] = -INFINITY, WEFT_ERR_INVALID, "not finite");
    CHECK_BAD_SPACE(position.id = 0, WEFT_ERR_INVALID, "null component|.position");
    CHECK_BAD_SPACE(position = fx.a, WEFT_ERR_SIZE, "Alpha|16 bytes");
    CHECK_BAD_SPACE(carry[1] = owned, WEFT_ERR_INVALID, "Owned|hooks");
    CHECK_BAD_SPACE(carry[2] = fx.b, WEFT_ERR_INVALID, "null component|.carry");
    CHECK_BAD_SPACE(filter[0] = weft_writes(fx.b), WEFT_ERR_INVALID, ".filter term 0");
    CHECK_BAD_SPACE(filter[1] = weft_required(fx.b), WEFT_ERR_INVALID, "gap");
    CHECK_EQ(weft_space_find(fx.world, "other").id, 0);
    CHECK_EQ(weft_space_find(fx.world, "near").id, cloud.space.id);
}

WORLD_TEST(refusal, a_bad_sync_is_not_added) {
    cloud_open(strip);
    const weft_space space = cloud.space;
    CHECK_FAILS(!TRY_SYNC(.name = "sync").id, WEFT_ERR_DUPLICATE, "sync");
    CHECK_FAILS(!TRY_SYNC(.name = "s", .spaces = {space, space}).id, WEFT_ERR_DUPLICATE,
                "near|twice");
    CHECK_FAILS(!TRY_SYNC(.name = "s", .spaces[1] = space).id, WEFT_ERR_INVALID, "null space");
    CHECK_FAILS(!TRY_SYNC(.name = "s", .mailboxes = {{space.id}}).id, WEFT_ERR_FOREIGN, "mailbox");
    CHECK_FAILS(!TRY_SYNC(.name = "s", .totals = {{fx.score, fx.score}}).id, WEFT_ERR_INVALID,
                "Score|.fold");
    CHECK_REFUSED(
        weft_sched_reload(fx.sched, &(weft_system_desc){.name = "sync", .run = run_nothing}),
        WEFT_ERR_INVALID, "reloaded");
    ADD(.name = "eager", .before = {"sync"}, .run = run_nothing);
    CHECK_REFUSED(try_tick(), WEFT_ERR_ORDER, "eager|sync|first");
}

static weft_mailbox box;

static void send_one(weft_ctx *ctx) {
    if (fx.n[0]) WEFT_SEND(ctx, box, fx.e[0], (int32_t){1});
    if (!fx.n[0]) WEFT_SEND(ctx, box, fx.e[0], (int64_t){1});
}

static void open_badly(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    if (fx.n[1] == 0) CHECK_EQ(weft_view_mail(view, 0, 0, 8).count, 0);
    if (fx.n[1] == 1) CHECK_EQ(weft_view_mail(view, 1, 0, 4).count, 0);
    if (fx.n[1] == 2) CHECK_EQ(weft_view_mail(view, 1, 1, 8).count, 0);
    if (fx.n[1] == 3) (void)WEFT_READ(view, int64_t, 1);
}

WORLD_TEST(refusal, sending_and_opening_are_checked) {
    populate(1, ALPHA_ONLY);
    box = WEFT_MAILBOX(fx.world, int64_t);
    CHECK_FAILS(!weft_mailbox_register_plain(fx.world, "Hit", 8, 0).id, WEFT_ERR_DUPLICATE, "Hit");
    CHECK_FAILS(!QUERY(.terms = {weft_opens(box)}, .changed = {fx.a}), WEFT_ERR_INVALID, "mail");
    CHECK_FAILS(!TRY_ADD(.name = "x", .access = {weft_opens(box)}, .run = run_nothing).id,
                WEFT_ERR_INVALID, "query");
    SYNC(.name = "post", .stage = 1, .mailboxes = {box});
    const weft_system mute = ADD(.name = "mute", .access = {weft_no_access()}, .run = send_one);
    CHECK_REFUSED(try_tick(), WEFT_ERR_ACCESS, "mute|int64_t|weft_sends()");
    CHECK_OK(weft_sched_remove(fx.sched, mute));
    ADD(.name = "send", .access = {weft_sends(box)}, .run = send_one);
    fx.n[0] = 1;
    CHECK_REFUSED(try_tick(), WEFT_ERR_SIZE, "send|4 bytes");
    fx.n[0] = 0;
    ADD(.name = "open", .stage = 1, .query = {weft_reads(fx.a), weft_opens(box)},
        .each = open_badly);
    CHECK_REFUSED(try_tick(), WEFT_ERR_ACCESS, "term 0|weft_opens()");
    fx.n[1]++;
    CHECK_REFUSED(try_tick(), WEFT_ERR_SIZE, "4 bytes");
    fx.n[1]++;
    CHECK_REFUSED(try_tick(), WEFT_ERR_ACCESS, "row 1");
    fx.n[1]++;
    CHECK_REFUSED(try_tick(), WEFT_ERR_ACCESS, "weft_view_mail()");
}

// Prediction, in a game whose inputs move an avatar by an amount that no precision holds, and
// shoot.
#include "test/net/support.h"

TestSuite(prediction, .fini = close_rig);

enum { WALK = 1, SHOOT };

static weft_entity avatar;
static bool jammed; // The server's gun.

static void obey(weft_ctx *ctx, const weft_view *view) {
    const rig_side *const side = weft_ctx_user(ctx);
    const weft_events inputs = weft_ctx_events(ctx, side->inputs, sizeof(Notice));
    Spot *const spot = WEFT_WRITE(view, Spot, 0);
    WEFT_EACH_ROW(view, i) {
        for (size_t n = 0; n < inputs.count; n++) {
            const Notice *const input = (const Notice *)inputs.values + n;
            const uint32_t key[3] = {input->client, (uint32_t)weft_ctx_tick(ctx)};
            spot[i].x += 0.0137f * (float)(1 + weft_ctx_tick(ctx) % 3);
            if (input->serial != SHOOT || (jammed && side == &r.server)) continue;
            WEFT_CMD_SPAWN(ctx, WEFT_VALUE(side->c[SPOT], spot[i]),
                           WEFT_VALUE(side->c[PLAIN], key));
        }
    }
}

static void fly(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    Spot *const spot = WEFT_WRITE(view, Spot, 0);
    WEFT_EACH_ROW(view, i) spot[i].y += 0.0377f;
}

static void predict(rig_side *side) {
    side->net.predicted = side->mine;
    side->net.spawn_key = side->c[PLAIN];
    side->net.unpredicted[0] = side->c[MIXED];
    side->net.owned = (weft_tag){0};
}

static weft_sched *make_sched(rig_side *side, weft_term filter) {
    weft_sched *const sched =
        weft_sched_create(side->world, &(weft_sched_desc){.executor = r.server.net.executor,
                                                          .always_spread = true,
                                                          .linear = !r.pool});
    weft_sched_add(sched, &(weft_system_desc){"obey",
                                              .query = {weft_writes(side->c[SPOT]),
                                                        weft_required(side->c[MARKER]), filter},
                                              .access = {weft_consumes(side->inputs)}, .each = obey,
                                              .user = side});
    weft_sched_add(sched, &(weft_system_desc){"fly",
                                              .query = {weft_writes(side->c[SPOT]),
                                                        weft_required(side->c[PLAIN]), filter},
                                              .each = fly, .parallel = true});
    return sched;
}

static void play(int ticks, uint32_t verb) {
    for (; ticks; ticks--) {
        CHECK_OK(weft_client_input(FIRST->client, &(Notice){.serial = verb}, sizeof(Notice)));
        rig_step(&r, 1);
    }
}

static void start(lossy_link link, uint32_t owner, uint32_t workers) {
    OPEN(.adjust = predict, .link = link, .workers = workers);
    r.sched = make_sched(&r.server, (weft_term){0});
    FIRST->sched = make_sched(&FIRST->side, weft_tagged(FIRST->side.mine));
    avatar = SERVER_SPAWN(AT(0.003f, 0), WORD(OWNER, owner), weft_zeroed(r.server.c[MARKER]),
                          weft_zeroed(r.server.c[MIXED]));
    rig_step(&r, 30);
    CHECK_OK(weft_tag_add(FIRST->side.world, MIRROR(FIRST, avatar), FIRST->side.mine));
    rig_step(&r, 1);
}

static float predicted_x(void) {
    return SEEN(FIRST, avatar, Spot, SPOT)->x;
}

Test(prediction, is_ahead_of_the_server_and_exact_for_the_owner) {
    start((lossy_link){.lag = 3}, 1, 0);
    const uint64_t replayed = stats_of(FIRST)->replayed_ticks;
    play(100, WALK);
    const float promised = predicted_x();
    CHECK(promised > EDIT(avatar, Spot, SPOT)->x);
    CHECK_EQ(weft_sched_next_tick(FIRST->sched), stats_of(FIRST)->predicted_tick);
    EDIT(avatar, Mixed, MIXED)->count = 7;
    rig_step(&r, 20);
    CHECK(EDIT(avatar, Spot, SPOT)->x == promised && predicted_x() == promised);
    CHECK_EQ(SEEN(FIRST, avatar, Mixed, MIXED)->count, 7);
    CHECK(!stats_of(FIRST)->mispredictions && stats_of(FIRST)->replayed_ticks == replayed);
    CHECK(session_of(FIRST)->inputs == 100 && !session_of(FIRST)->late_inputs);
}

Test(prediction, rounding_alone_is_no_misprediction) {
    start((lossy_link){.lag = 3}, 0, 0);
    CHECK(predicted_x() == 0);
    play(300, WALK);
    CHECK_EQ(stats_of(FIRST)->mispredictions, 0);
}

Test(prediction, a_correction_keeps_the_unconfirmed_inputs) {
    start((lossy_link){.lag = 3}, 1, 0);
    play(20, WALK);
    EDIT(avatar, Spot, SPOT)->x = 50;
    play(5, WALK);
    const float promised = predicted_x();
    CHECK_EQ(stats_of(FIRST)->mispredictions, 1);
    rig_step(&r, 20);
    CHECK(EDIT(avatar, Spot, SPOT)->x == promised && promised > 50.1f);
    CHECK_EQ(stats_of(FIRST)->mispredictions, 1);
}

static weft_entity only_shot(rig_side *side) {
    const weft_entity last = (weft_entity)1 << 32 | 1;
    CHECK(weft_world_count(side->world) == 2 &&
          weft_presence_of(side->world, last, side->c[PLAIN]));
    return last;
}

Test(prediction, an_early_spawn_merges_with_the_servers_or_goes) {
    start((lossy_link){.lag = 3}, 1, 0);
    play(1, SHOOT);
    const weft_entity early = only_shot(&FIRST->side);
    CHECK(weft_world_count(r.server.world) == 1 && !weft_client_remote(FIRST->client, early));
    weft_set(FIRST->side.world, early, WEFT_VALUE(FIRST->side.c[LOCAL], (int){5}));
    rig_step(&r, 20);
    CHECK_EQ(MIRROR(FIRST, only_shot(&r.server)), only_shot(&FIRST->side));
    CHECK_EQ(*SEEN(FIRST, only_shot(&r.server), int, LOCAL), 5);
    play(10, SHOOT);
    rig_step(&r, 20);
    CHECK(weft_world_count(FIRST->side.world) == 12 && !stats_of(FIRST)->mispredictions);

    jammed = true;
    play(1, SHOOT);
    CHECK_EQ(weft_world_count(FIRST->side.world), 13);
    rig_step(&r, 20);
    CHECK(weft_world_count(FIRST->side.world) == 12 && stats_of(FIRST)->mispredictions == 1);
}

Test(prediction, a_despawn_that_the_server_does_not_confirm_is_undone) {
    start((lossy_link){.lag = 3}, 1, 0);
    weft_despawn(FIRST->side.world, MIRROR(FIRST, avatar));
    rig_step(&r, 3);
    CHECK(!MIRROR(FIRST, avatar));
    rig_step(&r, 20);
    CHECK(weft_has_tag(FIRST->side.world, MIRROR(FIRST, avatar), FIRST->side.mine));
}

static int64_t lead(void) {
    return (int64_t)(stats_of(FIRST)->predicted_tick - r.tick);
}

Test(prediction, the_lead_follows_the_latency_and_late_inputs_are_counted) {
    start((lossy_link){.lag = 2}, 1, 0);
    play(50, WALK);
    CHECK(lead() >= 4 && lead() <= 6);
    FIRST->up.lag = 12;
    play(80, WALK);
    const uint64_t late = session_of(FIRST)->late_inputs;
    CHECK(lead() >= 14 && lead() <= 16 && late > 0 && stats_of(FIRST)->late_inputs == late);
    FIRST->up.lag = 2;
    play(100, WALK);
    CHECK(lead() >= 4 && lead() <= 6 && session_of(FIRST)->late_inputs == late);
    rig_step(&r, 20);
    CHECK(session_of(FIRST)->inputs == 230 && predicted_x() == EDIT(avatar, Spot, SPOT)->x);
}

Test(prediction, the_lead_holds_while_the_clocks_drift) {
    start((lossy_link){.lag = 2}, 1, 0);
    for (int tick = 0; tick < 2000; tick++, r.now++) {
        rig_serve(&r);
        // Two in a hundred slow, and then fast.
        for (int updates = tick % 50 ? 1 : tick < 1000 ? 0 : 2; updates; updates--) {
            CHECK_OK(weft_client_input(FIRST->client, &(Notice){.serial = WALK}, sizeof(Notice)));
            rig_update(&r, FIRST);
        }
        CHECK(lead() >= 3 && lead() <= 8);
    }
    CHECK(!session_of(FIRST)->late_inputs && !stats_of(FIRST)->mispredictions);
}

Test(prediction, follows_a_server_that_goes_back) {
    start((lossy_link){.lag = 2}, 1, 0);
    weft_snapshot *const earlier = weft_snapshot_take(r.server.world);
    play(200, WALK);
    CHECK_OK(weft_world_restore(r.server.world, earlier));
    weft_snapshot_release(earlier);
    r.tick = weft_sched_next_tick(r.sched);
    play(80, WALK);
    rig_step(&r, 40);
    CHECK(lead() >= 4 && lead() <= 6);
    CHECK(session_of(FIRST)->inputs == 280 && predicted_x() == EDIT(avatar, Spot, SPOT)->x);
}

static uint64_t play_badly_connected(uint32_t workers) {
    start((lossy_link){.lag = 3, .loss = 0.4, .reorder = 0.3, .repeat = 0.2}, 1, workers);
    for (int i = 0; i < 20; i++) play(9, WALK), play(1, SHOOT);
    rig_step(&r, 60);
    CHECK(session_of(FIRST)->inputs == 200 && stats_of(FIRST)->mispredictions > 0);
    CHECK(weft_world_count(FIRST->side.world) == 21 &&
          predicted_x() == EDIT(avatar, Spot, SPOT)->x);
    return r.digest ^ weft_world_hash(FIRST->side.world);
}

Test(prediction, ends_right_on_a_bad_link_and_alike_at_any_worker_count) {
    const uint64_t linear = play_badly_connected(0);
    for (uint32_t workers = 2; workers < 8; workers += 5) {
        close_rig();
        CHECK_EQ(play_badly_connected(workers), linear);
    }
}

Test(prediction, an_input_on_its_way_goes_back_with_the_server) {
    start((lossy_link){.lag = 2}, 1, 0);
    weft_snapshot *const earlier = weft_snapshot_take(r.server.world);
    rig_step(&r, 400);
    FIRST->up.loss = 1;
    play(1, WALK);
    CHECK_OK(weft_world_restore(r.server.world, earlier));
    weft_snapshot_release(earlier);
    r.tick = weft_sched_next_tick(r.sched);
    rig_step(&r, 10);
    FIRST->up.loss = 0;
    rig_step(&r, 150);
    CHECK_EQ(session_of(FIRST)->inputs, 1);
}

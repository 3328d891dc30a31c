// After a refusal anywhere on either side, a client comes to hold what the server shows it.
#include "test/memory/refusals.h"
#include "test/net/support.h"

enum { FRAMES = 6 };

Test(net, a_sender_a_session_and_a_client_are_made_whole_or_not_at_all) {
    OPEN();
    SERVER_SPAWN(AT(1, 1));
    SETTLE();
    CHECK(rig_close(&r));
    SWEEP(ONCE, FRAMES) {
        OPEN();
        weft_client_destroy(FIRST->client);
        refusals_on();
        weft_sender *const sender = weft_sender_create(r.server.world, &r.server.net);
        const weft_interest listed = {.entities = {&(weft_entity){1}, 1}};
        const bool added = sender && !weft_sender_add(sender, 1, 1) &&
                           !weft_sender_set_interest(sender, 1, &listed);
        FIRST->client = weft_client_create(FIRST->side.world, &FIRST->side.net);
        const bool refused = refusals_off();
        CHECK((added && FIRST->client) ||
              (refused && recorder_has(&r.log, WEFT_ERR_NO_MEMORY, "memory")));
        weft_sender_destroy(sender);
        if (!FIRST->client) FIRST->client = weft_client_create(FIRST->side.world, &FIRST->side.net);
        SERVER_SPAWN(AT(1, 1));
        SETTLE();
        CHECK(rig_close(&r));
    }
}

static void shoot(weft_ctx *ctx, const weft_view *view) {
    const rig_side *const side = weft_ctx_user(ctx);
    const uint32_t key[3] = {1, (uint32_t)weft_ctx_tick(ctx)};
    if (view->count && weft_ctx_events(ctx, side->inputs, sizeof(Notice)).count)
        WEFT_CMD_SPAWN(ctx, WEFT_VALUE(side->c[PLAIN], key));
}

static weft_sched *make_sched(rig_side *side) {
    weft_sched *const sched = weft_sched_create(side->world, &(weft_sched_desc){.linear = true});
    weft_sched_add(sched, &(weft_system_desc){"shoot", .query = {weft_tagged(side->mine)},
                                              .access = {weft_consumes(side->inputs)},
                                              .each = shoot, .user = side});
    return sched;
}

static void predict(rig_side *side) {
    side->net.predicted = side->mine;
    side->net.spawn_key = side->c[PLAIN];
}

/// The links and the changes to the server's world get their memory.
static void step(void) {
    weft_client *const client = FIRST->client;
    refusals_on();
    (void)weft_sender_take_inputs(r.sender, r.tick++);
    if (!weft_sender_capture(r.sender, r.tick)) (void)weft_sender_write(r.sender);
    weft_packet packet = weft_sender_packet(r.sender, 1);
    if (packet.size) (void)weft_client_receive(client, packet.bytes, packet.size);
    (void)weft_client_predict(client, FIRST->sched, 1);
    packet = weft_client_packet(client);
    if (packet.size) (void)weft_sender_receive(r.sender, 1, packet.bytes, packet.size);
    (void)refusals_off();
}

static void catch_up_and_close(void) {
    for (size_t i = 0; i < r.log.count && i < RECORDER_KEPT; i++) {
        const char *const message = r.log.messages[i];
        cr_expect(r.log.statuses[i] == WEFT_ERR_NO_MEMORY || strstr(message, "hook of Text"), "%s",
                  message);
    }
    if (session_of(FIRST)->status) rig_connect(&r, FIRST);
    SETTLE();
    CHECK(rig_close(&r));
}

static void sweep_session(weft_interest interest) {
    SWEEP(ONCE, FRAMES) {
        OPEN(.adjust = predict, .packet_size = 4000);
        FIRST->sched = make_sched(&FIRST->side);
        rig_set_interest(&r, FIRST, interest);
        for (uint32_t tick = 0; tick < 14; tick++) {
            for (int i = 0; i < (tick ? 3 : 30); i++) rig_change(&r);
            const weft_entity avatar = SERVER_SPAWN(AT(50, 50), WORD(OWNER, 1));
            for (uint32_t i = 0; i < (tick == 2 ? 20 : 0); i++)
                CHECK_OK(weft_set_parent(r.server.world, SERVER_SPAWN(AT(1, 1)), avatar));
            CHECK_OK(weft_emit(r.server.world, r.server.events[tick % ROUTES],
                               &(Notice){1, tick, avatar}, sizeof(Notice)));
            if (tick % 4 == 3)
                CHECK_OK(weft_client_input(FIRST->client, &(Notice){0}, sizeof(Notice)));
            if (tick == 10) rig_connect(&r, FIRST);
            step();
        }
        catch_up_and_close();
    }
}

Test(net, a_predicting_client_that_sees_everything_catches_up) {
    sweep_session((weft_interest){.everything = true});
}

Test(net, a_predicting_client_that_sees_its_surroundings_catches_up) {
    sweep_session((weft_interest){.radius = 40});
}

Test(net, a_large_value_arrives_and_gives_back_its_room) {
    SWEEP(ONCE, FRAMES) {
        OPEN(.packet_size = 16000);
        FIRST->sched = make_sched(&FIRST->side);
        static char letters[40000];
        memset(letters, 'a', sizeof letters - 1);
        const weft_entity holder =
            SERVER_SPAWN(AT(1, 1), WEFT_VALUE(r.server.c[TEXT], (char *){strdup(letters)}));
        for (uint32_t tick = 0; tick < 12; tick++) {
            if (tick == 9) (*EDIT(holder, char *, TEXT))[15000] = 0;
            step();
        }
        catch_up_and_close();
    }
}

Test(net, pairs_that_nobody_sees_may_change) {
    SWEEP(ONCE, FRAMES) {
        OPEN();
        FIRST->sched = make_sched(&FIRST->side);
        rig_set_interest(&r, FIRST, (weft_interest){0});
        const weft_entity root = SERVER_SPAWN(AT(1, 1));
        for (uint32_t i = 0; i < 20; i++) {
            CHECK_OK(weft_set_parent(r.server.world, SERVER_SPAWN(AT(1, 1)), root));
            if (i % 10 == 9) step();
        }
        rig_set_interest(&r, FIRST, (weft_interest){.everything = true});
        catch_up_and_close();
    }
}

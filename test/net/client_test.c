// Mirrors: their ids, their hooks and their past states.
#include "test/net/support.h"

TestSuite(client, .fini = close_rig);

static int entries, exits;

static void count_entry(weft_ctx *ctx, weft_entity entity) {
    (void)ctx, (void)entity;
    entries++;
}

static void count_exit(weft_ctx *ctx, weft_entity entity) {
    (void)ctx, (void)entity;
    exits++;
}

static void see(weft_entity a, weft_entity b) {
    rig_set_interest(&r, FIRST, (weft_interest){.entities = {(weft_entity[]){a, b}, 2}});
    SETTLE();
}

Test(client, an_entity_field_follows_its_target_in_and_out_of_sight) {
    OPEN();
    const weft_entity target = SERVER_SPAWN(AT(0, 0));
    const weft_entity holder =
        SERVER_SPAWN(WEFT_VALUE(r.server.c[MIXED], (Mixed){.target = target}));
    weft_set_parent(r.server.world, holder, target);
    see(holder, 0);
    const weft_entity mirror = MIRROR(FIRST, holder);
    CHECK_EQ(SEEN(FIRST, holder, Mixed, MIXED)->target, 0);
    see(holder, target);
    CHECK(MIRROR(FIRST, target) &&
          SEEN(FIRST, holder, Mixed, MIXED)->target == MIRROR(FIRST, target));
    see(holder, 0);
    CHECK_EQ(SEEN(FIRST, holder, Mixed, MIXED)->target, 0);
    CHECK_EQ(MIRROR(FIRST, holder), mirror); // It did not die with its parent's mirror.
}

static void replicate_names(rig_side *side) {
    side->net.relations[2] = weft_relation_find(side->world, WEFT_NAME_RELATION);
}

static weft_entity spawn_named(weft_entity parent, const char *name) {
    const weft_entity entity = SERVER_SPAWN(AT(0, 0));
    CHECK_OK(weft_set_parent(r.server.world, entity, parent));
    CHECK_OK(weft_set_name(r.server.world, entity, name));
    return entity;
}

static weft_entity look_up(const char *path) {
    return weft_client_remote(FIRST->client, weft_lookup(FIRST->side.world, 0, path));
}

Test(client, two_mirrors_can_swap_their_names) {
    OPEN(.adjust = replicate_names);
    const weft_entity a = spawn_named(0, "a"), b = spawn_named(0, "b");
    SETTLE();
    CHECK_OK(weft_set_name(r.server.world, a, NULL));
    CHECK_OK(weft_set_name(r.server.world, b, "a"));
    CHECK_OK(weft_set_name(r.server.world, a, "b"));
    rig_step(&r, 1);
    CHECK(look_up("a") == b && look_up("b") == a);
}

Test(client, a_mirror_whose_parent_is_out_of_sight_quietly_lacks_a_name_that_a_root_has) {
    OPEN(.adjust = replicate_names);
    const weft_entity ship = spawn_named(0, "ship"), gun = spawn_named(ship, "gun");
    const weft_entity loose = spawn_named(0, "gun");
    SETTLE();
    const weft_entity mirror = MIRROR(FIRST, gun);
    see(gun, loose);
    CHECK(MIRROR(FIRST, gun) == mirror && !weft_name_of(FIRST->side.world, mirror));
    CHECK_EQ(look_up("gun"), loose);
    see(gun, ship);
    CHECK(MIRROR(FIRST, gun) == mirror && look_up("ship/gun") == gun);
}

Test(client, a_pair_that_would_close_a_cycle_waits_quietly) {
    OPEN();
    const weft_entity a = SERVER_SPAWN(AT(0, 0)), b = SERVER_SPAWN(AT(0, 0));
    SETTLE();
    weft_world *const world = FIRST->side.world;
    const weft_entity local = weft_spawn(world, NULL, 0);
    CHECK_OK(weft_set_parent(world, local, MIRROR(FIRST, a)));
    CHECK_OK(weft_set_parent(world, MIRROR(FIRST, b), local));
    CHECK_OK(weft_set_parent(r.server.world, a, b));
    rig_step(&r, 3);
    CHECK(!r.failures && !weft_parent_of(world, MIRROR(FIRST, a)));
    CHECK_OK(weft_set_parent(world, MIRROR(FIRST, b), 0));
    CHECK_OK(weft_despawn(world, local));
    SETTLE();
}

Test(client, mirrors_keep_their_ids_and_local_components_through_a_new_session) {
    enum { COUNT = 200 };
    OPEN(.packet_size = 256, .link = {.lag = 2, .loss = 0.3, .reorder = 0.3, .repeat = 0.3});
    weft_query_create(FIRST->side.world,
                      &(weft_query_desc){.terms = {weft_reads(FIRST->side.c[SPOT])},
                                         .on_enter = count_entry,
                                         .on_exit = count_exit});
    weft_entity entities[COUNT], mirrors[COUNT];
    for (int i = 0; i < COUNT; i++) entities[i] = SERVER_SPAWN(AT(i, 0), WORD(RESIDENT, 1));
    SETTLE();
    for (int i = 0; i < COUNT; i++) {
        mirrors[i] = MIRROR(FIRST, entities[i]);
        weft_set(FIRST->side.world, mirrors[i], WEFT_VALUE(FIRST->side.c[LOCAL], i));
    }
    rig_connect(&r, FIRST);
    weft_despawn(r.server.world, entities[0]);
    weft_remove(r.server.world, entities[1], r.server.c[RESIDENT]);
    SETTLE();
    for (int i = 1; i < COUNT; i++)
        CHECK(MIRROR(FIRST, entities[i]) == mirrors[i] &&
              *SEEN(FIRST, entities[i], int, LOCAL) == i);
    CHECK(entries == COUNT && exits == 1);
}

Test(client, a_restore_or_a_local_despawn_is_mended) {
    OPEN();
    const weft_entity stays = SERVER_SPAWN(AT(1, 1)), goes = SERVER_SPAWN(AT(2, 2));
    SETTLE();
    weft_snapshot *const earlier = weft_snapshot_take(FIRST->side.world);
    const weft_entity mirror = MIRROR(FIRST, stays);
    weft_despawn(r.server.world, goes);
    const weft_entity comes = SERVER_SPAWN(AT(3, 3));
    EDIT(stays, Spot, SPOT)->x = 9;
    SETTLE();
    CHECK_OK(weft_world_restore(FIRST->side.world, earlier));
    weft_snapshot_release(earlier);
    CHECK_OK(weft_client_update(FIRST->client));
    CHECK(!rig_difference(&r, FIRST) && MIRROR(FIRST, stays) == mirror);
    weft_despawn(FIRST->side.world, MIRROR(FIRST, comes));
    CHECK_OK(weft_client_update(FIRST->client));
    CHECK(!rig_difference(&r, FIRST));
}

Test(client, a_repeated_record_is_no_change) {
    OPEN(.link = {.lag = 5});
    const weft_entity entity = SERVER_SPAWN(AT(1, 1));
    rig_step(&r, 6);
    cr_assert(MIRROR(FIRST, entity));
    const uint64_t stamp = weft_world_stamp(FIRST->side.world);
    rig_step(&r, 10);
    CHECK_EQ(weft_world_stamp(FIRST->side.world), stamp);
}

static float x_at(weft_entity entity, double tick) {
    Spot spot = {-1, -1};
    CHECK(weft_client_interpolate(FIRST->client, MIRROR(FIRST, entity), FIRST->side.c[SPOT], tick,
                                  &spot, sizeof spot));
    return spot.x;
}

Test(client, interpolation_spans_lost_states_but_not_a_rest) {
    OPEN();
    const weft_entity entity = SERVER_SPAWN(AT(0, 0));
    rig_step(&r, 40);
    for (int x = 1; x <= 8; x++) {
        EDIT(entity, Spot, SPOT)->x = (float)x;
        FIRST->down.loss = x == 3 || x == 4;
        rig_step(&r, 1);
    }
    CHECK(x_at(entity, -5) == 0 && x_at(entity, 39.5) == 0 && x_at(entity, 40.25) == 0.25f);
    CHECK(x_at(entity, 43.5) == 3.5f && x_at(entity, 48) == 8 && x_at(entity, 99) == 8);
    CHECK(stats_of(FIRST)->view_tick > 44.5 && stats_of(FIRST)->view_tick < 45.5);
    Mixed mixed;
    CHECK(!weft_client_interpolate(FIRST->client, MIRROR(FIRST, entity), FIRST->side.c[MIXED], 0,
                                   &mixed, sizeof mixed));
    REFUSED(r.log.statuses[0], WEFT_ERR_INVALID, ".interpolated");
}

Test(client, misuse_is_named) {
    OPEN();
    weft_world *const world = FIRST->side.world;
    CHECK(!weft_client_create(world, &FIRST->side.net));
    REFUSED(r.log.statuses[0], WEFT_ERR_DUPLICATE, "has a client");
    CHECK(
        !weft_client_create(r.server.world, &(weft_net_desc){.interpolated = {r.server.c[SPOT]}}));
    REFUSED(r.log.statuses[0], WEFT_ERR_INVALID, "does not replicate");
    REFUSED(weft_client_input(FIRST->client, "", 1), WEFT_ERR_SIZE, "Input");
    r.sched = weft_sched_create(r.server.world, NULL);
    REFUSED(weft_client_predict(FIRST->client, r.sched, 1), WEFT_ERR_FOREIGN, "own world");
}

Test(client, interpolation_forgets_the_ticks_that_the_server_has_taken_back) {
    OPEN();
    const weft_entity entity = SERVER_SPAWN(AT(0, 0));
    for (int x = 1; x <= 10; x++) {
        EDIT(entity, Spot, SPOT)->x = (float)x;
        rig_step(&r, 1);
    }
    r.tick = 5;
    EDIT(entity, Spot, SPOT)->x = 15;
    rig_step(&r, 1);
    CHECK(x_at(entity, 5) == 5 && x_at(entity, 5.5) == 10 && x_at(entity, 9) == 15);
}

Test(client, an_event_waits_for_its_subject_however_many_have_waited_before) {
    enum { CROWD = 200 };
    OPEN(.packet_size = 256);
    weft_reader *const reader =
        weft_reader_create(FIRST->side.world, weft_consumes(FIRST->side.events[TO_VIEWERS]));
    for (int round = 0; round < 16; round++) {
        weft_entity crowd[CROWD];
        for (int i = 0; i < CROWD; i++) crowd[i] = SERVER_SPAWN(AT(1, 1));
        for (int i = 0; i < CROWD; i += 66)
            weft_emit(r.server.world, r.server.events[TO_VIEWERS], &(Notice){0, 0, crowd[i]},
                      sizeof(Notice));
        SETTLE();
        const weft_events heard = weft_reader_take(reader, sizeof(Notice));
        cr_assert_eq(heard.count, 4);
        for (size_t n = 0; n < heard.count; n++)
            CHECK_EQ(((const Notice *)heard.values)[n].subject, MIRROR(FIRST, crowd[66 * n]));
    }
}

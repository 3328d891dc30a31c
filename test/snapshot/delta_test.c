// Deltas, replicas and transfers.
#include <pthread.h>

#include "test/snapshot/support.h"

WORLD_TEST(delta, keeps_a_replica_equal_at_any_worker_count) {
    uint64_t linear = 0;
    for (uint32_t workers = 0; workers < 8; workers = workers * 2 + 1) {
        sample_world server, client;
        open_sample_world(&server, (sample_world_desc){.workers = workers});
        open_sample_world(&client, (sample_world_desc){.reversed = true});
        sample_world_populate(&server, 200);
        const weft_entity own = sample_world_spawn(&client, 1);
        weft_replica *const replica = weft_replica_create(client.world);
        weft_snapshot *sent = NULL;
        for (int i = 0; i < 25; i++) {
            weft_snapshot *const now = take(server.world);
            CHECK(weft_replica_hash(replica, NULL) != weft_snapshot_hash(now, NULL));
            CHECK_OK(
                send_delta(replica, &(weft_delta_desc){.from = i == 12 ? NULL : sent, .to = now}));
            CHECK(weft_replica_hash(replica, NULL) == weft_snapshot_hash(now, NULL));
            CHECK_EQ(weft_world_count(client.world), weft_snapshot_count(now) + 1);
            CHECK_EQ(client.members, server.members + 1);
            weft_snapshot_release(sent);
            sent = now;
            tick_sample_world(&server, 1);
        }
        CHECK(weft_alive(client.world, own) && !weft_replica_remote(replica, own));
        if (!workers) linear = state_of(client.world);
        CHECK(state_of(client.world) == linear);
        weft_snapshot_release(sent);
        weft_replica_destroy(replica);
        close_sample_world(&server);
        close_sample_world(&client);
    }
}

enum { CLIENTS = 4, POPULATION = 200, SEEN = 50 };

typedef struct client {
    sample_world sw;
    weft_replica *replica;
    weft_entity seen[2][SEEN];
    weft_delta_desc desc;
    weft_buffer bytes;
} client;

static void *write_for(void *arg) {
    client *const c = arg;
    c->bytes = delta_of(&c->desc);
    return NULL;
}

WORLD_TEST(delta, interest_sets_are_built_in_parallel_and_send_only_what_is_chosen) {
    sample_world server;
    open_sample_world(&server, (sample_world_desc){0});
    weft_entity entities[POPULATION];
    for (int i = 0; i < POPULATION; i++) entities[i] = sample_world_spawn(&server, i);
    static client clients[CLIENTS];
    for (client *c = clients; c < clients + CLIENTS; c++) {
        open_sample_world(&c->sw, (sample_world_desc){.no_systems = true});
        c->replica = weft_replica_create(c->sw.world);
    }
    const weft_component chosen[] = {server.name, server.count};
    weft_snapshot *sent = NULL;
    for (int tick = 0; tick < 15; tick++) {
        tick_sample_world(&server, 1);
        weft_snapshot *const now = take(server.world);
        pthread_t threads[CLIENTS];
        weft_entity_set saw[CLIENTS], sees[CLIENTS];
        for (int i = 0; i < CLIENTS; i++) {
            client *const c = &clients[i];
            for (int k = 0; k < SEEN; k++) {
                c->seen[tick % 2][k] = entities[(i * 40 + tick * 9 + k * 7 % 45) % POPULATION];
            }
            saw[i] = (weft_entity_set){c->seen[1 - tick % 2], SEEN};
            sees[i] = (weft_entity_set){c->seen[tick % 2], SEEN};
            c->desc =
                (weft_delta_desc){sent, now, &saw[i], &sees[i], chosen, 2, .without_tags = i % 2};
            pthread_create(&threads[i], NULL, write_for, c);
        }
        for (int i = 0; i < CLIENTS; i++) {
            client *const c = &clients[i];
            pthread_join(threads[i], NULL);
            CHECK_OK(weft_replica_apply(c->replica, c->bytes.bytes, c->bytes.size));
            weft_buffer_free(&c->bytes);
            // The replica's hash covers all that it has, so nothing more was sent.
            CHECK(weft_replica_hash(c->replica, NULL) ==
                  weft_snapshot_hash(
                      now, &(weft_selection){&sees[i], chosen, 2, .without_tags = i % 2}));
            const weft_entity_set few = {sees[i].entities, 5};
            CHECK(weft_replica_hash(c->replica, &(weft_selection){&few, &c->sw.count, 1, true}) ==
                  weft_snapshot_hash(now, &(weft_selection){&few, &server.count, 1, true}));
            CHECK(weft_world_count(c->sw.world) > 10 && weft_world_count(c->sw.world) <= 45);
        }
        weft_snapshot_release(sent);
        sent = now;
    }
    weft_snapshot_release(sent);
    for (client *c = clients; c < clients + CLIENTS; c++) {
        weft_replica_destroy(c->replica);
        close_sample_world(&c->sw);
    }
    close_sample_world(&server);
}

WORLD_TEST(delta, one_for_another_base_is_refused) {
    populate(MANY, fx.b);
    weft_snapshot *s[3];
    for (int i = 0; i < 3; i++) {
        weft_set(fx.world, fx.e[i], INT(fx.b, 50));
        s[i] = take(fx.world);
    }
    weft_replica *const replica = weft_replica_create(fx.world);
    const weft_entity_set one = {fx.e, 1}, none = {0};
    const weft_delta_desc wrong[] = {
        {.from = s[0], .to = s[1]},
        {.from = s[2], .to = s[0]},
        {.from = s[1], .to = s[2], .saw = &one},
        {.from = s[1], .to = s[2], .components = &fx.b, .component_count = 1},
    };
    CHECK_REFUSED(send_delta(replica, &wrong[0]), WEFT_ERR_CONFLICT, "base");
    CHECK_OK(send_delta(replica, &(weft_delta_desc){.to = s[0]}));
    CHECK_OK(send_delta(replica, &wrong[0]));
    for (int i = 0; i < 4; i++)
        CHECK_REFUSED(send_delta(replica, &wrong[i]), WEFT_ERR_CONFLICT, "base");

    const weft_entity mirror = weft_replica_local(replica, fx.e[2]);
    CHECK(weft_replica_remote(replica, mirror) == fx.e[2] && value_of(mirror, fx.a) == 2);
    CHECK_OK(send_delta(replica, &(weft_delta_desc){.to = s[2]}));
    CHECK_EQ(value_of(weft_replica_local(replica, fx.e[2]), fx.b), 50);
    CHECK_OK(send_delta(replica, &(weft_delta_desc){.from = s[2], .to = s[2], .sees = &none}));
    CHECK(weft_world_count(fx.world) == MANY && !weft_replica_local(replica, fx.e[2]));
    weft_replica_destroy(replica);
    for (int i = 0; i < 3; i++) weft_snapshot_release(s[i]);
}

WORLD_TEST(delta, size_and_work_follow_what_changed) {
    sample_world sw;
    open_sample_world(&sw, (sample_world_desc){.no_systems = true});
    sample_world_populate(&sw, 6000);
    const weft_entity entity = WEFT_SPAWN(sw.world, weft_zeroed(sw.name), weft_zeroed(sw.count));
    weft_snapshot *const from = take(sw.world);
    weft_buffer bytes = delta_of(&(weft_delta_desc){.to = from});
    CHECK(bytes.size > 100000);
    weft_buffer_free(&bytes);
    weft_set(sw.world, entity, INT(sw.count, 1));
    // It counts the copies and saves of Names, of which there are 2,000.
    sample_world_hook_fails = 10;
    weft_snapshot *const to = take(sw.world);
    bytes = delta_of(&(weft_delta_desc){.from = from, .to = to});
    CHECK(bytes.size < 64 && sample_world_hook_fails > 0);
    sample_world_hook_fails = 0;
    weft_buffer_free(&bytes);
    weft_snapshot_release(from);
    weft_snapshot_release(to);
    close_sample_world(&sw);
}

static void trace_remote(weft_ctx *ctx, weft_entity entity) {
    trace("%d", slot_of(weft_replica_remote(weft_ctx_user(ctx), entity)));
}

WORLD_TEST(delta, a_replicas_hooks_know_the_senders_ids) {
    populate(2, ALPHA_ONLY);
    weft_disable(fx.world, fx.e[1], fx.a);
    weft_world *const world = bare_world();
    const weft_component alpha = weft_component_register_plain(world, "Alpha", 8, 0);
    weft_replica *const replica = weft_replica_create(world);
    weft_query_create(world, &(weft_query_desc){.terms = {weft_reads(alpha)},
                                                .user = replica,
                                                .on_enter = trace_remote,
                                                .on_exit = trace_remote});
    weft_snapshot *const from = take(fx.world);
    CHECK_OK(send_delta(replica, &(weft_delta_desc){.to = from}));
    weft_despawn(fx.world, fx.e[0]);
    weft_set(fx.world, fx.e[1], INT(fx.a, 8));
    weft_disable(fx.world, fx.e[1], fx.a);
    weft_snapshot *const to = take(fx.world);
    CHECK_OK(send_delta(replica, &(weft_delta_desc){.from = from, .to = to}));
    CHECK_TRACE("0 0");
    weft_add(fx.world, fx.e[1], fx.b);
    weft_snapshot *const wider = take(fx.world);
    CHECK_REFUSED(send_delta(replica, &(weft_delta_desc){.from = to, .to = wider}),
                  WEFT_ERR_UNKNOWN, "Beta");
    CHECK(weft_replica_hash(replica, NULL) == weft_snapshot_hash(to, NULL));
    weft_snapshot_release(from);
    weft_snapshot_release(to);
    weft_snapshot_release(wider);
    weft_replica_destroy(replica);
    weft_world_destroy(world);
}

static void note_arrival(weft_entity exported, weft_entity imported, void *moved) {
    ((weft_entity *)moved)[slot_of(exported)] = imported;
}

static weft_entity to_stand_in(weft_entity exported, void *moved) {
    CHECK(exported == fx.e[3]);
    return ((weft_entity *)moved)[5];
}

WORLD_TEST(transfer, rewrites_entity_fields_and_keeps_the_pairs_among_the_exported) {
    sample_world from, to;
    open_sample_world(&from, (sample_world_desc){0});
    open_sample_world(&to, (sample_world_desc){.reversed = true});
    sample_world_make_saved_state(&from, fx.e);
    WEFT_EDIT(from.world, fx.e[1], Body, from.body)->buddy = fx.e[3];
    weft_tag_add(from.world, fx.e[1], weft_tag_named(from.world, "stranger"));
    weft_relate(from.world, from.follows, fx.e[0], fx.e[3], NULL, 0);
    sample_world_populate(&to, 10);
    weft_entity moved[6] = {[5] = sample_world_spawn(&to, 0)};
    weft_despawn(to.world, sample_world_spawn(&to, 0));
    weft_buffer bytes =
        export_of(from.world, &(weft_selection){.entities = &(weft_entity_set){fx.e, 3}});
    for (int resolves = 0; resolves < 2; resolves++) {
        const weft_import_desc desc = {bytes.bytes, bytes.size, resolves ? to_stand_in : NULL,
                                       note_arrival, moved};
        CHECK_OK(weft_world_import(to.world, &desc));
        CHECK_EQ(weft_world_count(to.world), 14 + 3 * resolves);
        CHECK(WEFT_GET(to.world, moved[0], Body, to.body)->buddy == moved[1]);
        CHECK(WEFT_GET(to.world, moved[1], Body, to.body)->buddy == (resolves ? moved[5] : 0));
        CHECK(strcmp(WEFT_GET(to.world, moved[1], Name, to.name)->text, "otter") == 0);
        CHECK(weft_has_tag(to.world, moved[1], weft_tag_named(to.world, "stranger")));
        CHECK_EQ(weft_presence_of(to.world, moved[2], to.count), WEFT_DISABLED);
        weft_pairs pairs = weft_pairs_of(to.world, to.follows, moved[0], 0);
        CHECK(weft_pairs_next(&pairs) && pairs.target == moved[1]);
        CHECK(*(const int32_t *)pairs.payload == -7 && !weft_pairs_next(&pairs));
    }
    weft_buffer_free(&bytes);
    close_sample_world(&from);
    close_sample_world(&to);
}

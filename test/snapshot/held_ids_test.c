// Replicas and transactions across restores and loads: they never touch a stranger.
#include "test/snapshot/support.h"

/// The sender. The fixture's world is the receiver.
static struct {
    weft_world *world;
    weft_component a, b;
    weft_replica *replica;
    weft_snapshot *states[8];
    int state_count;
} s;

static void open_sender(void) {
    s.world = weft_world_create(&(weft_world_desc){.chunk_size = FIXTURE_CHUNK_SIZE});
    s.a = weft_component_register_plain(s.world, "Alpha", 8, 0);
    s.b = weft_component_register_plain(s.world, "Beta", 8, 0);
    s.replica = weft_replica_create(fx.world);
    s.state_count = 0;
}

static void close_sender(void) {
    while (s.state_count) weft_snapshot_release(s.states[--s.state_count]);
    weft_replica_destroy(s.replica);
    weft_world_destroy(s.world);
}

static weft_entity sender_spawn(int64_t number) {
    return WEFT_SPAWN(s.world, INT(s.a, number));
}

static const weft_snapshot *publish(void) {
    return s.states[s.state_count++] = take(s.world);
}

static weft_status send(const weft_snapshot *from, const weft_snapshot *to) {
    return send_delta(s.replica, &(weft_delta_desc){.from = from, .to = to});
}

static weft_entity mirror_of(weft_entity remote) {
    return weft_replica_local(s.replica, remote);
}

/// A state of the fixture's world, to go back to in either way.
struct checkpoint {
    weft_snapshot *snapshot;
    weft_buffer bytes;
};

static struct checkpoint checkpoint(bool saved) {
    return saved ? (struct checkpoint){.bytes = bytes_of(fx.world)}
                 : (struct checkpoint){.snapshot = take(fx.world)};
}

static void go_to(struct checkpoint state) {
    CHECK_OK(state.snapshot ? weft_world_restore(fx.world, state.snapshot)
                            : load_bytes(fx.world, state.bytes));
}

static void forget(struct checkpoint state) {
    weft_snapshot_release(state.snapshot);
    weft_buffer_free(&state.bytes);
}

static void replica_goes_back(bool saved) {
    open_sender();
    const weft_entity hero = sender_spawn(1), ghost = sender_spawn(2);
    const weft_snapshot *const first = publish();
    CHECK_OK(send(NULL, first));
    const struct checkpoint early = checkpoint(saved);
    const weft_entity orc = sender_spawn(3), old_ghost = mirror_of(ghost);
    weft_despawn(s.world, ghost);
    weft_set(s.world, hero, INT(s.a, 10));
    const weft_snapshot *const second = publish();
    CHECK_OK(send(first, second));
    const weft_entity old_orc = mirror_of(orc);
    const struct checkpoint late = checkpoint(saved);
    weft_despawn(s.world, orc);
    const weft_snapshot *const third = publish();
    CHECK_OK(weft_world_compact(fx.world));

    go_to(early);
    const weft_entity own = SPAWN(INT(fx.a, 100));
    CHECK(own == old_orc && !mirror_of(orc) && !weft_replica_remote(s.replica, own));
    CHECK(mirror_of(ghost) == old_ghost);
    CHECK_REFUSED(send(second, third), WEFT_ERR_CONFLICT, "base");
    CHECK_OK(send(NULL, third));
    CHECK(weft_world_count(fx.world) == 2 && value_of(own, fx.a) == 100 && sum_of(fx.a) == 110);

    go_to(early);
    CHECK_OK(send(first, third));
    CHECK(weft_world_count(fx.world) == 1 && value_of(mirror_of(hero), fx.a) == 10);

    go_to(late);
    CHECK(mirror_of(orc) == old_orc && !mirror_of(ghost));
    CHECK_OK(send(second, third));
    CHECK(weft_replica_hash(s.replica, NULL) == weft_snapshot_hash(third, NULL));
    CHECK_EQ(weft_world_count(fx.world), 1);
    forget(early);
    forget(late);
    close_sender();
}

WORLD_TEST(held_ids, a_replica_follows_a_restore) {
    replica_goes_back(false);
}

WORLD_TEST(held_ids, a_replica_follows_a_load) {
    replica_goes_back(true);
}

WORLD_TEST(held_ids, a_state_that_a_replica_never_had_leaves_it_empty) {
    const struct checkpoint before_it = checkpoint(false);
    open_sender();
    const weft_entity hero = sender_spawn(1);
    const weft_snapshot *const state = publish();
    weft_buffer foreign = bytes_of(s.world);
    const struct checkpoint others[] = {before_it, {.snapshot = s.states[0]}, {.bytes = foreign}};
    for (int i = 0; i < 3; i++) {
        CHECK_OK(send(NULL, state));
        go_to(others[i]);
        if (i) CHECK_REPORTED(WEFT_ERR_CONFLICT, "another world's|now empty");
        CHECK(!mirror_of(hero));
        CHECK_REFUSED(send(state, state), WEFT_ERR_CONFLICT, "base");
        CHECK_OK(send(NULL, state));
        CHECK_EQ(weft_world_count(fx.world), i ? 2 : 1);
    }
    forget(before_it);
    weft_buffer_free(&foreign);
    close_sender();
}

WORLD_TEST(held_ids, a_world_knows_its_last_128_saves) {
    open_sender();
    const weft_entity hero = sender_spawn(1);
    CHECK_OK(send(NULL, publish()));
    for (int later = 127; later <= 128; later++) {
        const struct checkpoint saved = checkpoint(true);
        for (int i = 0; i < later; i++) {
            ++*score();
            forget(checkpoint(true));
        }
        go_to(saved);
        if (later == 128) CHECK_REPORTED(WEFT_ERR_CONFLICT, "128 saves|now empty");
        CHECK_EQ(mirror_of(hero) != 0, later == 127);
        forget(saved);
    }
    close_sender();
}

WORLD_TEST(held_ids, a_predicting_client_keeps_no_more_memory_as_it_goes) {
    open_sender();
    for (int i = 0; i < MANY; i++) sender_spawn(i);
    weft_snapshot *sent = NULL, *confirmed = NULL;
    weft_entity newest = sender_spawn(0);
    size_t settled = 0;
    for (int frame = 0; frame < 40; frame++) {
        weft_despawn(s.world, newest);
        newest = sender_spawn(frame);
        weft_snapshot *const now = take(s.world);
        if (confirmed) CHECK_OK(weft_world_restore(fx.world, confirmed));
        CHECK_OK(send(sent, now));
        CHECK(weft_replica_hash(s.replica, NULL) == weft_snapshot_hash(now, NULL));
        weft_snapshot *const taken = take(fx.world);
        weft_snapshot_release(confirmed), confirmed = taken;
        weft_snapshot_release(sent), sent = now;
        weft_despawn(fx.world, mirror_of(newest));
        SPAWN(INT(fx.a, -1));
        if (frame == 10) settled = fx.memory.live_bytes;
    }
    CHECK_EQ(fx.memory.live_bytes, settled);
    weft_snapshot_release(confirmed);
    weft_snapshot_release(sent);
    close_sender();
}

WORLD_TEST(held_ids, what_the_client_does_to_mirrors_blocks_no_delta) {
    open_sender();
    const weft_entity shot = sender_spawn(1), trail = sender_spawn(2), hero = sender_spawn(3);
    weft_set(s.world, hero, INT(s.b, 4));
    weft_disable(s.world, hero, s.b);
    CHECK_OK(send(NULL, publish()));
    const weft_relation child_of = weft_relation_register(
        fx.world, &(weft_relation_desc){.name = "ChildOf", .despawn_sources = true});
    const weft_entity dead = mirror_of(shot);
    CHECK_OK(weft_relate(fx.world, child_of, mirror_of(trail), dead, NULL, 0));
    weft_despawn(fx.world, dead);
    weft_remove(fx.world, mirror_of(hero), fx.b);
    CHECK(!mirror_of(shot) && !mirror_of(trail) && !weft_replica_remote(s.replica, dead));
    weft_set(s.world, shot, INT(s.a, 10));
    weft_set(s.world, trail, INT(s.a, 20));
    weft_set(s.world, hero, INT(s.a, 30));
    weft_enable(s.world, hero, s.b);
    sender_spawn(40);
    CHECK_OK(send(s.states[0], publish()));
    CHECK(sum_of(fx.a) == 70 && value_of(mirror_of(hero), fx.b) == MISSING);
    weft_despawn(s.world, shot);
    CHECK_OK(send(s.states[1], publish()));
    CHECK_EQ(sum_of(fx.a), 70);
    CHECK_OK(send(NULL, s.states[2]));
    CHECK(sum_of(fx.a) == 90 && value_of(mirror_of(hero), fx.b) == 4);
    close_sender();
}

Test(held_ids, a_delta_fits_if_its_result_does) {
    fixture_open(&(fixture_desc){.world.max_entities = 10});
    open_sender();
    for (int i = 0; i < 10; i++) sender_spawn(i);
    const weft_snapshot *const ten = publish();
    for (int i = 0; i < 3; i++) CHECK_OK(send(NULL, ten));
    CHECK_EQ(weft_world_count(fx.world), 10);
    CHECK_FAILS(!SPAWN(INT(fx.a, 0)), WEFT_ERR_LIMIT, "10");
    sender_spawn(10);
    CHECK_REFUSED(send(NULL, publish()), WEFT_ERR_LIMIT, "10");
    CHECK(weft_replica_hash(s.replica, NULL) == weft_snapshot_hash(ten, NULL));
    close_sender();
    fixture_close();
}

static weft_status commit_and_destroy(weft_transaction *transaction) {
    const weft_status status = weft_transaction_commit(transaction, fx.world);
    weft_transaction_destroy(transaction);
    return status;
}

static weft_status commit_set(const weft_snapshot *snapshot, weft_entity entity, int64_t number) {
    weft_transaction *const t = weft_transaction_create(snapshot);
    CHECK_OK(weft_transaction_set(t, entity, INT(fx.a, number)));
    return commit_and_destroy(t);
}

static void transactions_go_stale(bool saved) {
    const weft_component link = weft_component_register(
        fx.world,
        &(weft_component_desc){.name = "Link", .size = 8, .fields = {{"to", WEFT_ENTITY, 0, 8}}});
    const weft_entity elder = SPAWN(INT(fx.a, 1));
    const struct checkpoint fork = checkpoint(saved);
    const weft_entity undone = SPAWN(INT(fx.a, 2));
    weft_snapshot *const first = take(fx.world);
    go_to(fork);
    CHECK_REFUSED(commit_set(first, undone, 0), WEFT_ERR_STALE, "undone");
    CHECK(SPAWN(INT(fx.a, 2)) == undone);
    weft_snapshot *const second = take(fx.world);
    CHECK_REFUSED(commit_set(first, undone, 0), WEFT_ERR_STALE, "undone");
    for (int use = 0; use < 3; use++) {
        weft_transaction *const t = weft_transaction_create(first);
        if (use == 0) weft_transaction_despawn(t, undone);
        if (use == 1) weft_transaction_expect(t, undone, fx.a);
        if (use == 2) weft_transaction_set(t, elder, WEFT_VALUE(link, (weft_entity){undone}));
        CHECK_REFUSED(commit_and_destroy(t), WEFT_ERR_STALE, "undone");
    }
    CHECK_OK(commit_set(first, elder, 10));
    CHECK_OK(commit_set(second, undone, 20));
    CHECK_EQ(sum_of(fx.a), 30);

    CHECK_OK(weft_world_restore(fx.world, first));
    CHECK_REFUSED(commit_set(second, undone, 0), WEFT_ERR_STALE, "undone");
    CHECK_OK(commit_set(second, elder, 100));
    CHECK_OK(commit_set(first, undone, 200));
    CHECK_EQ(sum_of(fx.a), 300);
    weft_snapshot_release(first);
    weft_snapshot_release(second);
    forget(fork);
}

WORLD_TEST(held_ids, a_transaction_is_stale_only_on_what_a_restore_undid) {
    transactions_go_stale(false);
}

WORLD_TEST(held_ids, a_transaction_is_stale_only_on_what_a_load_undid) {
    transactions_go_stale(true);
}

WORLD_TEST(held_ids, another_worlds_entities_are_all_strangers) {
    open_sender();
    const weft_entity entity = SPAWN(INT(fx.a, 1));
    CHECK(sender_spawn(2) == entity);
    weft_snapshot *const ours = take(fx.world), *theirs;
    weft_buffer bytes = bytes_of(s.world);
    CHECK_OK(weft_snapshot_load(
        fx.world, &(weft_load_desc){.bytes = bytes.bytes, .size = bytes.size}, &theirs));
    CHECK_REFUSED(commit_set(theirs, entity, 0), WEFT_ERR_STALE, "undone");
    CHECK_OK(weft_world_restore(fx.world, theirs));
    CHECK_REFUSED(commit_set(ours, entity, 0), WEFT_ERR_STALE, "undone");
    CHECK_OK(commit_set(theirs, entity, 3));
    CHECK_OK(weft_world_restore(fx.world, publish()));
    CHECK_REFUSED(commit_set(theirs, entity, 0), WEFT_ERR_STALE, "undone");
    weft_buffer_free(&bytes);
    weft_snapshot_release(ours);
    weft_snapshot_release(theirs);
    close_sender();
}

// A resident component behaves as an ordinary one does, but that its rows stay where they are.
#include "test/support/fixture.h"

static weft_component boost;

static void register_boost(void) {
    boost = weft_component_register(
        fx.world,
        &(weft_component_desc){.name = "Boost", .size = sizeof(int64_t), .resident = true});
}

static size_t count_with(weft_term term) {
    return weft_query_count(QUERY(.terms = {weft_reads(fx.a), term}));
}

static void note_last_value(weft_ctx *ctx, weft_entity entity) {
    fx.n[0] += *(const int64_t *)weft_ctx_get_raw(ctx, entity, boost, sizeof(int64_t));
}

WORLD_TEST(resident, a_removal_is_seen_as_one_and_leaves_the_row) {
    register_boost();
    const weft_entity hero = SPAWN(INT(fx.a, 1), INT(boost, 7));
    SPAWN(INT(fx.a, 2), INT(boost, 8));
    SPAWN(INT(fx.a, 3));
    weft_reader *const removals = weft_reader_create(fx.world, weft_consumes_removed(boost));
    QUERY(.terms = {weft_reads(boost)}, .on_exit = note_last_value);
    const int64_t *const place = WEFT_GET(fx.world, hero, int64_t, fx.a);
    for (int again = 0; again < 2; again++) CHECK_OK(weft_remove(fx.world, hero, boost));
    CHECK(WEFT_GET(fx.world, hero, int64_t, fx.a) == place);
    CHECK_EQ(fx.n[0], 7);
    CHECK_EQ(weft_presence_of(fx.world, hero, boost), WEFT_ABSENT);
    CHECK(!weft_get_raw(fx.world, hero, boost, sizeof(int64_t)));
    CHECK(!weft_entity_component_at(fx.world, hero, 1).id);
    CHECK_EQ(count_with(weft_excluded(boost)), 2);
    CHECK_EQ(count_with(weft_required(boost)), 1);
    CHECK_OK(weft_despawn(fx.world, hero));
    const weft_events removed = weft_reader_take(removals, sizeof(int64_t));
    CHECK_EQ(removed.count, 1);
    CHECK_EQ(*(const int64_t *)removed.values, 7);
}

WORLD_TEST(resident, the_hash_forgets_a_removed_value_and_an_add_gives_zeros) {
    register_boost();
    const weft_entity hero = SPAWN(INT(boost, 7));
    CHECK_OK(weft_remove(fx.world, hero, boost));
    const uint64_t hash = weft_world_hash(fx.world);
    CHECK_OK(weft_set(fx.world, hero, INT(boost, 9)));
    CHECK_EQ(value_of(hero, boost), 9);
    CHECK_OK(weft_remove_many(fx.world, &hero, 1, boost));
    CHECK(weft_world_hash(fx.world) == hash);
    CHECK_OK(weft_add(fx.world, hero, boost));
    CHECK_EQ(value_of(hero, boost), 0);
}

static void count_rows(const weft_snapshot_view *view, void *user) {
    *(size_t *)user += view->count;
}

WORLD_TEST(resident, snapshots_transactions_and_clones_see_it_absent) {
    register_boost();
    const weft_entity hero = SPAWN(INT(boost, 7));
    CHECK_OK(weft_remove(fx.world, hero, boost));
    weft_snapshot *const snapshot = weft_snapshot_take(fx.world);
    CHECK_EQ(weft_snapshot_presence_of(snapshot, hero, boost), WEFT_ABSENT);
    size_t rows = 0;
    CHECK_OK(weft_snapshot_each(snapshot, &(weft_query_desc){.terms = {weft_excluded(boost)}},
                                count_rows, &rows));
    CHECK_EQ(rows, 1);
    CHECK_EQ(weft_presence_of(fx.world, weft_clone(fx.world, hero, NULL), boost), WEFT_ABSENT);
    weft_transaction *const transaction = weft_transaction_create(snapshot);
    CHECK_OK(weft_transaction_set(transaction, hero, INT(boost, 5)));
    CHECK_OK(weft_transaction_commit(transaction, fx.world));
    CHECK_EQ(value_of(hero, boost), 5);
    CHECK_OK(weft_world_restore(fx.world, snapshot));
    CHECK_EQ(weft_presence_of(fx.world, hero, boost), WEFT_ABSENT);
    weft_transaction_destroy(transaction);
    weft_snapshot_release(snapshot);
}

WORLD_TEST(resident, a_replica_logs_the_removal_that_a_delta_brings) {
    register_boost();
    weft_world *const sender = weft_world_create(NULL);
    const weft_component theirs =
        weft_component_register(sender, weft_component_describe(fx.world, boost));
    const weft_entity hero = WEFT_SPAWN(sender, INT(theirs, 7));
    weft_replica *const replica = weft_replica_create(fx.world);
    weft_reader *const removals = weft_reader_create(fx.world, weft_consumes_removed(boost));
    weft_snapshot *states[3] = {NULL, weft_snapshot_take(sender)};
    CHECK_OK(weft_remove(sender, hero, theirs));
    states[2] = weft_snapshot_take(sender);
    for (int i = 0; i < 2; i++) {
        weft_buffer bytes = {0};
        CHECK_OK(weft_delta_write(&(weft_delta_desc){.from = states[i], .to = states[i + 1]},
                                  weft_buffer_sink(&bytes)));
        CHECK_OK(weft_replica_apply(replica, bytes.bytes, bytes.size));
        weft_buffer_free(&bytes);
        weft_snapshot_release(states[i]);
    }
    CHECK_EQ(weft_presence_of(fx.world, weft_replica_local(replica, hero), boost), WEFT_ABSENT);
    const weft_events removed = weft_reader_take(removals, sizeof(int64_t));
    CHECK_EQ(removed.count, 1);
    CHECK_EQ(*(const int64_t *)removed.values, 7);
    weft_snapshot_release(states[2]);
    weft_replica_destroy(replica);
    weft_world_destroy(sender);
}

WORLD_TEST(resident, it_cannot_be_disabled_or_be_a_resource) {
    register_boost();
    const weft_entity hero = SPAWN(INT(boost, 7));
    CHECK_REFUSED(weft_disable(fx.world, hero, boost), WEFT_ERR_INVALID, "Boost|resident");
    CHECK_FAILS(!QUERY(.terms = {weft_toggles(boost)}), WEFT_ERR_INVALID, "Boost|resident");
    CHECK_OK(weft_remove(fx.world, hero, boost));
    CHECK_REFUSED(weft_enable(fx.world, hero, boost), WEFT_ERR_ABSENT, "Boost");
    CHECK_FAILS(
        !weft_resource_register(fx.world, &(weft_resource_desc){.name = "R", .resident = true}).id,
        WEFT_ERR_INVALID, "resident");
}

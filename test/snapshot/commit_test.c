// What the hooks and the removal logs see of a transaction, a delta or an import.
#include "test/snapshot/support.h"

static void add_up(weft_ctx *ctx, const weft_view *view) {
    const int64_t *const values = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) *(int64_t *)weft_ctx_user(ctx) += values[i];
}

static void trace_sum(weft_ctx *ctx, weft_entity entity) {
    (void)ctx, (void)entity;
    int64_t sum = 0;
    CHECK_OK(weft_query_each(fx.query, add_up, &sum));
    trace("%d", (int)sum);
}

static void commit(weft_transaction *transaction) {
    CHECK_OK(weft_transaction_commit(transaction, fx.world));
    weft_transaction_destroy(transaction);
}

static weft_transaction *begin(void) {
    weft_snapshot *const snapshot = take(fx.world);
    weft_transaction *const transaction = weft_transaction_create(snapshot);
    weft_snapshot_release(snapshot);
    return transaction;
}

WORLD_TEST(commit, entry_hooks_see_every_spawn_and_change) {
    weft_world *const sender = bare_world();
    const weft_component alpha = weft_component_register_plain(sender, "Alpha", 8, 0);
    const weft_entity first = WEFT_SPAWN(sender, INT(alpha, 1));
    WEFT_SPAWN(sender, INT(alpha, 2));
    weft_snapshot *const from = take(sender);
    weft_buffer transfer = export_of(sender, NULL);
    WEFT_SPAWN(sender, INT(alpha, 10));
    weft_set(sender, first, INT(alpha, 21));
    weft_snapshot *const to = take(sender);
    fx.query = QUERY(.terms = {weft_reads(fx.a)});
    QUERY(.terms = {weft_reads(fx.a)}, .on_enter = trace_sum);

    CHECK_OK(import_bytes(fx.world, transfer));
    CHECK_TRACE("3 3");
    weft_replica *const replica = weft_replica_create(fx.world);
    CHECK_OK(send_delta(replica, &(weft_delta_desc){.to = from}));
    CHECK_TRACE("6 6");
    CHECK_OK(send_delta(replica, &(weft_delta_desc){.from = from, .to = to}));
    CHECK_TRACE("36");

    const weft_entity late = SPAWN(INT(fx.b, 0));
    weft_transaction *const t = begin();
    WEFT_TRANSACTION_SPAWN(t, INT(fx.a, 100));
    weft_transaction_remove(t, late, fx.b);
    weft_transaction_set(t, late, INT(fx.a, 200));
    WEFT_TRANSACTION_SPAWN(t, INT(fx.a, 300));
    commit(t);
    CHECK_TRACE("636 636 636");
    weft_replica_destroy(replica);
    weft_buffer_free(&transfer);
    weft_snapshot_release(from);
    weft_snapshot_release(to);
    weft_world_destroy(sender);
}

static void note_stamp_and_dice(weft_ctx *ctx, weft_entity entity) {
    fx.n[slot_of(entity)] = (int64_t)(weft_ctx_random(ctx, 0, 0) + weft_ctx_own_stamp(ctx));
}

WORLD_TEST(commit, a_hook_has_the_stamp_and_the_random_numbers_of_its_own_change) {
    populate(3, ALPHA_ONLY);
    QUERY(.terms = {weft_reads(fx.b)}, .on_enter = note_stamp_and_dice);
    weft_snapshot *const start = take(fx.world);
    int64_t direct[3];
    for (int i = 0; i < 3; i++) {
        weft_set(fx.world, fx.e[i], INT(fx.b, 1));
        direct[i] = atomic_exchange(&fx.n[i], 0);
    }
    CHECK_OK(weft_world_restore(fx.world, start));
    weft_snapshot_release(start);
    weft_transaction *const t = begin();
    for (int i = 0; i < 3; i++) weft_transaction_set(t, fx.e[i], INT(fx.b, 1));
    commit(t);
    for (int i = 0; i < 3; i++) CHECK_EQ(fx.n[i], direct[i]);
}

WORLD_TEST(commit, hooks_keep_their_order_around_a_removal) {
    populate(3, fx.b);
    weft_disable(fx.world, fx.e[0], fx.b);
    weft_disable(fx.world, fx.e[2], fx.b);
    QUERY(.terms = {weft_reads(fx.b)}, .on_enter = trace_enter, .on_exit = trace_exit);
    weft_transaction *const t = begin();
    weft_transaction_enable(t, fx.e[0], fx.b);
    weft_transaction_remove(t, fx.e[1], fx.b);
    weft_transaction_enable(t, fx.e[2], fx.b);
    commit(t);
    CHECK_TRACE("+1 +0 -1 +2");
}

enum { FAMILY = 14 };

static void note_death(weft_ctx *ctx, weft_entity entity) {
    (void)ctx;
    fx.n[0] = (fx.n[0] * FAMILY + slot_of(entity) + 1) % INT32_MAX;
}

/// A number that stands for the order of the exits and of the log, and for the world that is left.
static uint64_t outcome(weft_reader *log) {
    const weft_events removed = weft_reader_take(log, sizeof(int64_t));
    uint64_t sum = weft_world_hash(fx.world) + (uint64_t)atomic_exchange(&fx.n[0], 0);
    for (size_t i = 0; i < removed.count; i++) sum = sum * 31 + removed.entities[i];
    CHECK(removed.count >= 2);
    return sum;
}

WORLD_TEST(commit, cascades_follow_the_direct_calls_order) {
    weft_relation relations[3];
    for (int i = 0; i < 3; i++) {
        const weft_relation_desc desc = {.name = &"BCA"[i], .despawn_sources = true};
        relations[i] = weft_relation_register(fx.world, &desc);
    }
    populate(FAMILY, ALPHA_ONLY);
    QUERY(.terms = {weft_reads(fx.a)}, .on_exit = note_death);
    weft_reader *const log = weft_reader_create(fx.world, weft_consumes_removed(fx.a));
    weft_snapshot *const unrelated = take(fx.world);
    uint64_t dice = 1;
    for (int round = 0; round < 50; round++) {
        CHECK_OK(weft_world_restore(fx.world, unrelated));
        for (int i = 0; i < 2 * FAMILY; i++) {
            dice = dice * 6364136223846793005U + 1442695040888963407U;
            weft_relate(fx.world, relations[(dice >> 20) % 3], fx.e[(dice >> 30) % FAMILY],
                        fx.e[(dice >> 40) % FAMILY], NULL, 0);
        }
        weft_snapshot *const related = take(fx.world);
        weft_despawn(fx.world, fx.e[0]);
        if (weft_alive(fx.world, fx.e[1])) weft_despawn(fx.world, fx.e[1]);
        const uint64_t direct = outcome(log);
        CHECK_OK(weft_world_restore(fx.world, related));
        weft_snapshot_release(related);
        weft_transaction *const t = begin();
        weft_transaction_despawn(t, fx.e[0]);
        weft_transaction_despawn(t, fx.e[1]);
        commit(t);
        CHECK(outcome(log) == direct);
    }
    weft_snapshot_release(unrelated);
}

// Transactions: seen only by themselves until they commit, and then whole or not at all.
#include "test/snapshot/support.h"

static weft_transaction *begin(weft_world *world) {
    weft_snapshot *const snapshot = take(world);
    weft_transaction *const transaction = weft_transaction_create(snapshot);
    weft_snapshot_release(snapshot);
    CHECK(transaction);
    return transaction;
}

static void commit(weft_transaction *transaction) {
    CHECK_OK(weft_transaction_commit(transaction, fx.world));
    weft_transaction_destroy(transaction);
}

static void add_up(const weft_snapshot_view *view, void *sum) {
    const int64_t *const values = WEFT_SNAPSHOT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) *(int64_t *)sum += values[i];
}

static int64_t staged_sum(const weft_transaction *transaction, weft_term filter) {
    int64_t sum = 0;
    const weft_query_desc query = {.terms = {weft_reads(fx.a), filter}};
    CHECK_OK(weft_transaction_each(transaction, &query, add_up, &sum));
    return sum;
}

SCENARIO(transaction, sees_its_own_changes_and_commits_them_between_ticks) {
    populate(6, fx.b);
    ADD(.name = "count", .query = {weft_writes(fx.b)}, .each = increment, .parallel = true);
    const uint64_t state = state_of(fx.world);
    weft_transaction *const t = begin(fx.world);
    const weft_tag fresh = weft_tag_named(fx.world, "fresh");
    const weft_entity pending = WEFT_TRANSACTION_SPAWN(t, INT(fx.a, 100));
    CHECK_OK(weft_transaction_set(t, fx.e[0], INT(fx.a, 1000)));
    CHECK_OK(weft_transaction_despawn(t, fx.e[1]));
    CHECK_OK(weft_transaction_remove(t, fx.e[2], fx.a));
    CHECK_OK(weft_transaction_disable(t, fx.e[3], fx.a));
    CHECK_OK(weft_transaction_set_active(t, fx.e[4], false));
    CHECK_OK(weft_transaction_tag_add(t, pending, fresh));
    CHECK_EQ(*WEFT_TRANSACTION_GET(t, pending, int64_t, fx.a), 100);
    CHECK(!weft_transaction_alive(t, fx.e[1]) && !weft_transaction_active(t, fx.e[4]));
    CHECK_EQ(weft_transaction_presence_of(t, fx.e[2], fx.a), WEFT_ABSENT);
    CHECK(!WEFT_TRANSACTION_GET(t, fx.e[3], int64_t, fx.a));
    CHECK_EQ(*WEFT_TRANSACTION_GET_RAW(t, fx.e[3], int64_t, fx.a), 3);
    CHECK(weft_transaction_has_tag(t, pending, fresh));
    CHECK_EQ(staged_sum(t, (weft_term){0}), 1105);
    CHECK_EQ(staged_sum(t, weft_tagged(fresh)), 100);
    CHECK_EQ(staged_sum(t, weft_required(fx.b)), 1005);
    CHECK(state_of(fx.world) == state && !weft_alive(fx.world, pending));

    TICK(2);
    CHECK_OK(weft_transaction_commit(t, fx.world));
    CHECK_EQ(sum_of(fx.a), 1105);
    CHECK_EQ(value_of(fx.e[0], fx.b), 2);
    CHECK(weft_has_tag(fx.world, weft_transaction_resolve(t, pending), fresh));
    CHECK_REFUSED(weft_transaction_commit(t, fx.world), WEFT_ERR_ORDER, "committed");
    weft_transaction_destroy(t);
}

WORLD_TEST(transaction, the_last_toggle_wins_and_other_components_toggles_hold) {
    populate(1, fx.b);
    weft_transaction *const first = begin(fx.world), *const second = begin(fx.world);
    weft_transaction *const third = begin(fx.world);
    weft_transaction_disable(first, fx.e[0], fx.a);
    weft_transaction_enable(first, fx.e[0], fx.a);
    weft_transaction_disable(first, fx.e[0], fx.a);
    weft_transaction_disable(second, fx.e[0], fx.b);
    weft_transaction_enable(third, fx.e[0], fx.a);
    commit(first);
    commit(second);
    CHECK_EQ(weft_presence_of(fx.world, fx.e[0], fx.a), WEFT_DISABLED);
    CHECK_EQ(weft_presence_of(fx.world, fx.e[0], fx.b), WEFT_DISABLED);
    commit(third);
    CHECK_EQ(weft_presence_of(fx.world, fx.e[0], fx.a), WEFT_ENABLED);
    CHECK_EQ(weft_presence_of(fx.world, fx.e[0], fx.b), WEFT_DISABLED);
}

static weft_transaction *begin_with_changes(void) {
    weft_transaction *const t = begin(fx.world);
    CHECK(WEFT_TRANSACTION_SPAWN(t, INT(fx.c, 1)));
    CHECK_OK(weft_transaction_set(t, fx.e[0], INT(fx.d, 2)));
    return t;
}

static void check_refused(weft_transaction *t, weft_status status, const char *why) {
    CHECK_REFUSED(weft_transaction_commit(t, fx.world), status, why);
    weft_transaction_destroy(t);
}

WORLD_TEST(transaction, a_commit_that_cannot_apply_whole_changes_nothing) {
    populate(6, fx.b);
    weft_transaction *t = begin_with_changes();
    weft_transaction_tag_add(t, fx.e[1], fx.hot);
    weft_despawn(fx.world, fx.e[1]);
    check_refused(t, WEFT_ERR_STALE, "died");

    t = begin_with_changes();
    weft_transaction_enable(t, fx.e[2], fx.b);
    weft_remove(fx.world, fx.e[2], fx.b);
    check_refused(t, WEFT_ERR_ABSENT, "Beta");

    t = begin_with_changes();
    weft_transaction_expect(t, fx.e[3], fx.a);
    weft_set(fx.world, fx.e[3], INT(fx.a, 30));
    check_refused(t, WEFT_ERR_CONFLICT, "Alpha|changed");

    t = begin_with_changes();
    weft_transaction_expect(t, fx.e[3], fx.red);
    weft_add(fx.world, fx.e[3], fx.red);
    check_refused(t, WEFT_ERR_CONFLICT, "Red");

    t = begin_with_changes();
    CHECK_REFUSED(weft_transaction_set(t, fx.e[0], WEFT_VALUE(fx.a, (char){0})), WEFT_ERR_SIZE,
                  "Alpha");
    CHECK_FAILS(!WEFT_TRANSACTION_SPAWN(t, INT(fx.a, 1), INT(fx.a, 2)), WEFT_ERR_DUPLICATE,
                "Alpha");
    CHECK_REFUSED(weft_transaction_enable(t, fx.e[0], fx.c), WEFT_ERR_ABSENT, "Gamma");
    CHECK_REFUSED(weft_transaction_despawn(t, fx.e[1]), WEFT_ERR_STALE, "not alive");
    check_refused(t, WEFT_ERR_SIZE, "refused");

    t = begin_with_changes();
    weft_world *const other = bare_world();
    CHECK_REFUSED(weft_transaction_commit(t, other), WEFT_ERR_FOREIGN, "another world");
    weft_world_destroy(other);
    weft_transaction_expect(t, fx.e[4], fx.a);
    weft_set(fx.world, fx.e[4], INT(fx.a, 4));
    weft_set(fx.world, fx.e[4], INT(fx.b, 40));
    commit(t);
    CHECK_EQ(value_of(fx.e[0], fx.d), 2);
}

static void despawn_on_entry(weft_ctx *ctx, weft_entity entity) {
    trace_enter(ctx, entity);
    weft_cmd_despawn(ctx, fx.e[2]);
}

WORLD_TEST(transaction, hooks_see_net_changes_and_their_own_come_afterwards) {
    populate(3, ALPHA_ONLY);
    QUERY(.terms = {weft_required(fx.b)}, .on_enter = despawn_on_entry, .on_exit = trace_exit);
    weft_transaction *const t = begin(fx.world);
    weft_transaction_set(t, fx.e[0], INT(fx.b, 1));
    weft_transaction_disable(t, fx.e[0], fx.b);
    weft_transaction_set(t, fx.e[1], INT(fx.b, 1));
    weft_transaction_set(t, fx.e[2], INT(fx.b, 1));
    weft_transaction_despawn(t, WEFT_TRANSACTION_SPAWN(t, INT(fx.b, 1)));
    commit(t);
    CHECK_TRACE("+1 +2 -2");
    CHECK_EQ(weft_world_count(fx.world), 2);
}

static void double_all(const weft_snapshot_view *view, void *transaction) {
    const int64_t *const values = WEFT_SNAPSHOT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        weft_transaction_set(transaction, view->entities[i], INT(fx.a, values[i] * 2));
        WEFT_TRANSACTION_SPAWN(transaction, INT(fx.a, 0));
    }
    if (fx.n[0]++ == 0) weft_transaction_set(transaction, fx.e[15], INT(fx.a, 1015));
}

WORLD_TEST(transaction, may_stage_changes_while_it_iterates) {
    populate(MANY, fx.b);
    weft_transaction *const t = begin(fx.world);
    weft_transaction_set(t, fx.e[0], INT(fx.a, 7));
    CHECK_OK(
        weft_transaction_each(t, &(weft_query_desc){.terms = {weft_reads(fx.a)}}, double_all, t));
    commit(t);
    CHECK_EQ(sum_of(fx.a), MANY * (MANY - 1) + 14 + 2000);
    CHECK_EQ(weft_world_count(fx.world), 2 * MANY);
}

WORLD_TEST(transaction, pending_ids_owned_values_logs_and_cascades_come_out_right) {
    sample_world sw;
    weft_entity e[6];
    open_sample_world(&sw, (sample_world_desc){0});
    sample_world_make_saved_state(&sw, e);
    weft_reader *const gone = weft_reader_create(sw.world, weft_consumes_removed(sw.body));
    for (int keep = 0; keep < 2; keep++) {
        const long names = sample_world_names;
        weft_transaction *const t = begin(sw.world);
        const weft_entity pending = weft_transaction_spawn(t, NULL, 0);
        weft_transaction_set(t, pending,
                             WEFT_VALUE(sw.name, (Name){sample_world_name("lost").text}));
        weft_transaction_set(t, pending,
                             WEFT_VALUE(sw.name, (Name){sample_world_name("kept").text}));
        weft_transaction_set(t, e[0], WEFT_VALUE(sw.body, (Body){.buddy = pending}));
        weft_transaction_set(t, e[2], WEFT_VALUE(sw.name, (Name){sample_world_name("child").text}));
        weft_transaction_despawn(t, e[1]);
        if (keep) CHECK_OK(weft_transaction_commit(t, sw.world));
        e[4] = weft_transaction_resolve(t, pending);
        weft_transaction_destroy(t);
        CHECK_EQ(sample_world_names - names, keep);
    }
    CHECK(WEFT_GET(sw.world, e[0], Body, sw.body)->buddy == e[4]);
    CHECK(strcmp(WEFT_GET(sw.world, e[4], Name, sw.name)->text, "kept") == 0);
    const weft_events log = weft_reader_take(gone, sizeof(Body));
    CHECK(log.count == 2 && log.entities[0] == e[1] && log.entities[1] == e[2]);
    CHECK_EQ(((const Body *)log.values)[1].kind, 12);
    CHECK(!weft_alive(sw.world, e[2]));
    close_sample_world(&sw);
}

enum { POPULATION = 120, TAGS = 40 };

/// Stages a change, and makes the same one at once in the other world.
static void change_both(weft_transaction *t, const sample_world *sw, const sample_world *direct,
                        weft_entity entity, uint64_t dice) {
    const weft_component ours[] = {sw->count, sw->mark, sw->name, sw->body};
    const weft_component theirs[] = {direct->count, direct->mark, direct->name, direct->body};
    const size_t nth = dice / 8 % 4;
    const char tag[] = {(char)('A' + dice / 32 % TAGS), 0};
    if (!weft_transaction_alive(t, entity)) return;
    switch (dice % 8) {
    case 0:
        weft_transaction_remove(t, entity, ours[nth]),
            weft_remove(direct->world, entity, theirs[nth]);
        break;
    case 1:
        weft_transaction_set(t, entity, weft_zeroed(ours[nth])),
            weft_set(direct->world, entity, weft_zeroed(theirs[nth]));
        break;
    case 2:
        weft_transaction_disable(t, entity, ours[nth]),
            weft_disable(direct->world, entity, theirs[nth]);
        break;
    case 3:
        weft_transaction_set_active(t, entity, nth), weft_set_active(direct->world, entity, nth);
        break;
    case 4:
        if (nth == 0) weft_transaction_despawn(t, entity), weft_despawn(direct->world, entity);
        break;
    case 5:
        weft_transaction_tag_remove(t, entity, weft_tag_named(sw->world, tag));
        weft_tag_remove(direct->world, entity, weft_tag_named(direct->world, tag));
        break;
    default:
        weft_transaction_tag_add(t, entity, weft_tag_named(sw->world, tag));
        weft_tag_add(direct->world, entity, weft_tag_named(direct->world, tag));
    }
}

static uint64_t contents_of(weft_world *world) {
    weft_snapshot *const snapshot = take(world);
    const uint64_t hash = weft_snapshot_hash(snapshot, NULL);
    weft_snapshot_release(snapshot);
    return hash;
}

WORLD_TEST(transaction, random_ones_equal_direct_changes_with_only_the_memory_that_they_need) {
    sample_world sw, direct;
    open_sample_world(&sw, (sample_world_desc){.world.chunk_size = 200});
    open_sample_world(&direct, (sample_world_desc){.reversed = true});
    weft_entity entities[POPULATION];
    for (int i = 0; i < POPULATION; i++)
        entities[i] = sample_world_spawn(&sw, i), sample_world_spawn(&direct, i);
    uint64_t dice = 1;
    for (int round = 0; round < 60; round++) {
        weft_transaction *const t = begin(sw.world);
        for (int i = 0; i < round % 6 * round % 6 * 6 + 2; i++) {
            dice = dice * 6364136223846793005U + 1442695040888963407U;
            change_both(t, &sw, &direct, entities[(dice >> 50) % POPULATION], dice >> 24);
        }
        if (round % 4 == 0) CHECK_OK(weft_world_compact(sw.world));
        // A commit that allocated after its first change would come out partial at some count.
        const uint64_t hash = weft_world_hash(sw.world);
        for (size_t granted = 0;; granted++) {
            test_allocator_refuse(&fx.memory, granted, SIZE_MAX);
            if (weft_transaction_commit(t, sw.world) == WEFT_OK) break;
            CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "memory");
            CHECK(weft_world_hash(sw.world) == hash);
        }
        test_allocator_refuse(&fx.memory, 0, 0);
        weft_transaction_destroy(t);
        CHECK(contents_of(sw.world) == contents_of(direct.world));
        CHECK_EQ(sw.members, direct.members);
    }
    close_sample_world(&sw);
    close_sample_world(&direct);
}

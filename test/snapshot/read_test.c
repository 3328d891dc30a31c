// What a snapshot shows, what it costs, and who may read it.
#include <pthread.h>
#include <stdlib.h>

#include "test/snapshot/support.h"

static int64_t seen(const weft_snapshot *snapshot, weft_entity entity, weft_component component) {
    const int64_t *const value = WEFT_SNAPSHOT_GET(snapshot, entity, int64_t, component);
    return value ? *value : MISSING;
}

SCENARIO(snapshot, keeps_its_values_and_bits_while_the_world_moves_on) {
    populate(MANY, fx.b);
    ADD(.name = "count", .query = {weft_writes(fx.a)}, .each = increment, .parallel = true);
    weft_disable(fx.world, fx.e[1], fx.b);
    weft_set_active(fx.world, fx.e[2], false);
    weft_tag_add(fx.world, fx.e[3], fx.hot);
    *score() = 5;
    weft_snapshot *const before = take(fx.world);
    for (int i = 0; i < 5; i++) {
        TICK(1);
        (i % 2 ? weft_disable : weft_enable)(fx.world, fx.e[1], fx.b);
        (i % 2 ? weft_enable : weft_disable)(fx.world, fx.e[0], fx.b);
        weft_snapshot_release(take(fx.world));
    }
    weft_set_active(fx.world, fx.e[2], true);
    weft_tag_remove(fx.world, fx.e[3], fx.hot);
    weft_despawn(fx.world, fx.e[4]);
    const weft_entity late = SPAWN(INT(fx.a, 1));
    *score() = 6;
    weft_snapshot *const after = take(fx.world);

    CHECK_EQ(seen(before, fx.e[4], fx.a), 4);
    CHECK_EQ(seen(after, fx.e[4], fx.a), MISSING);
    CHECK_EQ(seen(before, fx.e[5], fx.a), 5);
    CHECK_EQ(seen(after, fx.e[5], fx.a), 10);
    CHECK_EQ(weft_snapshot_presence_of(before, fx.e[0], fx.b), WEFT_ENABLED);
    CHECK_EQ(weft_snapshot_presence_of(after, fx.e[0], fx.b), WEFT_DISABLED);
    CHECK_EQ(seen(before, fx.e[1], fx.b), MISSING);
    CHECK(WEFT_SNAPSHOT_GET_RAW(before, fx.e[1], int64_t, fx.b));
    CHECK(!weft_snapshot_active(before, fx.e[2]) && weft_snapshot_active(after, fx.e[2]));
    CHECK(weft_snapshot_has_tag(before, fx.e[3], fx.hot));
    CHECK(!weft_snapshot_has_tag(after, fx.e[3], fx.hot));
    CHECK(!weft_snapshot_alive(before, late) && weft_snapshot_alive(after, late));
    CHECK_EQ(*WEFT_SNAPSHOT_RESOURCE(before, int64_t, fx.score), 5);
    CHECK_EQ(*WEFT_SNAPSHOT_RESOURCE(after, int64_t, fx.score), 6);
    CHECK_EQ(weft_snapshot_count(before), MANY);
    CHECK_EQ(weft_snapshot_next_tick(after, NULL), 5);
    weft_snapshot_release(before);
    weft_snapshot_release(after);
}

WORLD_TEST(snapshot, shared_blocks_never_hide_a_change) {
    sample_world sw, fresh;
    open_sample_world(&sw, (sample_world_desc){.workers = 2});
    open_sample_world(&fresh, (sample_world_desc){0});
    sample_world_populate(&sw, 40);
    sample_world_populate(&fresh, 40);
    weft_snapshot *held = NULL;
    for (int i = 0; i < 60; i++) {
        weft_snapshot *const next = take(sw.world);
        weft_snapshot_release(held);
        held = next;
        tick_sample_world(&sw, 1);
        tick_sample_world(&fresh, 1);
        if (i % 20 == 19) CHECK_OK(weft_world_compact(sw.world));
        CHECK(state_of(sw.world) == state_of(fresh.world));
    }
    weft_snapshot_release(held);
    close_sample_world(&sw);
    close_sample_world(&fresh);
}

WORLD_TEST(snapshot, after_a_few_writes_it_costs_little_and_none_is_pinned) {
    enum { COUNT = 1000000 };
    weft_world *const world = bare_world();
    const weft_component value = weft_component_register_plain(world, "Value", 16, 0);
    weft_entity *const entities = malloc(COUNT * sizeof *entities);
    CHECK_OK(weft_spawn_many(world, COUNT, (weft_value[]){weft_zeroed(value)}, 1, entities));
    const size_t none = fx.memory.live_bytes;
    weft_snapshot *const first = take(world);
    const size_t full = fx.memory.live_bytes - none;
    weft_snapshot_release(take(world));
    for (size_t i = 0; i < 10; i++) *(char *)weft_edit(world, entities[i * 99999], value, 16) = 1;
    weft_snapshot *const second = take(world);
    CHECK(full > COUNT * (size_t)24);
    CHECK(fx.memory.live_bytes - none - full < full / 20);
    CHECK_EQ(*(const char *)weft_snapshot_get(first, entities[99999], value, 16), 0);
    CHECK_EQ(*(const char *)weft_snapshot_get(second, entities[99999], value, 16), 1);
    weft_snapshot_release(first);
    weft_snapshot_release(second);
    CHECK(fx.memory.live_bytes - none < full / 100);
    free(entities);
    weft_world_destroy(world);
}

WORLD_TEST(snapshot, outlives_its_world) {
    sample_world sw;
    weft_entity e[6];
    sample_world_open(&sw, (sample_world_desc){0});
    sample_world_make_saved_state(&sw, e);
    weft_snapshot *const snapshot = take(sw.world);
    sample_world_close(&sw);
    CHECK(strcmp(WEFT_SNAPSHOT_GET(snapshot, e[1], Name, sw.name)->text, "otter") == 0);
    CHECK_EQ(seen(snapshot, e[2], sw.cache), 0);
    weft_snapshot_release(weft_snapshot_retain(snapshot));
    CHECK(sample_world_names > 0);
    weft_snapshot_release(snapshot);
    CHECK_EQ(sample_world_names, 0);
}

static void fold_row(uint64_t *digest, weft_entity entity, bool has) {
    *digest = (*digest + entity + has) * 0x100000001b3;
}

static void fold_live(weft_ctx *ctx, const weft_view *view) {
    const int64_t *const count = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        fold_row(weft_ctx_user(ctx), weft_view_entity(view, i) + (count ? (uint64_t)count[i] : 0),
                 weft_view_has(view, 0, i));
    }
}

static void fold_frozen(const weft_snapshot_view *view, void *user) {
    const int64_t *const count = WEFT_SNAPSHOT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        fold_row(user, view->entities[i] + (count ? (uint64_t)count[i] : 0),
                 weft_snapshot_view_has(view, 0, i));
    }
}

WORLD_TEST(snapshot, its_queries_match_what_the_worlds_did) {
    sample_world sw;
    open_sample_world(&sw, (sample_world_desc){.world.chunk_size = 4096});
    sample_world_populate(&sw, 600);
    tick_sample_world(&sw, 12);
    weft_snapshot *const snapshot = take(sw.world);
    const weft_term terms[] = {weft_reads(sw.count),    weft_toggles(sw.count),
                               weft_disabled(sw.count), weft_any_of(sw.count),
                               weft_any_of(sw.name),    weft_excluded(sw.name),
                               weft_required(sw.mark),  weft_disabled(sw.mark),
                               weft_tagged(sw.tags[0]), weft_not_tagged(sw.tags[1])};
    enum { TERMS = sizeof terms / sizeof *terms };
    int matched = 0;
    for (int i = 0; i < 2 * TERMS * TERMS; i++) {
        const weft_query_desc desc = {
            .terms = {weft_optional_reads(sw.count), terms[i % TERMS], terms[i / TERMS % TERMS]},
            .include_inactive = i >= TERMS * TERMS};
        weft_query *const query = weft_query_create(sw.world, &desc);
        uint64_t live = 0, frozen = 0;
        CHECK_OK(weft_query_each(query, fold_live, &live));
        CHECK_OK(weft_snapshot_each(snapshot, &desc, fold_frozen, &frozen));
        CHECK(live == frozen);
        matched += live != 0;
        weft_query_destroy(query);
    }
    CHECK(matched > TERMS * TERMS);
    weft_snapshot_release(snapshot);
    close_sample_world(&sw);
}

static void read_too_little(const weft_snapshot_view *view, void *calls) {
    CHECK(!WEFT_SNAPSHOT_READ(view, char, 0) && view->count == 0);
    ++*(int *)calls;
}

static void take_inside(weft_ctx *ctx) {
    CHECK(!weft_snapshot_take(weft_ctx_world(ctx)));
    CHECK_EQ(weft_world_restore(weft_ctx_world(ctx), weft_ctx_user(ctx)), WEFT_ERR_BUSY);
}

WORLD_TEST(snapshot, misuse_is_refused) {
    populate(MANY, ALPHA_ONLY);
    weft_snapshot *const snapshot = take(fx.world);
    weft_world *const other = bare_world();
    const weft_component foreign = weft_component_register_plain(other, "Alpha", 8, 0);
    const weft_component late = weft_component_register_plain(fx.world, "Late", 8, 0);
    CHECK_EQ(seen(snapshot, fx.e[0], late), MISSING);
    CHECK_FAILS(seen(snapshot, fx.e[0], foreign) == MISSING, WEFT_ERR_FOREIGN, "another world");
    CHECK_FAILS(!WEFT_SNAPSHOT_GET(snapshot, fx.e[0], char, fx.a), WEFT_ERR_SIZE, "Alpha");
    int calls = 0;
    CHECK_REFUSED(weft_snapshot_each(snapshot, &(weft_query_desc){.terms = {weft_reads(fx.a)}},
                                     read_too_little, &calls),
                  WEFT_ERR_SIZE, "Alpha");
    CHECK_REFUSED(weft_snapshot_each(snapshot, &(weft_query_desc){.terms = {weft_required(fx.a)}},
                                     read_too_little, &calls),
                  WEFT_ERR_ACCESS, "term 0");
    CHECK_REFUSED(weft_snapshot_each(snapshot, &(weft_query_desc){.terms = {weft_spawns()}},
                                     read_too_little, &calls),
                  WEFT_ERR_INVALID, "term 0");
    CHECK_EQ(calls, 2);
    CHECK_REFUSED(weft_world_restore(fx.world, NULL), WEFT_ERR_INVALID, "snapshot");
    CHECK_REFUSED(weft_world_restore(other, snapshot), WEFT_ERR_INVALID, "chunk_size");
    ADD(.name = "inside", .run = take_inside, .exclusive = true, .user = snapshot);
    (void)try_tick();
    CHECK_REPORTED(WEFT_ERR_BUSY, "weft_snapshot_take");
    weft_snapshot_release(snapshot);
    weft_world_destroy(other);
}

static void ignore_value(void *value, weft_entity entity, void *user) {
    (void)value, (void)entity, (void)user;
}

static bool copy_word(void *to, const void *from, void *user) {
    (void)user;
    return memcpy(to, from, 8);
}

WORLD_TEST(snapshot, an_owner_without_its_hooks_is_refused) {
    weft_component_desc desc = {.name = "Bare", .size = 8, .on_detach = ignore_value};
    const weft_component bare = weft_component_register(fx.world, &desc);
    desc.name = "Copied", desc.copy = copy_word;
    const weft_component copied = weft_component_register(fx.world, &desc);
    const weft_entity entity = SPAWN(weft_zeroed(bare), weft_zeroed(copied));
    CHECK_FAILS(!weft_snapshot_take(fx.world), WEFT_ERR_INVALID, "Bare|copy|transient");
    weft_remove(fx.world, entity, bare);
    weft_snapshot_release(take(fx.world));
    weft_buffer bytes = {0};
    CHECK_REFUSED(weft_world_save(fx.world, weft_buffer_sink(&bytes)), WEFT_ERR_INVALID,
                  "Copied|save");
    weft_buffer_free(&bytes);
}

enum { READERS = 3, ROUNDS = 40 };

/// The ticking thread deals each reader a snapshot, and gets back a transaction.
typedef struct mailbox {
    sample_world *sw;
    weft_entity account;
    weft_snapshot *_Atomic snapshot;
    weft_transaction *_Atomic transaction;
    uint64_t hash;
    _Atomic int64_t dealt, answered;
} mailbox;

static void *read_beside(void *arg) {
    mailbox *const box = arg;
    for (int round = 1; round <= ROUNDS && await_count(&box->dealt, round); round++) {
        weft_snapshot *const snapshot = box->snapshot;
        const weft_query_desc all = {.terms = {weft_reads(box->sw->count)}};
        weft_buffer bytes = delta_of(&(weft_delta_desc){.to = snapshot});
        CHECK_OK(weft_snapshot_save(snapshot, weft_buffer_sink(&bytes)));
        weft_buffer_free(&bytes);
        CHECK(weft_snapshot_hash(snapshot, NULL) == box->hash);
        weft_transaction *const transaction = weft_transaction_create(snapshot);
        const int64_t balance =
            *WEFT_SNAPSHOT_GET_RAW(snapshot, box->account, int64_t, box->sw->count);
        weft_snapshot_release(snapshot);
        CHECK_OK(weft_transaction_set(transaction, box->account, INT(box->sw->count, balance + 1)));
        CHECK_OK(weft_transaction_each(transaction, &all, fold_frozen, &(uint64_t){0}));
        box->transaction = transaction;
        box->answered++;
    }
    return NULL;
}

WORLD_TEST(snapshot, readers_and_transactions_run_beside_a_ticking_world) {
    sample_world sw;
    open_sample_world(&sw, (sample_world_desc){.workers = 3});
    sample_world_populate(&sw, 100);
    mailbox boxes[READERS] = {0};
    pthread_t threads[READERS];
    for (int i = 0; i < READERS; i++) {
        boxes[i].sw = &sw;
        boxes[i].account = WEFT_SPAWN(sw.world, weft_zeroed(sw.count));
        pthread_create(&threads[i], NULL, read_beside, &boxes[i]);
    }
    for (int round = 1; round <= ROUNDS; round++) {
        weft_snapshot *const snapshot = take(sw.world);
        for (int i = 0; i < READERS; i++) {
            boxes[i].hash = weft_snapshot_hash(snapshot, NULL);
            boxes[i].snapshot = weft_snapshot_retain(snapshot);
            boxes[i].dealt++;
        }
        weft_snapshot_release(snapshot);
        tick_sample_world(&sw, 1);
        for (int i = 0; i < READERS; i++) {
            CHECK(await_count(&boxes[i].answered, round));
            CHECK_OK(weft_transaction_commit(boxes[i].transaction, sw.world));
            weft_transaction_destroy(boxes[i].transaction);
        }
    }
    for (int i = 0; i < READERS; i++) {
        pthread_join(threads[i], NULL);
        CHECK_EQ(*WEFT_GET_RAW(sw.world, boxes[i].account, int64_t, sw.count), ROUNDS);
    }
    close_sample_world(&sw);
}

static void *release_elsewhere(void *snapshot) {
    weft_snapshot_release(snapshot);
    return NULL;
}

WORLD_TEST(snapshot, the_last_release_may_race_with_the_next_take) {
    populate(MANY, fx.b);
    for (int64_t i = 0; i < 200; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, release_elsewhere, take(fx.world));
        weft_set(fx.world, fx.e[0], INT(fx.a, i));
        if (i % 16 == 0) CHECK_OK(weft_world_compact(fx.world));
        weft_snapshot *const next = take(fx.world);
        pthread_join(thread, NULL);
        CHECK(seen(next, fx.e[0], fx.a) == i && seen(next, fx.e[9], fx.a) == 9);
        weft_snapshot_release(next);
    }
}

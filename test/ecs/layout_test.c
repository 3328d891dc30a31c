// The canonical layout, compaction, and what the world hash covers.
#include "test/support/fixture.h"

#include <string.h>

// Folds where each view begins and ends, and whom it holds.
static void fold_view(weft_ctx *ctx, const weft_view *view) {
    uint64_t *folded = weft_ctx_user(ctx);
    *folded = *folded * 31 + weft_view_count(view);
    WEFT_EACH_ROW(view, i) *folded = *folded * 31 + weft_view_entity(view, i);
}

static uint64_t layout_of(weft_world *world) {
    uint64_t folded = 0;
    weft_query *all = weft_query_create(world, NULL);
    CHECK_OK(weft_query_each(all, fold_view, &folded));
    CHECK_OK(weft_query_destroy(all));
    return folded;
}

static weft_world *world_registered_in(const char *order) {
    weft_world *world = weft_world_create(&(weft_world_desc){.chunk_size = FIXTURE_CHUNK_SIZE});
    for (const char *letter = order; *letter; letter++) {
        const char name[] = {*letter, '\0'};
        const size_t size = (size_t)1 << (*letter - 'a');
        CHECK(weft_component_register_plain(world, name, size, 0).id);
        CHECK(weft_tag_named(world, name).id);
        if (*letter != 'e') CHECK(weft_resource_register_plain(world, name, size, 0).id);
    }
    for (unsigned i = 0; i < MANY; i++) {
        const weft_entity entity = weft_spawn(world, NULL, 0);
        for (unsigned bit = 0; bit < 4; bit++) {
            const char name[] = {(char)('a' + bit), '\0'};
            if (i * 7 >> bit & 1)
                CHECK_OK(weft_add(world, entity, weft_component_find(world, name)));
            if (i / 5 >> bit & 1)
                CHECK_OK(weft_tag_add(world, entity, weft_tag_named(world, name)));
        }
    }
    return world;
}

WORLD_TEST(layout, registration_order_and_unused_types_change_nothing) {
    weft_world *first = world_registered_in("abcd"), *second = world_registered_in("decba");
    CHECK(layout_of(first) == layout_of(second));
    CHECK(weft_world_hash(first) == weft_world_hash(second));
    weft_world_destroy(first);
    weft_world_destroy(second);
}

WORLD_TEST(layout, archetypes_iterate_in_the_order_of_their_names) {
    const weft_query *early = weft_query_create(fx.world, NULL);
    fx.e[4] = SPAWN(INT(fx.c, 0));
    fx.e[3] = SPAWN(weft_zeroed(fx.blue));
    fx.e[2] = SPAWN(INT(fx.c, 0), INT(fx.a, 0));
    fx.e[0] = SPAWN(INT(fx.a, 0));
    fx.e[1] = SPAWN(INT(fx.a, 0), INT(fx.b, 0), INT(fx.d, 0));
    CHECK_OK(weft_query_each(early, trace_rows, NULL));
    CHECK_OK(weft_query_each(weft_query_create(fx.world, NULL), trace_rows, NULL));
    CHECK_TRACE("0 1 2 3 4 0 1 2 3 4");
}

enum { VIEWS, FULL_ROWS, LAST_ROWS };

static void check_previous_was_full(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    if (fx.n[VIEWS]++) CHECK_EQ(fx.n[LAST_ROWS], fx.n[FULL_ROWS]);
    fx.n[LAST_ROWS] = (int64_t)weft_view_count(view);
    if (!fx.n[FULL_ROWS]) fx.n[FULL_ROWS] = fx.n[LAST_ROWS];
}

WORLD_TEST(layout, every_chunk_but_the_last_is_full) {
    populate(MANY, ALPHA_ONLY);
    const weft_query *query = QUERY(.terms = {weft_reads(fx.a)});
    for (int i = 0; i < FIXTURE_SLOTS; i++) {
        fx.n[VIEWS] = 0;
        CHECK_OK(weft_query_each(query, check_previous_was_full, NULL));
        CHECK(fx.n[VIEWS] > 4);
        CHECK_OK(i % 2 ? weft_despawn(fx.world, fx.e[i]) : weft_remove(fx.world, fx.e[i], fx.a));
    }
}

WORLD_TEST(layout, compaction_frees_memory_and_changes_nothing_else) {
    static weft_entity crowd[5000];
    populate(MANY, fx.b);
    const weft_value value = weft_zeroed(fx.c);
    CHECK_OK(weft_spawn_many(fx.world, 5000, &value, 1, crowd));
    CHECK_OK(weft_despawn_many(fx.world, crowd, 5000));
    CHECK_OK(weft_disable(fx.world, fx.e[3], fx.b));
    CHECK_OK(weft_tag_add(fx.world, fx.e[4], fx.hot));
    const weft_query *query = QUERY(.terms = {weft_reads(fx.c)});
    const uint64_t hash = weft_world_hash(fx.world), layout = layout_of(fx.world);
    const size_t bytes = fx.memory.live_bytes;

    CHECK_OK(weft_world_compact(fx.world));
    CHECK(fx.memory.live_bytes < bytes);
    CHECK_EQ(weft_world_get_stats(fx.world)->archetypes, 1);
    CHECK(weft_world_hash(fx.world) == hash && layout_of(fx.world) == layout);
    CHECK_OK(weft_add(fx.world, fx.e[0], fx.c));
    CHECK(SPAWN(value));
    CHECK_EQ(weft_query_count(query), 2);
}

// Each call checks that the hash is one that this test has not seen.
#define CHECK_NEW_HASH(edit)                                                                       \
    do {                                                                                           \
        edit;                                                                                      \
        seen[count] = weft_world_hash(fx.world);                                                   \
        for (size_t old = 0; old < count; old++) CHECK(seen[old] != seen[count]);                  \
        count++;                                                                                   \
    } while (0)

WORLD_TEST(hash, follows_everything_a_system_could_observe) {
    uint64_t seen[16];
    size_t count = 0;
    const weft_relation likes =
        weft_relation_register(fx.world, &(weft_relation_desc){.name = "Likes", .size = 8});
    ADD(.name = "reader", .access = {weft_consumes(fx.hits)}, .run = run_nothing);
    CHECK_NEW_HASH(populate(3, ALPHA_ONLY));
    CHECK_NEW_HASH(weft_set(fx.world, fx.e[1], INT(fx.a, 9)));
    CHECK_NEW_HASH(weft_disable(fx.world, fx.e[1], fx.a));
    CHECK_NEW_HASH(weft_tag_add(fx.world, fx.e[1], fx.hot));
    CHECK_NEW_HASH(weft_set_active(fx.world, fx.e[1], false));
    CHECK_NEW_HASH(weft_add(fx.world, fx.e[0], fx.red));
    CHECK_NEW_HASH(weft_remove(fx.world, fx.e[0], fx.red));      // Only the row order differs.
    CHECK_NEW_HASH(weft_despawn(fx.world, SPAWN(INT(fx.a, 0)))); // Only the ids to come.
    CHECK_NEW_HASH(*score() = 1);
    CHECK_NEW_HASH(weft_relate(fx.world, likes, fx.e[0], fx.e[1], NULL, 0));
    CHECK_NEW_HASH(weft_relate(fx.world, likes, fx.e[0], fx.e[1], &(int64_t){1}, 8));
    CHECK_NEW_HASH(weft_emit(fx.world, fx.hits, &(int64_t){1}, 8));
}

WORLD_TEST(hash, leaves_out_stamps_and_outside_watchers) {
    populate(MANY, ALPHA_ONLY);
    const uint64_t hash = weft_world_hash(fx.world);
    CHECK(QUERY(.terms = {weft_reads(fx.a)}, .changed = {fx.a}));
    CHECK(weft_reader_create(fx.world, weft_consumes(fx.hits)));
    CHECK_OK(weft_set(fx.world, fx.e[1], INT(fx.a, 1)));
    CHECK_OK(weft_disable(fx.world, fx.e[2], fx.a));
    CHECK_OK(weft_enable(fx.world, fx.e[2], fx.a));
    CHECK_OK(weft_tag_add(fx.world, fx.e[3], fx.hot));
    CHECK_OK(weft_tag_remove(fx.world, fx.e[3], fx.hot));
    CHECK(weft_world_hash(fx.world) == hash);
}

static void own_nothing(void *value, weft_entity entity, void *user) {
    (void)value, (void)entity, (void)user;
}

static bool save_last_byte(const void *value, const weft_sink *sink, void *user) {
    (void)user;
    return sink->write(sink->user, (const char *)value + 7, 1);
}

static bool load_last_byte(void *value, const void *bytes, size_t size, void *user) {
    (void)user;
    if (size == 1) memcpy((char *)value + 7, bytes, 1);
    return size == 1;
}

// Which of an eight-byte type's bytes the hash notices, as a bit each.
static unsigned hashed_bytes(weft_component_desc desc) {
    desc.size = 8;
    const weft_component component = weft_component_register(fx.world, &desc);
    const weft_entity entity = SPAWN(weft_zeroed(component));
    unsigned noticed = 0;
    for (unsigned byte = 0; byte < 8; byte++) {
        const uint64_t before = weft_world_hash(fx.world);
        ((char *)weft_edit(fx.world, entity, component, 8))[byte] = 1;
        noticed |= (unsigned)(weft_world_hash(fx.world) != before) << byte;
    }
    return noticed;
}

#define HASHED_BYTES(...) hashed_bytes((weft_component_desc){__VA_ARGS__})

WORLD_TEST(hash, covers_what_a_type_declares) {
    CHECK_EQ(HASHED_BYTES(.name = "Plain"), 0xFF);
    CHECK_EQ(
        HASHED_BYTES(.name = "Padded", .fields = {{"x", WEFT_U8, 0, 1}, {"y", WEFT_U32, 4, 4}}),
        0xF1);
    CHECK_EQ(HASHED_BYTES(.name = "Owner", .on_detach = own_nothing), 0);
    CHECK_EQ(HASHED_BYTES(.name = "Saved", .save = save_last_byte, .load = load_last_byte), 0x80);
    CHECK_EQ(HASHED_BYTES(.name = "Cache", .transient = true), 0);
}

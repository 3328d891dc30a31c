// Buffers, and the sharing of owning columns between snapshots.
#include "test/types/support.h"

/// Has padding, and an entity field.
typedef struct Link {
    uint8_t kind;
    weft_entity to;
} Link;

typedef WEFT_BUFFER(Link, 2) Links;
typedef WEFT_BUFFER(int32_t, 3) Numbers;

static weft_component links, numbers;

static void register_buffers(weft_world *world) {
    links =
        REGISTER(world, WEFT_BUFFER_LAYOUT(Links),
                 .fields = {WEFT_FIELD(Link, kind, WEFT_U8), WEFT_FIELD(Link, to, WEFT_ENTITY)});
    numbers = REGISTER(world, WEFT_BUFFER_LAYOUT(Numbers));
}

/// Spawns an entity with the numbers from 0 up to `count`.
static weft_entity spawn_numbers(int32_t count) {
    Numbers own = {0};
    for (int32_t i = 0; i < count; i++) CHECK(WEFT_PUSH(fx.world, &own, i));
    const weft_entity entity = SPAWN(WEFT_VALUE(numbers, own), INT(fx.a, 0));
    WEFT_CLEAR(&own);
    return entity;
}

static bool counts_to(const Numbers *buffer, uint32_t count) {
    bool same = buffer->count == count;
    for (uint32_t i = 0; same && i < count; i++) same = WEFT_ELEMENTS(buffer)[i] == (int32_t)i;
    return same;
}

WORLD_TEST(buffer, small_ones_lie_in_the_row_and_growth_is_geometric) {
    Numbers own = {0};
    const size_t calls = fx.memory.calls;
    for (int32_t i = 0; i < 3; i++) CHECK(WEFT_PUSH(fx.world, &own, i));
    CHECK(fx.memory.calls == calls && WEFT_ELEMENTS(&own) == own.at.row);
    for (int32_t i = 3; i < 4096; i++) CHECK(WEFT_PUSH(fx.world, &own, i));
    CHECK(counts_to(&own, 4096) && fx.memory.calls - calls <= 11);
    WEFT_CLEAR(&own);
}

WORLD_TEST(buffer, splices_match_a_plain_array_and_leave_copies_alone) {
    register_buffers(fx.world);
    const weft_entity copy = SPAWN(weft_zeroed(numbers));
    Numbers own = {0};
    int32_t model[64], copied[64], more[8];
    uint32_t count = 0, copied_count = 0, dice = 1;
    for (int step = 0; step < 4000; step++) {
        dice = dice * 1664525 + 1013904223;
        const uint32_t index = (dice >> 8) % (count + 1), way = (dice >> 28) % 3;
        const uint32_t removed = (dice >> 14) % (count - index + 1);
        uint32_t added = count > 40 ? 0 : (dice >> 20) % 8;
        if (way == 0 && added > count) added = count;
        for (uint32_t i = 0; i < added; i++) more[i] = way == 0 ? model[i] : way == 1 ? step : 0;
        const int32_t *const from = way == 0 ? WEFT_ELEMENTS(&own) : way == 1 ? more : NULL;
        CHECK(WEFT_SPLICE(fx.world, &own, index, removed, from, added));
        memmove(model + index + added, model + index + removed,
                (count - index - removed) * sizeof *model);
        memcpy(model + index, more, added * sizeof *model);
        count += added - removed;
        CHECK(own.count == count && memcmp(WEFT_ELEMENTS(&own), model, count * sizeof *model) == 0);
        const Numbers *const kept = WEFT_GET(fx.world, copy, Numbers, numbers);
        CHECK(kept->count == copied_count &&
              memcmp(WEFT_ELEMENTS(kept), copied, copied_count * sizeof *model) == 0);
        if (step % 3) continue;
        CHECK_OK(weft_set(fx.world, copy, WEFT_VALUE(numbers, own)));
        memcpy(copied, model, (copied_count = count) * sizeof *model);
    }
    WEFT_CLEAR(&own);
}

WORLD_TEST(buffer, what_is_refused_leaves_it_as_it_was) {
    register_buffers(fx.world);
    Numbers *const own = WEFT_EDIT(fx.world, spawn_numbers(8), Numbers, numbers);
    CHECK_FAILS(!WEFT_SPLICE(fx.world, own, 9, 0, NULL, 1), WEFT_ERR_INVALID, "past the end");
    CHECK_FAILS(!WEFT_SPLICE(fx.world, own, 7, SIZE_MAX, NULL, 0), WEFT_ERR_INVALID,
                "past the end");
    CHECK_FAILS(!WEFT_SPLICE(fx.world, own, 0, 0, NULL, SIZE_MAX), WEFT_ERR_LIMIT,
                "WEFT_MAX_BUFFER_SIZE");
    CHECK_FAILS(!WEFT_RESERVE(fx.world, own, WEFT_MAX_BUFFER_SIZE / 4 + 1), WEFT_ERR_LIMIT,
                "WEFT_MAX_BUFFER_SIZE");
    weft_snapshot *const snapshot = take(fx.world);
    test_allocator_refuse(&fx.memory, 0, 2);
    CHECK_FAILS(!WEFT_PUSH(fx.world, own, 1), WEFT_ERR_NO_MEMORY, "buffer");
    CHECK_FAILS(!WEFT_EDIT_ELEMENTS(fx.world, own), WEFT_ERR_NO_MEMORY, "buffer");
    CHECK(counts_to(own, 8));
    weft_snapshot_release(snapshot);

    CHECK_FAILS(!REGISTER(fx.world, "Flat", 8, 8, .element_size = 4).id, WEFT_ERR_INVALID,
                "Flat|layout");
}

WORLD_TEST(buffer, setting_one_to_a_bitwise_copy_of_itself_is_harmless) {
    register_buffers(fx.world);
    const weft_entity entity = spawn_numbers(9);
    Numbers same;
    memcpy(&same, WEFT_GET(fx.world, entity, Numbers, numbers), sizeof same);
    same.count--;
    CHECK_OK(weft_set(fx.world, entity, WEFT_VALUE(numbers, same)));
    CHECK(counts_to(WEFT_GET(fx.world, entity, Numbers, numbers), 8));
}

WORLD_TEST(buffer, the_hash_and_the_bytes_see_only_the_elements) {
    register_buffers(fx.world);
    const weft_entity entity = SPAWN(weft_zeroed(links));
    CHECK(WEFT_PUSH(fx.world, WEFT_EDIT(fx.world, entity, Links, links), (Link){1, entity}));
    const uint64_t hash = weft_world_hash(fx.world);
    weft_snapshot *const before = take(fx.world);
    Links *const own = WEFT_EDIT(fx.world, entity, Links, links);
    CHECK(WEFT_RESERVE(fx.world, own, 50));
    ((char *)WEFT_EDIT_ELEMENTS(fx.world, own))[1] ^= 1;
    CHECK_EQ(weft_world_hash(fx.world), hash);
    weft_snapshot *const moved = take(fx.world);
    weft_difference difference;
    CHECK(!weft_snapshot_diff(before, moved, &difference) && difference.kind == WEFT_SAME);
    WEFT_EDIT_ELEMENTS(fx.world, WEFT_EDIT(fx.world, entity, Links, links))->to = 0;
    CHECK(weft_world_hash(fx.world) != hash);
    weft_snapshot *const changed = take(fx.world);
    CHECK_OK(weft_snapshot_diff(moved, changed, &difference));
    CHECK_CONTAINS(difference.text, "Links.to");
    weft_snapshot_release(before);
    weft_snapshot_release(moved);
    weft_snapshot_release(changed);
}

static void grow(weft_ctx *ctx, const weft_view *view) {
    Numbers *const own = WEFT_WRITE(view, Numbers, 0);
    WEFT_EACH_ROW(view, i) WEFT_PUSH(ctx, &own[i], (int32_t)own[i].count);
}

SCENARIO(buffer, a_parallel_system_grows_shared_copies_and_a_rollback_undoes_it) {
    register_buffers(fx.world);
    const weft_entity first = spawn_numbers(5);
    for (int i = 0; i < MANY; i++) {
        fx.e[0] = SPAWN(WEFT_VALUE(numbers, *WEFT_GET(fx.world, first, Numbers, numbers)));
        fx.e[1] = SPAWN(weft_zeroed(numbers));
    }
    ADD("grow", .query = {weft_writes(numbers)}, .each = grow, .parallel = true, .grain = 3);
    TICK(2);
    weft_snapshot *const snapshot = take(fx.world);
    TICK(6);
    const uint64_t state = state_of(fx.world);
    CHECK(counts_to(WEFT_GET(fx.world, fx.e[0], Numbers, numbers), 13));
    CHECK(counts_to(WEFT_SNAPSHOT_GET(snapshot, fx.e[0], Numbers, numbers), 7));
    CHECK(counts_to(WEFT_SNAPSHOT_GET(snapshot, fx.e[1], Numbers, numbers), 2));
    CHECK_OK(weft_world_restore(fx.world, snapshot));
    TICK(6);
    CHECK_EQ(state_of(fx.world), state);
    weft_snapshot_release(snapshot);
}

/// The command must keep what the buffer held when it was recorded.
static void spawn_linked(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        const weft_entity target = WEFT_CMD_SPAWN(ctx, INT(fx.b, 7));
        Links own = {0};
        Numbers plain = {0};
        for (uint8_t n = 0; n < 5; n++) {
            WEFT_PUSH(ctx, &own, (Link){n, target});
            WEFT_PUSH(ctx, &plain, n);
        }
        weft_cmd_set(ctx, weft_view_entity(view, i), WEFT_VALUE(links, own));
        weft_cmd_set(ctx, weft_view_entity(view, i), WEFT_VALUE(numbers, plain));
        weft_cmd_set(ctx, 0, WEFT_VALUE(numbers, plain));
        WEFT_CMD_SPAWN(ctx, WEFT_VALUE(links, own), WEFT_VALUE(numbers, plain));
        WEFT_EDIT_ELEMENTS(ctx, &own)[4].kind = 99;
        WEFT_EDIT_ELEMENTS(ctx, &plain)[4] = 99;
        WEFT_CLEAR(&own);
        WEFT_CLEAR(&plain);
    }
    if (fx.n[1]) weft_ctx_fail(ctx, "on purpose");
}

static void check_linked(weft_ctx *ctx, const weft_view *view) {
    const Links *const own = WEFT_READ(view, Links, 0);
    WEFT_EACH_ROW(view, i) {
        const Link last = WEFT_ELEMENTS(&own[i])[4];
        CHECK(last.kind == 4 && *WEFT_CTX_GET(ctx, last.to, int64_t, fx.b) == 7);
        CHECK(counts_to(&WEFT_READ(view, Numbers, 1)[i], 5));
        fx.n[2]++;
    }
}

SCENARIO(buffer, commands_carry_copies_whose_pending_entities_become_real) {
    register_buffers(fx.world);
    populate(MANY, ALPHA_ONLY);
    ADD("spawn", .query = {weft_reads(fx.a)}, .each = spawn_linked, .parallel = true);
    ADD("check", .stage = 1, .query = {weft_reads(links), weft_reads(numbers)},
        .access = {weft_reads(fx.b)}, .each = check_linked);
    TICK(1);
    CHECK_EQ(fx.n[2], 2 * MANY);
    fx.n[1] = 1;
    CHECK_EQ(try_tick(), WEFT_ERR_FAILED);
    CHECK_REPORTED(WEFT_ERR_FAILED, "on purpose");
    CHECK_EQ(weft_world_count(fx.world), 3 * MANY);
}

WORLD_TEST(buffer, a_transaction_takes_a_copy_and_resolves_its_entities) {
    register_buffers(fx.world);
    const weft_entity holder = spawn_numbers(6);
    weft_snapshot *const snapshot = take(fx.world);
    weft_transaction *const t = weft_transaction_create(snapshot), *const u =
                                                                       weft_transaction_create(
                                                                           snapshot);
    const weft_entity pending = weft_transaction_spawn(t, NULL, 0);
    Links own = {0};
    for (uint8_t n = 0; n < 4; n++) CHECK(WEFT_PUSH(fx.world, &own, (Link){n, pending}));
    CHECK_OK(weft_transaction_set(t, holder, WEFT_VALUE(links, own)));
    CHECK_OK(weft_transaction_set(t, holder, WEFT_VALUE(links, own)));
    CHECK(WEFT_TRANSACTION_SPAWN(u, WEFT_VALUE(links, own)));
    CHECK_OK(weft_transaction_expect(u, holder, numbers));
    CHECK_OK(weft_transaction_commit(t, fx.world));
    CHECK_EQ(WEFT_ELEMENTS(&own)[3].to, pending);
    WEFT_CLEAR(&own);
    CHECK_EQ(WEFT_ELEMENTS(WEFT_GET(fx.world, holder, Links, links))[3].to,
             weft_transaction_resolve(t, pending));
    WEFT_EDIT_ELEMENTS(fx.world, WEFT_EDIT(fx.world, holder, Numbers, numbers))[5]++;
    CHECK_REFUSED(weft_transaction_commit(u, fx.world), WEFT_ERR_CONFLICT, "Numbers");
    weft_transaction_destroy(t);
    weft_transaction_destroy(u);
    weft_snapshot_release(snapshot);
}

WORLD_TEST(buffer, deltas_send_those_that_changed_and_transfers_rewrite_their_entities) {
    weft_world *const other = bare_world(), *const importer = bare_world();
    register_buffers(other);
    register_buffers(importer);
    const weft_component imported_links = links;
    for (weft_world *const *world = (weft_world *[]){other, importer, NULL}; *world; world++)
        weft_component_register_plain(*world, "Alpha", 8, 8);
    register_buffers(fx.world);
    for (int i = 0; i < 8; i++) fx.e[i] = spawn_numbers(100);
    CHECK_OK(weft_add(fx.world, fx.e[0], links));
    for (uint8_t n = 0; n < 8; n++)
        CHECK(WEFT_PUSH(fx.world, WEFT_EDIT(fx.world, fx.e[0], Links, links), (Link){n, fx.e[n]}));

    weft_replica *const replica = weft_replica_create(other);
    weft_snapshot *const before = take(fx.world);
    CHECK_OK(send_delta(replica, &(weft_delta_desc){.to = before}));
    for (int i = 0; i < 8; i++)
        WEFT_EDIT_ELEMENTS(fx.world, WEFT_EDIT(fx.world, fx.e[i], Numbers, numbers))[50] += i == 3;
    weft_snapshot *const after = take(fx.world);
    weft_buffer delta = delta_of(&(weft_delta_desc){.from = before, .to = after});
    CHECK(delta.size > 400 && delta.size < 500);
    CHECK_OK(weft_replica_apply(replica, delta.bytes, delta.size));
    CHECK_EQ(weft_replica_hash(replica, NULL), weft_snapshot_hash(after, NULL));

    weft_buffer transfer =
        export_of(fx.world, &(weft_selection){.entities = &(weft_entity_set){fx.e, 4}});
    weft_spawn(importer, NULL, 0);
    CHECK_OK(import_bytes(importer, transfer));
    const Links *const arrived = WEFT_GET(importer, in_slot(1), Links, imported_links);
    for (uint32_t n = 0; n < 8; n++)
        CHECK_EQ(WEFT_ELEMENTS(arrived)[n].to, n < 4 ? in_slot(n + 1) : 0);

    weft_buffer_free(&delta);
    weft_buffer_free(&transfer);
    weft_snapshot_release(before);
    weft_snapshot_release(after);
    weft_replica_destroy(replica);
    weft_world_destroy(other);
    weft_world_destroy(importer);
}

WORLD_TEST(buffer, a_resource_and_a_removal_log_hold_them_too) {
    register_buffers(fx.world);
    const weft_resource list =
        weft_resource_register(fx.world, &(weft_resource_desc){WEFT_BUFFER_LAYOUT(Numbers)});
    Numbers *const own = WEFT_EDIT_RESOURCE(fx.world, Numbers, list);
    for (int32_t i = 0; i < 9; i++) CHECK(WEFT_PUSH(fx.world, own, i));
    weft_buffer bytes = bytes_of(fx.world);
    own->count = 1;
    CHECK_OK(load_bytes(fx.world, bytes));
    CHECK(counts_to(own, 9));
    weft_buffer_free(&bytes);
    weft_reader *const reader = weft_reader_create(fx.world, weft_consumes_removed(numbers));
    CHECK_OK(weft_despawn(fx.world, spawn_numbers(20)));
    CHECK(counts_to(weft_reader_take(reader, sizeof(Numbers)).values, 20));
}

WORLD_TEST(buffer, a_world_restored_from_another_keeps_none_of_its_memory) {
    test_allocator memory = {0};
    weft_world *const world = weft_world_create(&(weft_world_desc){
        .allocator = test_allocator_hooks(&memory), .chunk_size = FIXTURE_CHUNK_SIZE});
    register_buffers(world);
    const weft_entity entity = WEFT_SPAWN(world, weft_zeroed(numbers));
    for (int32_t i = 0; i < 9; i++)
        CHECK(WEFT_PUSH(world, WEFT_EDIT(world, entity, Numbers, numbers), i));
    weft_snapshot *const snapshot = take(world);
    weft_world_destroy(world);
    register_buffers(fx.world);
    CHECK_OK(weft_world_restore(fx.world, snapshot));
    weft_snapshot_release(snapshot);
    CHECK(test_allocator_clean(&memory));
    CHECK(counts_to(WEFT_GET(fx.world, entity, Numbers, numbers), 9));
}

WORLD_TEST(buffer, a_splice_takes_its_own_elements_as_they_were_and_none_past_the_end) {
    Numbers own = {0};
    for (int32_t i = 0; i < 9; i++) CHECK(WEFT_PUSH(fx.world, &own, i));
    CHECK(WEFT_SPLICE(fx.world, &own, 0, 0, WEFT_ELEMENTS(&own) + 4, 2));
    CHECK(memcmp(WEFT_ELEMENTS(&own), (int32_t[]){4, 5, 0, 1}, 4 * sizeof(int32_t)) == 0);
    CHECK_FAILS(!WEFT_SPLICE(fx.world, &own, 10, 2, NULL, 0), WEFT_ERR_INVALID, "past the end");
    CHECK_EQ(own.count, 11);
    WEFT_CLEAR(&own);
}

WORLD_TEST(buffer, an_instance_redirects_its_entities_and_leaves_its_prefabs) {
    register_buffers(fx.world);
    const weft_entity prefab = WEFT_PREFAB(fx.world, weft_zeroed(links));
    for (int i = 0; i < 5; i++)
        CHECK(WEFT_PUSH(fx.world, WEFT_EDIT(fx.world, prefab, Links, links), (Link){0, prefab}));
    weft_entity entities[3] = {prefab};
    CHECK_OK(weft_instantiate_many(fx.world, prefab, 2, NULL, entities + 1));
    for (int i = 0; i < 3; i++)
        CHECK_EQ(WEFT_ELEMENTS(WEFT_GET(fx.world, entities[i], Links, links))[4].to, entities[i]);
}

// Prefabs, variants, instances and clones.

#include "test/trees/tree.h"

typedef struct Aim {
    weft_entity at;
} Aim;
typedef WEFT_BUFFER(Aim, 1) Crew;
static weft_component aim, crew;

#define OVERRIDES(...)                                                                             \
    .overrides = (const weft_override[]){__VA_ARGS__},                                             \
    .override_count = sizeof((const weft_override[]){__VA_ARGS__}) / sizeof(weft_override)
#define INSTANTIATE(prefab, ...) weft_instantiate(fx.world, prefab, &(weft_copy_desc){__VA_ARGS__})

/// The prefab `fx.e[0]` has a "gun" and a "radar". `fx.e[3]` is an ordinary entity.
static void make_ship(void) {
    aim = weft_component_register(
        fx.world,
        &(weft_component_desc){WEFT_LAYOUT(Aim), .fields = {WEFT_FIELD(Aim, at, WEFT_ENTITY)}});
    crew = weft_component_register(
        fx.world, &(weft_component_desc){WEFT_BUFFER_LAYOUT(Crew),
                                         .fields = {WEFT_FIELD(Aim, at, WEFT_ENTITY)}});
    fx.relation =
        RELATION(.name = "Feeds", sizeof(Aim), .fields = {WEFT_FIELD(Aim, at, WEFT_ENTITY)});
    fx.e[3] = SPAWN(INT(fx.b, 0));
    fx.e[0] = WEFT_PREFAB(fx.world, INT(fx.a, 100), INT(fx.c, 5));
    fx.e[2] = WEFT_PREFAB(fx.world, INT(fx.a, 2), WEFT_VALUE(aim, (Aim){fx.e[3]}));
    fx.e[1] = WEFT_PREFAB(fx.world, INT(fx.a, 1), WEFT_VALUE(aim, (Aim){fx.e[2]}));
    Crew posts = {0};
    for (int i = 1; i <= 3; i++) CHECK(WEFT_PUSH(fx.world, &posts, (Aim){fx.e[i]}));
    CHECK_OK(weft_set(fx.world, fx.e[0], WEFT_VALUE(crew, posts)));
    WEFT_CLEAR(&posts);
    for (int i = 1; i <= 2; i++) {
        CHECK_OK(weft_set_parent(fx.world, fx.e[i], fx.e[0]));
        CHECK_OK(weft_set_name(fx.world, fx.e[i], i == 1 ? "gun" : "radar"));
    }
    CHECK_OK(weft_set_name(fx.world, fx.e[0], "ship"));
    CHECK_OK(weft_relate(fx.world, fx.relation, fx.e[2], fx.e[1], &(Aim){fx.e[0]}, sizeof(Aim)));
    CHECK_OK(RELATE(2, 3) | RELATE(3, 0));
    CHECK_OK(weft_tag_add(fx.world, fx.e[1], fx.hot));
    CHECK_OK(weft_disable(fx.world, fx.e[0], fx.c));
    CHECK_OK(weft_set_active(fx.world, fx.e[2], false));
}

static void check_ship(weft_entity ship) {
    const weft_entity gun = weft_lookup(fx.world, ship, "gun"),
                      radar = weft_lookup(fx.world, ship, "radar");
    CHECK(gun && radar && gun != radar);
    CHECK(WEFT_GET(fx.world, gun, Aim, aim)->at == radar);
    CHECK(WEFT_GET(fx.world, radar, Aim, aim)->at == fx.e[3]);
    const Crew *const posts = WEFT_GET(fx.world, ship, Crew, crew);
    const Aim *const at = WEFT_ELEMENTS(posts);
    CHECK(posts->count == 3 && at[0].at == gun && at[1].at == radar && at[2].at == fx.e[3]);
    weft_pairs p = weft_pairs_of(fx.world, fx.relation, radar, 0);
    CHECK(weft_pairs_next(&p) && p.target == gun && ((const Aim *)p.payload)->at == ship);
    CHECK(weft_pairs_next(&p) && p.target == fx.e[3] && !weft_pairs_next(&p));
    p = weft_pairs_of(fx.world, fx.relation, 0, ship);
    CHECK(weft_pairs_next(&p) == (ship == fx.e[0]));
    CHECK(weft_has_tag(fx.world, gun, fx.hot) && !weft_has_tag(fx.world, ship, fx.hot));
    CHECK(weft_active(fx.world, gun) && !weft_active(fx.world, radar));
    CHECK_EQ(weft_presence_of(fx.world, ship, fx.c), WEFT_DISABLED);
}

static void fail_visit(weft_ctx *ctx, weft_entity source, weft_entity target, const void *payload,
                       void *arg) {
    (void)source, (void)target, (void)payload, (void)arg;
    weft_ctx_fail(ctx, "visited a prefab");
}

static void visit_tree(weft_ctx *ctx) {
    weft_ctx_pass_by_depth(ctx, weft_parent_relation(fx.world), fail_visit, NULL);
}

WORLD_TEST(prefab, only_a_query_that_asks_matches_one) {
    fx.query = QUERY(.include_inactive = true, .on_enter = trace_enter);
    make_ship();
    CHECK_TRACE("+-1");
    CHECK_EQ(weft_query_count(fx.query), 1);
    CHECK_EQ(count_of(weft_reads(fx.a)), 0);
    CHECK_EQ(count_of(weft_required(weft_prefab_marker(fx.world))), 2);
    CHECK_OK(weft_world_run(fx.world, visit_tree, NULL));
}

static void check_whole(weft_ctx *ctx, weft_entity entity) {
    (void)ctx;
    check_ship(entity);
    fx.n[0]++;
}

WORLD_TEST(prefab, instances_point_into_themselves_and_enter_whole) {
    make_ship();
    QUERY(.terms = {weft_reads(crew)}, .on_enter = check_whole);
    weft_entity ships[40];
    int64_t hulls[40];
    for (int i = 0; i < 40; i++) hulls[i] = 1000 + i;
    const weft_copy_desc desc = {
        fx.e[3], OVERRIDES({.value = weft_value_of(fx.a, hulls, 8), .per_copy = true})};
    CHECK_OK(weft_instantiate_many(fx.world, fx.e[0], 40, &desc, ships));
    CHECK_EQ(fx.n[0], 40);
    weft_pairs p = weft_children_of(fx.world, fx.e[3]);
    for (int i = 0; i < 40; i++) {
        CHECK(weft_pairs_next(&p) && p.source == ships[i] && !weft_name_of(fx.world, ships[i]));
        CHECK_EQ(value_of(ships[i], fx.a), 1000 + i);
    }
    check_ship(fx.e[0]);
    CHECK_OK(weft_set(fx.world, fx.e[1], INT(fx.a, 77)));
    trace_children(ships[39]);
    CHECK_TRACE("1 2");
}

WORLD_TEST(prefab, overrides_replace_zero_add_and_remove) {
    make_ship();
    const weft_entity variant = weft_prefab_derive(
        fx.world, fx.e[0],
        &(weft_copy_desc){.name = "heavy",
                          OVERRIDES({.value = INT(fx.a, 9), "gun"}, {.value = INT(fx.d, 4)},
                                    {.value = WEFT_VALUE(aim, (Aim){fx.e[1]})})});
    check_ship(variant);
    CHECK(weft_lookup(fx.world, 0, "heavy") == variant && !count_of(weft_reads(fx.a)));
    const weft_entity ship =
        INSTANTIATE(variant, .name = "flagship",
                    OVERRIDES({.value = weft_zeroed(fx.a)}, {.value = INT(fx.c, 6)},
                              {.value = weft_zeroed(fx.a), "radar", .remove = true}));
    CHECK(value_of(ship, fx.a) == 0 && value_of(ship, fx.c) == 6 && value_of(ship, fx.d) == 4);
    CHECK(WEFT_GET(fx.world, ship, Aim, aim)->at == weft_lookup(fx.world, 0, "flagship/gun"));
    trace_children(ship);
    CHECK_TRACE("9 -999");
}

WORLD_TEST(prefab, a_clone_is_a_sibling_of_its_own_kind) {
    make_ship();
    const weft_entity ship = INSTANTIATE(fx.e[0], .parent = fx.e[3], .name = "first");
    const weft_entity twin = weft_clone(
        fx.world, ship, &(weft_copy_desc){OVERRIDES({.value = WEFT_VALUE(aim, (Aim){ship})})});
    check_ship(twin);
    CHECK(weft_parent_of(fx.world, twin) == fx.e[3] &&
          WEFT_GET(fx.world, twin, Aim, aim)->at == ship);
    CHECK(weft_clone(fx.world, ship, &(weft_copy_desc){.without_children = true}));
    CHECK_EQ(weft_world_count(fx.world), 11);
    check_ship(weft_clone(fx.world, fx.e[0], NULL));
    CHECK_EQ(count_of(weft_reads(crew)), 3);
    check_ship(weft_clone(fx.world, ship, &(weft_copy_desc){.parent = ship}));
}

WORLD_TEST(prefab, a_copy_does_not_share_a_key) {
    const weft_component key = weft_key_component(fx.world);
    fx.e[0] = SPAWN(INT(key, 7));
    CHECK_EQ(value_of(weft_clone(fx.world, fx.e[0], NULL), key), 0);
    CHECK_EQ(value_of(INSTANTIATE(fx.e[0], OVERRIDES({.value = INT(key, 8)})), key), 8);
}

WORLD_TEST(prefab, registering_a_built_in_name_gives_the_built_in_thing) {
    const weft_component marker = weft_component_register_plain(fx.world, WEFT_PREFAB_MARKER, 0, 0);
    SPAWN(INT(fx.a, 1), weft_zeroed(marker));
    CHECK(marker.id == weft_prefab_marker(fx.world).id && !count_of(weft_reads(fx.a)));
    fx.relation = RELATION(.name = WEFT_PARENT_RELATION);
    CHECK(fx.relation.id == weft_parent_relation(fx.world).id);
}

WORLD_TEST(prefab, a_bad_request_makes_nothing) {
    make_ship();
    CHECK_FAILS(!INSTANTIATE(fx.e[0], .name = "ship"), WEFT_ERR_DUPLICATE, "ship");
    CHECK_FAILS(!INSTANTIATE(fx.e[0], .name = "a/b"), WEFT_ERR_INVALID, "'/'");
    CHECK_FAILS(!INSTANTIATE(fx.e[0], .parent = fx.e[0] + 99), WEFT_ERR_STALE, "weft_instantiate");
    CHECK_FAILS(!weft_clone(fx.world, 0, NULL), WEFT_ERR_STALE, "weft_clone");
    CHECK_FAILS(!INSTANTIATE(fx.e[0], OVERRIDES({.value = INT(fx.a, 1), "mast"})), WEFT_ERR_UNKNOWN,
                "mast");
    CHECK_FAILS(
        !INSTANTIATE(fx.e[0], OVERRIDES({.value = INT(fx.a, 1)}, {.value = INT(fx.a, 2), ""})),
        WEFT_ERR_DUPLICATE, "Alpha");
    CHECK_FAILS(!INSTANTIATE(fx.e[0], OVERRIDES({.value = WEFT_VALUE(fx.a, (char){1})})),
                WEFT_ERR_SIZE, "Alpha");
    CHECK_FAILS(!INSTANTIATE(fx.e[0], OVERRIDES({.value = INT(fx.a, 1), .remove = true})),
                WEFT_ERR_INVALID, "Alpha");
    CHECK_REFUSED(weft_instantiate_many(fx.world, fx.e[0], 2, &(weft_copy_desc){.name = "x"}, NULL),
                  WEFT_ERR_DUPLICATE, "several");
    CHECK_REFUSED(weft_instantiate_many(fx.world, fx.e[0], WEFT_MAX_ENTITIES / 2, NULL, NULL),
                  WEFT_ERR_LIMIT, "max_entities");
    CHECK_REFUSED(weft_instantiate_many(fx.world, fx.e[0], SIZE_MAX, NULL, NULL), WEFT_ERR_LIMIT,
                  "max_entities");
}

static void count_attach(void *value, weft_entity entity, void *user) {
    (void)value, (void)entity, (void)user;
    fx.n[0]++;
}

static void count_detach(void *value, weft_entity entity, void *user) {
    (void)value, (void)entity, (void)user;
    fx.n[0]--;
}

static bool copy_while_allowed(void *to, const void *from, void *user) {
    if (fx.n[1]-- <= 0) return false;
    count_attach(memcpy(to, from, 8), 0, user);
    return true;
}

WORLD_TEST(prefab, values_with_hooks_are_copied_or_nothing_is) {
    weft_component_desc desc = {"Handle", 8, .on_attach = count_attach, .on_detach = count_detach};
    const weft_component uncopyable = weft_component_register(fx.world, &desc);
    desc.name = "Shared";
    desc.copy = copy_while_allowed;
    const weft_component shared = weft_component_register(fx.world, &desc);
    fx.e[0] = WEFT_PREFAB(fx.world, INT(shared, 3), INT(uncopyable, 4));
    CHECK_FAILS(!weft_instantiate(fx.world, fx.e[0], NULL), WEFT_ERR_INVALID, "Handle|no copy");
    CHECK_REFUSED(weft_instantiate_many(fx.world, fx.e[0], 5,
                                        &(weft_copy_desc){OVERRIDES({.value = INT(uncopyable, 1)})},
                                        NULL),
                  WEFT_ERR_INVALID, "Handle|per_copy");
    const weft_copy_desc fresh = {OVERRIDES({.value = weft_zeroed(uncopyable)})};
    fx.n[1] = 3;
    CHECK_REFUSED(weft_instantiate_many(fx.world, fx.e[0], 5, &fresh, NULL), WEFT_ERR_FAILED,
                  "Shared");
    CHECK_EQ(fx.n[0], 2);
    fx.n[1] = 5;
    CHECK_OK(weft_instantiate_many(fx.world, fx.e[0], 5, &fresh, NULL));
    CHECK(fx.n[0] == 12 && sum_of(shared) == 15);
}

WORLD_TEST(prefab, without_memory_nothing_is_made) {
    make_ship();
    const uint64_t before = weft_world_hash(fx.world);
    weft_entity ships[50];
    const weft_copy_desc newer = {0, OVERRIDES({.value = weft_zeroed(aim), .reserved = {0, 1}})};
    CHECK_FAILS(!weft_instantiate(fx.world, fx.e[0], &newer), WEFT_ERR_VERSION, "newer Weft");
    size_t granted = 0;
    for (;; granted++) {
        CHECK_OK(weft_world_compact(fx.world));
        test_allocator_refuse(&fx.memory, granted, SIZE_MAX);
        const weft_status status = weft_instantiate_many(fx.world, fx.e[0], 50, NULL, ships);
        test_allocator_refuse(&fx.memory, 0, 0);
        if (!status) break;
        CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "no memory");
        CHECK(weft_world_hash(fx.world) == before);
    }
    CHECK(granted > 50);
    for (int i = 0; i < 50; i++) check_ship(ships[i]);
}

static void launch(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        const weft_entity dock = WEFT_CMD_SPAWN(ctx, weft_zeroed(fx.blue));
        weft_entity ships[2];
        Crew guards = {0};
        for (int n = 0; n < 2; n++) CHECK(WEFT_PUSH(ctx, &guards, (Aim){dock}));
        const weft_copy_desc desc = {dock, OVERRIDES({.value = WEFT_VALUE(aim, (Aim){dock})},
                                                     {.value = WEFT_VALUE(crew, guards), "gun"})};
        CHECK_OK(weft_cmd_instantiate_many(ctx, fx.e[0], 2, &desc, ships));
        weft_cmd_despawn(ctx, weft_cmd_instantiate(ctx, 0, &desc)); // Both are dropped.
        WEFT_CLEAR(&guards);
        weft_cmd_set_name(ctx, ships[1], "second");
        weft_cmd_set(ctx, weft_view_entity(view, i),
                     WEFT_VALUE(aim, (Aim){weft_cmd_clone(ctx, ships[1], NULL)}));
    }
}

SCENARIO(prefab, commands_instantiate_with_pending_entities) {
    make_ship();
    weft_entity yards[60];
    const weft_value yard = weft_zeroed(fx.d);
    CHECK_OK(weft_spawn_many(fx.world, 60, &yard, 1, yards));
    ADD(.name = "launch", .query = {weft_reads(fx.d)}, .each = launch, .parallel = true);
    TICK(1);
    CHECK_EQ(weft_world_count(fx.world), 4 + 60 * 11);
    CHECK_EQ(report_of("launch")->commands_dropped, 120);
    for (int i = 0; i < 60; i++) {
        const weft_entity clone = WEFT_GET(fx.world, yards[i], Aim, aim)->at;
        const weft_entity dock = weft_parent_of(fx.world, clone);
        check_ship(clone);
        check_ship(weft_lookup(fx.world, dock, "second"));
        CHECK(dock && WEFT_GET(fx.world, clone, Aim, aim)->at == dock);
        const Crew *const guards =
            WEFT_GET(fx.world, weft_lookup(fx.world, clone, "gun"), Crew, crew);
        CHECK(guards->count == 2 && WEFT_ELEMENTS(guards)[1].at == dock);
    }
}

static void derive_a_variant(weft_ctx *ctx) {
    weft_cmd_prefab_derive(ctx, fx.e[0], &(weft_copy_desc){.name = "heavy"});
}

SCENARIO(prefab, a_command_derives_a_prefab) {
    make_ship();
    ADD(.name = "derive", .run = derive_a_variant, .access = {weft_no_access()});
    TICK(1);
    check_ship(weft_lookup(fx.world, 0, "heavy"));
    CHECK_EQ(count_of(weft_reads(fx.a)), 0);
}

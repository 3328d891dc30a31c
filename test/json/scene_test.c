// What a scene's text puts in a world.
#include <jansson.h>
#include <stdio.h>

#include "test/json/support.h"

#define FLEET WEFT_SOURCE_DIR "/test/fuzz/corpus/scene/fleet.json"

static const char *names_under(const char *path) {
    static char text[256];
    size_t length = 0;
    for (weft_pairs p = weft_children_of(fx.world, named(path)); weft_pairs_next(&p);) {
        const char *const name = weft_name_of(fx.world, p.source);
        length += (size_t)sprintf(text + length, "%s ", name ? name : "?");
    }
    return text;
}

static weft_entity first_target(weft_relation relation, const char *path) {
    weft_pairs pairs = weft_pairs_of(fx.world, relation, named(path), 0);
    return weft_pairs_next(&pairs) ? pairs.target : 0;
}

GAME_TEST(scene, gives_values_tags_pairs_and_resources) {
    WEFT_EDIT_RESOURCE(fx.world, Rules, gx.rules)->level = 6;
    CHECK_OK(weft_json_load_file(fx.world, FLEET));
    const Cargo *const cargo = &AT("raider", Cargo, cargo);
    const Item *const items = WEFT_ELEMENTS(cargo);
    CHECK(cargo->count == 3 && items[0].kind == 7 && items[0].count == 3);
    CHECK(items[0].maker == named("flagship/left") && items[1].count == 1 && items[2].kind == 1);
    const Sign sign = AT("raider", Sign, sign);
    CHECK(!strcmp(sign.text, "né") && sign.lit && sign.at.y == 2 && sign.corners[1].x == 3);
    CHECK(sign.colour[1] == 2 && sign.colour[2] == 0);
    CHECK(AT("raider", Numbers, numbers).u64 == UINT64_MAX);
    CHECK(*AT("raider", Secret, secret).number == 42);
    CHECK(AT("raider", Secret, secret).keeper == named("raider"));
    CHECK(AT("raider", Trail, trail).count == 2);
    CHECK_EQ(weft_presence_of(fx.world, named("raider"), gx.health), WEFT_DISABLED);
    CHECK(weft_has_tag(fx.world, named("flagship"), weft_tag_named(fx.world, "ours")));
    CHECK(first_target(gx.follows, "raider") == named("flagship"));
    CHECK(first_target(gx.likes, "raider") == named("raider"));
    CHECK(AT("raider/drone", Aim, aim).at == named("raider"));
    const Rules *const rules = WEFT_EDIT_RESOURCE(fx.world, Rules, gx.rules);
    CHECK(rules->lives == 3 && rules->level == 6 && rules->boss == named("raider"));
    const Cargo *const stock = WEFT_EDIT_RESOURCE(fx.world, Cargo, gx.stock);
    CHECK(stock->count == 1 && WEFT_ELEMENTS(stock)->maker == named("flagship"));
}

GAME_TEST(scene, instances_are_copies_with_their_overrides) {
    CHECK_OK(weft_json_load_file(fx.world, FLEET));
    CHECK(AT("flagship", Health, health).hp == 0 && AT("flagship", Health, health).most == 300);
    CHECK(AT("Cruiser", Health, health).hp == 80 && AT("Ship", Health, health).most == 100);
    CHECK(!strcmp(names_under("flagship"), "left right "));
    CHECK(!strcmp(names_under("raider"), "left drone "));
    CHECK(!strcmp(names_under("flagship/left"), "? "));
    CHECK(WEFT_ELEMENTS(&AT("flagship", Cargo, cargo))->maker == named("flagship/left"));
    CHECK(AT("flagship/left", Aim, aim).at == named("flagship/left"));
    CHECK(AT("flagship/right", Aim, aim).at == named("raider"));
    CHECK(AT("Cruiser/right", Aim, aim).at == named("Cruiser/left"));
    CHECK(first_target(gx.follows, "flagship/left") == named("flagship"));
    CHECK(!weft_active(fx.world, named("flagship/left")));
    CHECK(!weft_presence_of(fx.world, named("flagship/left"), gx.hostile));
    CHECK_EQ(count_of(weft_reads(gx.position)), 2);
    CHECK_EQ(count_of(weft_required(weft_prefab_marker(fx.world))), 6);
}

GAME_TEST(scene, an_instance_is_the_same_from_the_text_and_from_the_world) {
    CHECK_OK(LOAD("{'entities': [{'name': 'sun'}], 'prefabs': [{'name': 'Ship', 'tags': ['a'], "
                  "'components': {'Aim': {'at': 'gun'}, 'Secret': '070000000000000000000000', "
                  "'Cargo': [{}, {'maker': 'sun'}, {'maker': '.'}], 'Health': {'hp': 4}}, "
                  "'disabled': ['Aim'], 'children': [{'name': 'gun', 'active': false, "
                  "'pairs': {'Likes': [{'target': '..', 'value': {'maker': '.'}}, 'sun']}}]}]}"));
    weft_snapshot *const before = weft_snapshot_take(fx.world);
    CHECK(weft_instantiate(fx.world, named("Ship"), &(weft_copy_desc){.name = "one"}));
    const uint64_t hash = weft_world_hash(fx.world);
    CHECK_OK(weft_world_restore(fx.world, before));
    weft_snapshot_release(before);
    CHECK_OK(LOAD("{'entities': [{'name': 'one', 'prefab': 'Ship'}]}"));
    CHECK(weft_world_hash(fx.world) == hash);
    CHECK_OK(LOAD("{'entities': [{'name': 'two', 'prefab': 'Ship', 'disabled': [], "
                  "'components': {'Secret': {'keeper': 'one'}, 'Health': {'most': 5}}}]}"));
    CHECK(*AT("two", Secret, secret).number == 7 &&
          AT("two", Secret, secret).keeper == named("one"));
    CHECK(AT("two", Health, health).hp == 4);
    CHECK(WEFT_GET(fx.world, named("two"), Aim, gx.aim)->at == named("two/gun"));
}

GAME_TEST(scene, a_name_is_found_in_the_nearest_scope) {
    CHECK_OK(LOAD("{'entities': [{'name': 'x'}, {'name': 'old'}, {'name': 'level'}]}"));
    CHECK_OK(load_with((weft_json_load_desc){.parent = named("level")},
                       "{'entities': [{'name': 'e', 'parent': 'a/b/d'}, "
                       "{'name': 'd', 'parent': 'a/b'}, {'name': 'x'}, {'name': 'a', 'children': ["
                       "{'name': 'x'}, {'name': 'b', 'components': {'Cargo': [{'maker': 'x'}, "
                       "{'maker': '/x'}, {'maker': 'old'}, {'maker': '../../../x'}]}}]}]}"));
    const Item *const items = WEFT_ELEMENTS(&AT("level/a/b", Cargo, cargo));
    CHECK(items[0].maker == named("level/a/x") && items[1].maker == named("level/x"));
    CHECK(items[2].maker == named("old") && items[3].maker == named("x"));
    CHECK(named("level/a/b/d/e"));
}

GAME_TEST(scene, former_names_load_and_dropped_ones_are_passed_over) {
    CHECK_OK(weft_tag_formerly(fx.world, fx.hot, "warm"));
    CHECK_OK(LOAD("{'prefabs': [{'name': 'P', 'components': {'Health': {'most': 9}}}], "
                  "'entities': [{'name': 'e', 'prefab': 'P', 'tags': ['warm', 'Ghost'], "
                  "'components': {'Life': {'points': 5}, 'Ghost': {'a': 1}, "
                  "'Sign': {'place': {'x': 4}}}, 'disabled': ['Life', 'Ghost']}]}"));
    CHECK(AT("e", Health, health).hp == 5 && AT("e", Health, health).most == 9);
    CHECK(AT("e", Sign, sign).at.x == 4);
    CHECK(weft_entity_tag_at(fx.world, named("e"), 0).id == fx.hot.id);
    CHECK(!weft_entity_tag_at(fx.world, named("e"), 1).id);
}

GAME_TEST(scene, a_resident_component_that_is_disabled_is_absent) {
    const weft_component burning = weft_component_register(
        fx.world, &(weft_component_desc){.name = "Ablaze", .resident = true});
    CHECK_OK(LOAD("{'entities': [{'name': 'a', 'components': {'Ablaze': {}}}, "
                  "{'name': 'b', 'components': {'Ablaze': {}}, 'disabled': ['Ablaze']}]}"));
    CHECK_EQ(weft_presence_of(fx.world, named("a"), burning), WEFT_ENABLED);
    CHECK_EQ(weft_presence_of(fx.world, named("b"), burning), WEFT_ABSENT);
}

static weft_entity to_the_first(weft_entity written_id, void *user) {
    (void)user;
    return written_id == 0x900000001 ? fx.e[0] : 0;
}

static void note_arrival(weft_entity written_id, weft_entity loaded, void *user) {
    (void)user;
    trace("%llx:%s", (unsigned long long)written_id, weft_name_of(fx.world, loaded));
}

GAME_TEST(scene, ids_from_outside_go_through_resolve) {
    populate(1, ALPHA_ONLY);
    CHECK_OK(load_with((weft_json_load_desc){.resolve = to_the_first, .arrived = note_arrival},
                       "{'entities': [{'id': '0x5', 'name': 'e', 'parent': '0x900000002', "
                       "'components': {'Aim': {'at': '0x900000001'}}, "
                       "'pairs': {'Needs': ['0x900000002', '0x900000001']}}, {'name': 'f'}]}"));
    CHECK(AT("e", Aim, aim).at == fx.e[0] && first_target(gx.needs, "e") == fx.e[0]);
    CHECK_TRACE("5:e 0:f");
}

/// A copy in which every object's keys come in the opposite order, and integers are reals.
static json_t *respelled(json_t *value) {
    if (json_is_integer(value)) return json_real(json_number_value(value));
    if (!json_is_array(value) && !json_is_object(value)) return json_incref(value);
    json_t *const copy = json_is_array(value) ? json_array() : json_object();
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_append_new(copy, respelled(json_array_get(value, i)));
    for (size_t left = json_object_size(value); left--;) {
        void *at = json_object_iter(value);
        for (size_t i = 0; i < left; i++) at = json_object_iter_next(value, at);
        json_object_set_new(copy, json_object_iter_key(at), respelled(json_object_iter_value(at)));
    }
    return copy;
}

GAME_TEST(scene, loads_alike_however_it_is_saved) {
    json_t *const clean = json_load_file(FLEET, 0, NULL), *const other = respelled(clean);
    char *const texts[] = {json_dumps(clean, JSON_COMPACT),
                           json_dumps(other, JSON_INDENT(3) | JSON_ENSURE_ASCII)};
    weft_buffer windows = {0};
    const weft_sink sink = weft_buffer_sink(&windows);
    sink.write(sink.user, "\xef\xbb\xbf", 3);
    for (const char *at = texts[1]; *at; at++)
        sink.write(sink.user, *at == '\n' ? "\r\n" : at, *at == '\n' ? 2 : 1);
    CHECK(hash_of_scene(texts[0], 0) == hash_of_scene((char *)windows.bytes, windows.size));
    CHECK(hash_of_scene(texts[0], 0) != hash_of_scene("{}", 0));
    weft_buffer_free(&windows);
    free(texts[0]);
    free(texts[1]);
    json_decref(clean);
    json_decref(other);
}

GAME_TEST(scene, a_load_without_memory_changes_nothing) {
    const uint64_t hash = weft_world_hash(fx.world);
    size_t granted = 0;
    for (;; granted++) {
        test_allocator_refuse(&fx.memory, granted, SIZE_MAX);
        const weft_status status = weft_json_load_file(fx.world, FLEET);
        test_allocator_refuse(&fx.memory, 0, 0);
        if (!status) break;
        CHECK_EQ(status, WEFT_ERR_NO_MEMORY);
        CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "memory");
        CHECK(weft_world_hash(fx.world) == hash);
        CHECK_EQ(game_secrets, 0);
    }
    CHECK(granted > 5 && named("flagship/right/lamp"));
}

static long allocations_left;

static void *scarce_malloc(size_t size) {
    return allocations_left-- > 0 ? malloc(size) : NULL;
}

GAME_TEST(scene, a_load_in_which_jansson_has_no_memory_changes_nothing) {
    const uint64_t hash = weft_world_hash(fx.world);
    json_set_alloc_funcs(scarce_malloc, free);
    for (long granted = 0; allocations_left = granted, weft_json_load_file(fx.world, FLEET);
         granted += 7) {
        fixture_check_reported(__FILE__, __LINE__, fx.log.statuses[0], "fleet.json");
        CHECK(weft_world_hash(fx.world) == hash);
    }
    CHECK(named("flagship/right/lamp"));
}

static void check_arrival(weft_ctx *ctx, weft_entity entity) {
    const Aim *const aim = weft_ctx_get(ctx, entity, gx.aim, sizeof *aim);
    trace("%s>%s", weft_ctx_name_of(ctx, entity), weft_ctx_name_of(ctx, aim->at));
}

static void follow_aim(weft_ctx *ctx, const weft_view *view) {
    const Aim *const aim = WEFT_READ(view, Aim, 0);
    WEFT_EACH_ROW(view, row) weft_cmd_set(ctx, aim[row].at, INT(fx.a, (int64_t)row));
}

SCENARIO(scene, hooks_see_all_of_it_and_it_ticks_alike_on_any_workers) {
    gx = game_register(fx.world);
    ADD(.name = "aim", .query = {weft_reads(gx.aim)}, .each = follow_aim, .parallel = true,
        .on_enter = check_arrival);
    CHECK_OK(LOAD("{'entities': [{'name': 'a', 'components': {'Aim': {'at': 'b'}}}, "
                  "{'name': 'b', 'components': {'Aim': {'at': 'a'}}}]}"));
    CHECK_TRACE("a>b b>a");
    TICK(2);
    CHECK_EQ(count_of(weft_reads(fx.a)), 2);
}

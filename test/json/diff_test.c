// Listing the differences between two snapshots.
#include <stdio.h>

#include "test/json/support.h"

static char listing[4096];

static bool list_difference(const weft_json_difference *difference, void *stops) {
    sprintf(listing + strlen(listing), "%u %s: %s > %s\n", (unsigned)difference->entity,
            difference->path, difference->a ? difference->a : "-",
            difference->b ? difference->b : "-");
    return !stops;
}

static weft_snapshot *before;

static void begin(void) {
    CHECK_OK(LOAD("{'entities': [{'name': 'a', 'tags': ['hot'], 'components': {'Position': {}, "
                  "'Cargo': [{}, {}, {}], 'Sign': {}}, 'pairs': {'Likes': ['b', 'c']}}, "
                  "{'name': 'b', 'components': {'Hostile': {}}}, "
                  "{'name': 'c', 'components': {'Hostile': {}}}]}"));
    before = weft_snapshot_take(fx.world);
}

/// Then it puts the world back.
static void check_listing(const char *wanted) {
    weft_snapshot *const after = weft_snapshot_take(fx.world);
    *listing = 0;
    CHECK_OK(weft_json_diff(before, after, list_difference, NULL));
    cr_assert_str_eq(listing, with_quotes(wanted));
    *listing = 0;
    CHECK_OK(weft_json_diff(before, after, list_difference, listing));
    CHECK_EQ(strlen(listing), *wanted ? strcspn(wanted, "\n") + 1 : 0);
    weft_snapshot_release(after);
    CHECK_OK(weft_world_restore(fx.world, before));
}

GAME_TEST(diff, names_each_field_that_differs) {
    begin();
    check_listing("");
    WEFT_EDIT(fx.world, named("a"), Position, gx.position)->y = -0.0F;
    WEFT_EDIT(fx.world, named("a"), Sign, gx.sign)->corners[1].x = 2;
    Cargo *const cargo = WEFT_EDIT(fx.world, named("a"), Cargo, gx.cargo);
    WEFT_EDIT_ELEMENTS(fx.world, cargo)[1].kind = 7;
    cargo->count--;
    check_listing("0 Cargo[1].kind: 'ore' > 'gold'\n"
                  "0 Cargo[2]: {'kind': 'ore', 'count': 1, 'maker': null} > -\n"
                  "0 Position.y: 0 > -0.0\n0 Sign.corners[1].x: 0 > 2\n");
    weft_snapshot_release(before);
}

GAME_TEST(diff, finds_what_entities_gain_and_lose) {
    begin();
    const weft_entity a = named("a"), b = named("b"), c = named("c");
    CHECK_OK(weft_set_active(fx.world, a, false));
    CHECK_OK(weft_disable(fx.world, a, gx.position));
    CHECK_OK(weft_tag_remove(fx.world, a, fx.hot));
    CHECK_OK(weft_tag_add(fx.world, a, fx.cold));
    CHECK_OK(weft_relate(fx.world, gx.likes, a, b, &(Item){.count = 4}, sizeof(Item)));
    CHECK_OK(weft_add(fx.world, b, gx.aim));
    CHECK_OK(weft_set_name(fx.world, b, "bee"));
    CHECK_OK(weft_set_parent(fx.world, b, a));
    CHECK_OK(weft_despawn(fx.world, c));
    CHECK(weft_spawn(fx.world, NULL, 0));
    check_listing("0 active: true > false\n0 enabled Position: true > false\n"
                  "0 tag cold: false > true\n0 tag hot: true > false\n"
                  "0 pair Likes(0x100000001).count: 1 > 4\n"
                  "0 pair Likes(0x100000002): {'kind': 'ore', 'count': 1, 'maker': null} > -\n"
                  "1 Aim: - > {'at': null}\n1 parent: - > '0x100000000'\n1 name: 'b' > 'bee'\n"
                  "2 : {'id': '0x100000002', 'name': 'c', 'components': {'Hostile': {}}} > -\n"
                  "2 : - > {'id': '0x300000002'}\n");
    weft_snapshot_release(before);
}

GAME_TEST(diff, finds_what_is_no_entitys) {
    const weft_resource map = weft_resource_register_plain(fx.world, "Map", 1000, 0);
    begin();
    WEFT_EDIT_RESOURCE(fx.world, Rules, gx.rules)->lives = 9;
    ((char *)weft_edit_resource(fx.world, map, 1000))[997] = 1;
    TICK(1);
    check_listing("0 resource Map[from byte 997]: '000000' > '010000'\n"
                  "0 resource Rules.lives: 0 > 9\n0 schedulers[0].next_tick: 0 > 1\n");
    CHECK_OK(weft_remove(fx.world, named("b"), gx.hostile));
    CHECK_OK(weft_add(fx.world, named("b"), gx.hostile));
    check_listing("1 the rows are in another order: - > -\n");
    weft_snapshot_release(before);
}

GAME_TEST(diff, matches_the_fields_of_two_builds_by_name) {
    typedef struct Wider {
        double z, x;
    } Wider;
    weft_world *const other = weft_world_create(NULL);
    const weft_component wider = weft_component_register(
        other, &(weft_component_desc){"Position", sizeof(Wider),
                                      .fields = {WEFT_FIELDS(Wider, WEFT_F64, z, x)}});
    WEFT_SPAWN(other, WEFT_VALUE(wider, (Wider){3, 1}));
    SPAWN(WEFT_VALUE(gx.position, (Position){1, 2}));
    weft_snapshot *const a = weft_snapshot_take(fx.world), *const b = weft_snapshot_take(other);
    CHECK_OK(weft_json_diff(a, b, list_difference, NULL));
    CHECK(strstr(listing, "0 Position.y: 2 > -\n0 Position.z: - > 3\n0 resource") == listing);
    weft_snapshot_release(a);
    weft_snapshot_release(b);
    weft_world_destroy(other);
}

GAME_TEST(diff, matches_resources_by_name_where_each_side_has_its_own) {
    static const char *const names[2][3] = {{"a", "bb", "d"}, {"c", "bb", "d"}};
    weft_snapshot *sides[2];
    for (int side = 0; side < 2; side++) {
        weft_world *const world = weft_world_create(NULL);
        for (int i = 0; i < 3; i++) {
            const weft_resource one = weft_resource_register_plain(world, names[side][i], 1, 0);
            *WEFT_EDIT_RESOURCE(world, char, one) = (char)(i == 2 && side);
        }
        sides[side] = weft_snapshot_take(world);
        weft_world_destroy(world);
    }
    CHECK_OK(weft_json_diff(sides[0], sides[1], list_difference, NULL));
    cr_assert_str_eq(listing, with_quotes("0 resource a: '00' > -\n0 resource d: '00' > '01'\n"
                                          "0 resource c: - > '00'\n"));
    for (int side = 0; side < 2; side++) weft_snapshot_release(sides[side]);
}

GAME_TEST(diff, names_a_component_that_has_been_enabled) {
    begin();
    weft_snapshot_release(before);
    CHECK_OK(weft_disable(fx.world, named("a"), gx.position));
    before = weft_snapshot_take(fx.world);
    CHECK_OK(weft_enable(fx.world, named("a"), gx.position));
    check_listing("0 enabled Position: false > true\n");
    weft_snapshot_release(before);
}

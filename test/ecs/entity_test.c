// Entities and their components, changed at once from outside a tick.
#include "test/support/fixture.h"

#include <stdio.h>
#include <string.h>

WORLD_TEST(entity, values_survive_moves_between_archetypes) {
    populate(MANY, ALPHA_ONLY);
    for (int i = 0; i < FIXTURE_SLOTS; i += 2) CHECK_OK(weft_set(fx.world, fx.e[i], INT(fx.b, -i)));
    for (int i = 0; i < FIXTURE_SLOTS; i += 4) CHECK_OK(weft_remove(fx.world, fx.e[i], fx.a));
    for (int i = 0; i < FIXTURE_SLOTS; i++) {
        CHECK_EQ(value_of(fx.e[i], fx.a), i % 4 ? i : MISSING);
        CHECK_EQ(value_of(fx.e[i], fx.b), i % 2 ? MISSING : -i);
    }
    CHECK_EQ(sum_of(fx.a), MANY * (MANY - 1) / 2 - 24);
    CHECK_EQ(weft_world_count(fx.world), MANY);
}

WORLD_TEST(entity, an_entity_may_have_no_components) {
    const weft_entity bare = weft_spawn(fx.world, NULL, 0);
    CHECK_OK(weft_set(fx.world, bare, INT(fx.a, 1)));
    CHECK_OK(weft_remove(fx.world, bare, fx.a));
    CHECK(weft_alive(fx.world, bare));
    CHECK_EQ(weft_entity_component_at(fx.world, bare, 0).id, 0);
    CHECK_EQ(weft_query_count(weft_query_create(fx.world, NULL)), 1);
}

WORLD_TEST(entity, redundant_edits_do_nothing_and_say_nothing) {
    const weft_entity entity = SPAWN(INT(fx.a, 5), INT(fx.c, 6));
    CHECK_OK(weft_disable(fx.world, entity, fx.c));
    const uint64_t hash = weft_world_hash(fx.world);
    CHECK_OK(weft_add(fx.world, entity, fx.a));
    CHECK_OK(weft_add(fx.world, entity, fx.c));
    CHECK_OK(weft_remove(fx.world, entity, fx.b));
    CHECK_OK(weft_disable(fx.world, entity, fx.b));
    CHECK_OK(weft_enable(fx.world, entity, fx.a));
    CHECK_OK(weft_tag_remove(fx.world, entity, fx.hot));
    CHECK_OK(weft_set_active(fx.world, entity, true));
    CHECK(weft_world_hash(fx.world) == hash);
}

WORLD_TEST(entity, finding_nothing_is_quiet) {
    populate(2, ALPHA_ONLY);
    CHECK_OK(weft_despawn(fx.world, fx.e[0]));
    CHECK(!WEFT_GET(fx.world, fx.e[0], int64_t, fx.a));
    CHECK(!WEFT_GET(fx.world, 0, int64_t, fx.a));
    CHECK(!WEFT_GET_RAW(fx.world, fx.e[1], int64_t, fx.b));
    CHECK(!WEFT_EDIT(fx.world, fx.e[1], int64_t, fx.b));
    CHECK(!weft_alive(fx.world, UINT64_MAX) && !weft_active(fx.world, fx.e[0]));
    CHECK_EQ(weft_presence_of(fx.world, fx.e[0], fx.a), WEFT_ABSENT);
    CHECK_EQ(weft_component_find(fx.world, "None").id, 0);
    CHECK_EQ(weft_resource_find(fx.world, "None").id, 0);
    CHECK_EQ(weft_queue_find(fx.world, "None").id, 0);
    CHECK_EQ(weft_relation_find(fx.world, "None").id, 0);
    CHECK_EQ(fx.log.count, 0);
}

WORLD_TEST(entity, a_stale_id_cannot_reach_the_next_owner_of_its_slot) {
    const weft_entity dead = SPAWN(INT(fx.a, 1));
    CHECK_OK(weft_despawn(fx.world, dead));
    const weft_entity heir = SPAWN(INT(fx.a, 2));
    CHECK(heir != dead);
    CHECK_REFUSED(weft_despawn(fx.world, dead), WEFT_ERR_STALE, "entity");
    CHECK_REFUSED(weft_set(fx.world, dead, INT(fx.a, 3)), WEFT_ERR_STALE, "entity");
    CHECK_REFUSED(weft_add(fx.world, dead, fx.b), WEFT_ERR_STALE, "entity");
    CHECK_REFUSED(weft_remove(fx.world, dead, fx.a), WEFT_ERR_STALE, "entity");
    CHECK_REFUSED(weft_disable(fx.world, dead, fx.a), WEFT_ERR_STALE, "entity");
    CHECK_REFUSED(weft_set_active(fx.world, dead, false), WEFT_ERR_STALE, "entity");
    CHECK_REFUSED(weft_tag_add(fx.world, dead, fx.hot), WEFT_ERR_STALE, "entity");
    CHECK_EQ(value_of(dead, fx.a), MISSING);
    CHECK_EQ(value_of(heir, fx.a), 2);
}

Test(entity, ids_are_not_reused_when_generations_run_out) {
    fixture_open(&(fixture_desc){.world.first_generation = UINT32_MAX - 3});
    for (int i = 0; i < FIXTURE_SLOTS; i++) {
        fx.e[i] = SPAWN(INT(fx.a, i));
        CHECK_EQ(slot_of(fx.e[i]), i);
        CHECK(fx.e[i]);
        for (int old = 0; old < i; old++) CHECK(!weft_alive(fx.world, fx.e[old]));
        CHECK_OK(weft_despawn(fx.world, fx.e[i]));
    }
    fixture_close();
}

WORLD_TEST(entity, handles_of_another_world_are_refused) {
    weft_world *other = weft_world_create(NULL);
    const weft_component stranger = weft_component_register_plain(other, "Alpha", 8, 8);
    const weft_tag tag = weft_tag_named(other, "hot");
    const weft_resource resource = weft_resource_register_plain(other, "Score", 8, 8);
    const weft_queue queue = weft_queue_register_plain(other, "Hit", 8, 8);
    const weft_entity entity = SPAWN(INT(fx.a, 1));
    CHECK_FAILS(!SPAWN(INT(stranger, 2)), WEFT_ERR_FOREIGN, "component|another world");
    CHECK_REFUSED(weft_set(fx.world, entity, INT(stranger, 2)), WEFT_ERR_FOREIGN, "component");
    CHECK_REFUSED(weft_remove(fx.world, entity, stranger), WEFT_ERR_FOREIGN, "component");
    CHECK_FAILS(value_of(entity, stranger) == MISSING, WEFT_ERR_FOREIGN, "component");
    CHECK_REFUSED(weft_tag_add(fx.world, entity, tag), WEFT_ERR_FOREIGN, "tag");
    CHECK_FAILS(!weft_edit_resource(fx.world, resource, 8), WEFT_ERR_FOREIGN, "resource");
    CHECK_REFUSED(weft_emit(fx.world, queue, &entity, 8), WEFT_ERR_FOREIGN, "queue");
    CHECK_FAILS(!QUERY(.terms = {weft_reads(stranger)}), WEFT_ERR_FOREIGN, "component");
    weft_world_destroy(other);
}

WORLD_TEST(entity, wrong_sizes_are_refused_by_name) {
    const weft_entity entity = SPAWN(INT(fx.a, 1));
    const int32_t small = 2;
    CHECK_FAILS(!SPAWN(INT(fx.a, 1), WEFT_VALUE(fx.b, small)), WEFT_ERR_SIZE, "Beta|4|8");
    CHECK_REFUSED(weft_set(fx.world, entity, WEFT_VALUE(fx.a, small)), WEFT_ERR_SIZE, "Alpha");
    CHECK_REFUSED(weft_set(fx.world, entity, WEFT_VALUE(fx.red, small)), WEFT_ERR_SIZE, "Red");
    CHECK_FAILS(!WEFT_GET(fx.world, entity, int32_t, fx.a), WEFT_ERR_SIZE, "Alpha");
    CHECK_FAILS(!WEFT_EDIT(fx.world, entity, int32_t, fx.a), WEFT_ERR_SIZE, "Alpha");
    CHECK_FAILS(!WEFT_EDIT_RESOURCE(fx.world, int32_t, fx.score), WEFT_ERR_SIZE, "Score");
    CHECK_REFUSED(weft_emit(fx.world, fx.hits, &small, sizeof small), WEFT_ERR_SIZE, "Hit");
}

WORLD_TEST(entity, malformed_spawns_are_refused) {
    CHECK_FAILS(!SPAWN(INT(fx.a, 1), INT(fx.a, 2)), WEFT_ERR_DUPLICATE, "Alpha");
    CHECK_FAILS(!SPAWN(weft_zeroed((weft_component){0})), WEFT_ERR_INVALID, "null");
    CHECK_FAILS(!weft_spawn(fx.world, NULL, 2), WEFT_ERR_INVALID, "");
    CHECK_EQ(weft_world_count(fx.world), 0);
}

WORLD_TEST(entity, a_component_is_absent_enabled_or_disabled) {
    const weft_entity entity = SPAWN(INT(fx.a, 7));
    const int64_t *place = WEFT_GET(fx.world, entity, int64_t, fx.a);
    CHECK_EQ(weft_presence_of(fx.world, entity, fx.a), WEFT_ENABLED);
    CHECK_EQ(weft_presence_of(fx.world, entity, fx.b), WEFT_ABSENT);
    CHECK_OK(weft_disable(fx.world, entity, fx.a));
    CHECK_EQ(weft_presence_of(fx.world, entity, fx.a), WEFT_DISABLED);
    CHECK_EQ(value_of(entity, fx.a), MISSING);
    CHECK(WEFT_GET_RAW(fx.world, entity, int64_t, fx.a) == place);
    CHECK_OK(weft_enable(fx.world, entity, fx.a));
    CHECK_EQ(value_of(entity, fx.a), 7);
    CHECK_OK(weft_disable(fx.world, entity, fx.a));
    CHECK_OK(weft_set(fx.world, entity, INT(fx.a, 8)));
    CHECK_EQ(value_of(entity, fx.a), 8);
}

WORLD_TEST(entity, a_dead_entitys_bytes_and_bits_are_never_exposed) {
    const weft_entity dead = SPAWN(INT(fx.a, 1), INT(fx.b, 666));
    CHECK_OK(weft_disable(fx.world, dead, fx.b));
    CHECK_OK(weft_tag_add(fx.world, dead, fx.hot));
    CHECK_OK(weft_set_active(fx.world, dead, false));
    CHECK_OK(weft_despawn(fx.world, dead));
    const weft_entity heir = SPAWN(INT(fx.a, 2));
    CHECK_REFUSED(weft_enable(fx.world, heir, fx.b), WEFT_ERR_ABSENT, "Beta");
    CHECK(!WEFT_GET_RAW(fx.world, heir, int64_t, fx.b));
    CHECK_OK(weft_add(fx.world, heir, fx.b));
    CHECK_EQ(value_of(heir, fx.b), 0);
    CHECK(weft_active(fx.world, heir) && !weft_has_tag(fx.world, heir, fx.hot));
}

WORLD_TEST(entity, an_inactive_entity_can_be_read_and_edited) {
    const weft_entity entity = SPAWN(INT(fx.a, 1));
    CHECK_OK(weft_set_active(fx.world, entity, false));
    *WEFT_EDIT(fx.world, entity, int64_t, fx.a) = 2;
    CHECK_OK(weft_set(fx.world, entity, INT(fx.b, 3)));
    CHECK(!weft_active(fx.world, entity));
    CHECK_EQ(value_of(entity, fx.a), 2);
    CHECK_EQ(count_of(weft_reads(fx.b)), 0);
    CHECK_EQ(weft_world_count(fx.world), 1);
}

WORLD_TEST(entity, thousands_of_tags_move_nothing) {
    populate(2, ALPHA_ONLY);
    const int64_t *place = WEFT_GET(fx.world, fx.e[0], int64_t, fx.a);
    const size_t archetypes = weft_world_get_stats(fx.world)->archetypes;
    for (int i = 0; i < 3000; i++) {
        char name[16];
        snprintf(name, sizeof name, "tag %d", i);
        const weft_tag tag = weft_tag_named(fx.world, name);
        CHECK_EQ(weft_tag_named(fx.world, name).id, tag.id);
        CHECK(strcmp(weft_tag_name(fx.world, tag), name) == 0);
        CHECK_OK(weft_tag_add(fx.world, fx.e[i % 2], tag));
    }
    CHECK(WEFT_GET(fx.world, fx.e[0], int64_t, fx.a) == place);
    CHECK_EQ(weft_world_get_stats(fx.world)->archetypes, archetypes);
    CHECK(weft_has_tag(fx.world, fx.e[1], weft_tag_named(fx.world, "tag 2999")));
    CHECK(!weft_has_tag(fx.world, fx.e[0], weft_tag_named(fx.world, "tag 2999")));

    const size_t before = fx.memory.live_bytes;
    populate(MANY, fx.b);
    CHECK(fx.memory.live_bytes - before < MANY * 3000 / 8);
}

WORLD_TEST(entity, components_and_tags_list_in_name_order) {
    const weft_entity entity = SPAWN(weft_zeroed(fx.red), INT(fx.c, 1), weft_zeroed(fx.blue));
    CHECK_OK(weft_tag_add(fx.world, entity, fx.hot));
    CHECK_OK(weft_tag_add(fx.world, entity, fx.cold));
    const uint64_t components[] = {fx.blue.id, fx.c.id, fx.red.id, 0};
    const uint64_t tags[] = {fx.cold.id, fx.hot.id, 0, 0};
    for (size_t i = 0; i < 4; i++) {
        CHECK_EQ(weft_entity_component_at(fx.world, entity, i).id, components[i]);
        CHECK_EQ(weft_entity_tag_at(fx.world, entity, i).id, tags[i]);
    }
}

Test(entity, bulk_calls_leave_what_single_calls_would) {
    int64_t numbers[MANY];
    weft_entity singles[MANY], bulk[MANY];
    for (int i = 0; i < MANY; i++) numbers[i] = i * 3;
    fixture_open(NULL);
    for (int i = 0; i < MANY; i++) singles[i] = SPAWN(INT(fx.a, numbers[i]), weft_zeroed(fx.b));
    for (int i = 10; i < 110; i++) CHECK_OK(weft_despawn(fx.world, singles[i]));
    const uint64_t one_by_one = weft_world_hash(fx.world);
    fixture_close();

    fixture_open(NULL);
    const weft_value columns[] = {weft_value_of(fx.a, numbers, sizeof *numbers), weft_zeroed(fx.b)};
    CHECK_OK(weft_spawn_many(fx.world, MANY, columns, 2, bulk));
    CHECK(memcmp(singles, bulk, sizeof bulk) == 0);
    CHECK_OK(weft_despawn_many(fx.world, bulk + 10, 100));
    CHECK_REFUSED(weft_despawn_many(fx.world, bulk, 11), WEFT_ERR_STALE, "entity");
    CHECK(weft_world_hash(fx.world) == one_by_one);
    fixture_close();
}

// The source pointer lies in storage that the call itself moves or grows.
WORLD_TEST(entity, a_value_may_be_copied_from_the_world_itself) {
    populate(2, ALPHA_ONLY);
    CHECK_OK(weft_set(fx.world, fx.e[0], INT(fx.a, 42)));
    for (int i = 0; i < MANY; i++) {
        const int64_t *source = WEFT_GET(fx.world, fx.e[0], int64_t, fx.a);
        CHECK_EQ(value_of(SPAWN(WEFT_VALUE(fx.a, *source)), fx.a), 42);
    }
    const int64_t *own = WEFT_GET(fx.world, fx.e[1], int64_t, fx.a);
    CHECK_OK(weft_set(fx.world, fx.e[1], WEFT_VALUE(fx.b, *own)));
    CHECK_EQ(value_of(fx.e[1], fx.b), 1);
}

// Listing what a world holds. A snapshot lists the same.
#include <stdio.h>

#include "test/support/fixture.h"

static void trace_entry(const weft_entry *entry, void *user) {
    (void)user;
    int64_t value;
    memcpy(&value, entry->value, sizeof value);
    trace("%d>%d=%d", entry->entity ? slot_of(entry->entity) : -1,
          entry->target ? slot_of(entry->target) : -1, (int)value);
}

static void trace_timer(const weft_entry *entry, void *user) {
    (void)user;
    trace("%d:%d", (int)entry->ticks, (int)entry->id);
}

static void add_archetype(const weft_archetype_report *archetype, void *total) {
    weft_archetype_report *const sum = total;
    sum->first++;
    sum->entities += archetype->entities;
    sum->bytes += archetype->bytes;
}

static void relate(int source, int target, int64_t value) {
    CHECK_OK(weft_relate(fx.world, fx.relation, fx.e[source], fx.e[target], &value, sizeof value));
}

static void fill_world(void) {
    fx.relation =
        weft_relation_register(fx.world, &(weft_relation_desc){.name = "Owes", .size = 8});
    weft_mailbox_register_plain(fx.world, "Letter", 4, 4);
    weft_space_register(fx.world,
                        &(weft_space_desc){"map", fx.d, 2, WEFT_F32, .high = {9, 9}, .reach = 3});
    ADD(.name = "mourn", .run = run_nothing,
        .access = {weft_consumes_removed(fx.a), weft_receives(fx.hits)});
    populate(MANY, ALPHA_ONLY);
    CHECK_OK(weft_set(fx.world, fx.e[1], INT(fx.b, 7)));
    CHECK_OK(weft_disable(fx.world, fx.e[1], fx.b));
    CHECK_OK(weft_tag_add(fx.world, fx.e[1], fx.hot));
    CHECK_OK(weft_tag_add(fx.world, fx.e[1], fx.cold));
    CHECK_OK(weft_tag_add(fx.world, fx.e[4], fx.hot));
    relate(1, 3, 10);
    relate(3, 4, 11);
    relate(1, 1, 12);
    relate(4, 1, 13);
    CHECK_OK(weft_despawn(fx.world, fx.e[2]));
    CHECK_OK(weft_emit(fx.world, fx.hits, &(int64_t){5}, sizeof(int64_t)));
    CHECK_OK(weft_emit_after(fx.world, fx.hits, 9, 1, NULL, 0));
    CHECK_OK(weft_emit_after(fx.world, fx.hits, 3, 2, NULL, 0));
    *score() = 6;
}

static void check_items(weft_contents contents) {
    for (weft_kind kind = 0; weft_kind_name(kind); kind++) {
        weft_item item;
        for (size_t i = 0; (item = weft_item_at(contents, kind, i)).id; i++) {
            CHECK(item.kind == kind && weft_item_find(contents, kind, item.name).id == item.id);
            if (weft_item_count(contents, item) || kind >= WEFT_KIND_SPACE)
                trace("%s:%s:%zu", weft_kind_name(kind), item.name,
                      weft_item_count(contents, item));
        }
    }
    CHECK_TRACE("component:Alpha:299 component:Beta:1 tag:hot:2 tag:cold:1 resource:Score:1 "
                "queue:Hit:1 relation:Owes:4 space:map:0 mailbox:Letter:0");
    CHECK(weft_item_find(contents, WEFT_KIND_COMPONENT, "Beta").id == fx.b.id);
    CHECK(!weft_item_find(contents, WEFT_KIND_TAG, "Beta").id);
    CHECK_EQ(weft_item_find(contents, WEFT_KIND_MAILBOX, "Letter").type->size, 4);
}

static void check_entities(weft_contents contents) {
    CHECK(weft_contents_next_entity(contents, 0) == fx.e[0] &&
          weft_contents_next_entity(contents, fx.e[1]) == fx.e[3]);
    const weft_entity_value second = weft_entity_value_at(contents, fx.e[1], 1);
    CHECK(second.component.id == fx.b.id && !second.enabled && *(const int64_t *)second.value == 7);
    CHECK(weft_entity_value_at(contents, fx.e[1], 0).enabled);
    CHECK(!weft_entity_value_at(contents, fx.e[1], 2).component.id);
    CHECK(!weft_entity_value_at(contents, fx.e[2], 0).component.id);
    CHECK(weft_entity_next_tag(contents, fx.e[1], 0).id == fx.cold.id);
    CHECK(weft_entity_next_tag(contents, fx.e[1], fx.cold.id).id == fx.hot.id);
    CHECK(!weft_entity_next_tag(contents, fx.e[1], fx.hot.id).id);
    weft_archetype_report sum = {0};
    CHECK_OK(weft_contents_each_archetype(contents, add_archetype, &sum));
    CHECK(sum.first == 2 && sum.entities == MANY - 1 && sum.bytes == (MANY - 1) * 16 + 8);
}

static void check_entries(weft_contents contents) {
    const weft_item owes = weft_item_find(contents, WEFT_KIND_RELATION, "Owes");
    const weft_item hits = weft_item_find(contents, WEFT_KIND_QUEUE, "Hit");
    CHECK_OK(weft_item_each_entry(contents, owes, 0, trace_entry, NULL));
    CHECK_TRACE("1>3=10 3>4=11 1>1=12 4>1=13");
    CHECK_OK(weft_item_each_entry(contents, owes, fx.e[1], trace_entry, NULL));
    CHECK_TRACE("1>3=10 1>1=12 4>1=13");
    CHECK_OK(weft_item_each_entry(contents, weft_item_at(contents, WEFT_KIND_COMPONENT, 0), 0,
                                  trace_entry, NULL));
    CHECK_OK(weft_item_each_entry(contents, weft_item_at(contents, WEFT_KIND_RESOURCE, 0), 0,
                                  trace_entry, NULL));
    CHECK_OK(weft_item_each_entry(contents, hits, 0, trace_entry, NULL));
    CHECK_OK(weft_item_each_timer(contents, hits, trace_timer, NULL));
    CHECK_TRACE("2>-1=2 -1>-1=6 -1>-1=5 3:2 9:1");
}

SCENARIO(describe, a_world_and_its_snapshot_list_the_same) {
    fill_world();
    const uint64_t hash = weft_world_hash(fx.world);
    weft_snapshot *const snapshot = weft_snapshot_take(fx.world);
    const weft_contents both[] = {weft_world_contents(fx.world), weft_snapshot_contents(snapshot)};
    for (int i = 0; i < 2; i++) {
        check_items(both[i]);
        check_entities(both[i]);
        check_entries(both[i]);
        if (i) continue;
        CHECK(weft_world_hash(fx.world) == hash);
        TICK(4);
        CHECK_OK(weft_despawn(fx.world, fx.e[1]));
    }
    const weft_item later = {.kind = WEFT_KIND_TAG, .id = weft_tag_named(fx.world, "later").id};
    CHECK_EQ(weft_item_count(both[1], later), 0);
    weft_snapshot_release(snapshot);
}

WORLD_TEST(describe, a_removed_resident_component_is_absent) {
    const weft_contents contents = weft_world_contents(fx.world);
    const weft_component burning = weft_component_register(
        fx.world, &(weft_component_desc){.name = "Ablaze", .resident = true});
    populate(3, burning);
    CHECK_OK(weft_remove(fx.world, fx.e[1], burning));
    CHECK_EQ(weft_item_count(contents, weft_item_find(contents, WEFT_KIND_COMPONENT, "Ablaze")), 2);
    CHECK(weft_entity_value_at(contents, fx.e[0], 0).component.id == burning.id);
    CHECK(weft_entity_value_at(contents, fx.e[1], 0).component.id == fx.a.id);
    CHECK(!weft_entity_value_at(contents, fx.e[1], 1).component.id);
}

WORLD_TEST(describe, descriptors_come_back_as_registered) {
    fill_world();
    const weft_relation_desc *relation =
        weft_relation_describe(fx.world, weft_parent_relation(fx.world));
    CHECK(relation->exclusive && relation->acyclic && relation->despawn_sources_first);
    relation = weft_relation_describe(fx.world, fx.relation);
    CHECK(!strcmp(relation->name, "Owes") && relation->size == 8 && !relation->exclusive);
    CHECK_EQ(relation->alignment, 8);
    CHECK_FAILS(!weft_relation_describe(fx.world, (weft_relation){0}), WEFT_ERR_INVALID,
                "weft_relation_describe");
    const weft_space_desc *const map =
        weft_space_describe(fx.world, weft_space_find(fx.world, "map"));
    CHECK(map->position.id == fx.d.id && map->high[1] == 9 && map->cell == 3);
    CHECK_EQ(weft_queue_capacity(fx.world, fx.hits), 1 << 20);
    ADD(.name = "grow", .stage = 3, .after = {"mourn"}, .query = {weft_writes(fx.a)},
        .changed = {fx.a}, .each = increment, .parallel = true, .every = 4, .offset = 1,
        .disabled = true, .locals_size = 8, .on_enter = NULL);
    weft_system_desc system;
    CHECK_OK(weft_sched_get_system_desc(fx.sched, 1, &system));
    CHECK_EQ(weft_sched_get_system_desc(fx.sched, 2, &system), WEFT_ERR_UNKNOWN);
    CHECK(!strcmp(system.name, "grow") && !strcmp(system.after[0], "mourn") && !system.after[1]);
    CHECK(system.stage == 3 && system.each == increment && system.parallel && system.disabled);
    CHECK(system.changed[0].id == fx.a.id && system.every == 4 && system.offset == 1);
    system.name = "again";
    CHECK(weft_sched_add(fx.sched, &system).id);
}

static void trace_system(const weft_saved_system *system, void *user) {
    if (!strcmp(system->sched, user))
        trace("%s@%d", system->name ? system->name : "*", (int)system->next_tick);
}

WORLD_TEST(describe, a_snapshot_tells_schedulers_from_their_systems) {
    weft_sched *const other = weft_sched_create(fx.world, &(weft_sched_desc){.name = "net"});
    weft_sched_add(other, &(weft_system_desc){.name = "net", .run = run_nothing});
    ADD(.name = "net", .run = run_nothing);
    TICK(2);
    weft_snapshot *const snapshot = weft_snapshot_take(fx.world);
    CHECK_OK(weft_snapshot_each_system(snapshot, trace_system, ""));
    CHECK_OK(weft_snapshot_each_system(snapshot, trace_system, "net"));
    CHECK_TRACE("*@2 net@2 *@0 net@0");
    weft_snapshot_release(snapshot);
    weft_sched_destroy(other);
}

WORLD_TEST(describe, bad_arguments_are_refused) {
    const weft_contents contents = weft_world_contents(fx.world);
    const weft_item hits = weft_item_at(contents, WEFT_KIND_QUEUE, 0);
    CHECK_FAILS(!weft_item_at(contents, (weft_kind)99, 0).id, WEFT_ERR_INVALID, "99");
    CHECK_REFUSED(weft_item_each_entry(contents, hits, 0, NULL, NULL), WEFT_ERR_INVALID, "visitor");
    CHECK_REFUSED(weft_item_each_entry(contents, (weft_item){0}, 0, trace_entry, NULL),
                  WEFT_ERR_INVALID, "null component");
    CHECK_REFUSED(
        weft_item_each_timer(contents, weft_item_at(contents, WEFT_KIND_TAG, 0), trace_timer, NULL),
        WEFT_ERR_INVALID, "queue");
}

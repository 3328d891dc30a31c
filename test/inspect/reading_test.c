// The routes that read a world, on saves.
#include <inttypes.h>
#include <string.h>

#include "test/inspect/client.h"

enum { SHIPS = 1000 };

static fleet made;

/// Through bytes, so that its values are packed as a file has them.
static weft_snapshot *saved(void) {
    weft_buffer bytes = {0};
    cr_assert_eq(weft_world_save(made.world, weft_buffer_sink(&bytes)), WEFT_OK);
    weft_file *const file =
        weft_file_open(&(weft_file_desc){.bytes = bytes.bytes, .size = bytes.size});
    cr_assert(file);
    weft_snapshot *const snapshot = weft_snapshot_retain(weft_file_get_report(file)->snapshot);
    weft_file_close(file);
    weft_buffer_free(&bytes);
    return snapshot;
}

static void set_up(void) {
    made = fleet_create(SHIPS, NULL, NULL);
    weft_inspected_save saves[] = {{"a", .snapshot = saved()}, {.name = "b"}};
    weft_sched_tick(made.sched, 1);
    weft_despawn(made.world, made.marked);
    saves[1].snapshot = saved();
    inspect((weft_inspector_desc){.saves = saves, .save_count = 2});
    for (size_t i = 0; i < 2; i++) weft_snapshot_release(saves[i].snapshot);
    fleet_destroy(&made);
}

static void tear_down(void) {
    weft_inspector_destroy(inspector);
}

TestSuite(reading, .init = set_up, .fini = tear_down);

Test(reading, an_entity_has_its_fields_buffers_pairs_and_every_digit) {
    reply got = get("/api/entity?id=0x%" PRIx64, made.beacon);
    cr_assert_str_eq(TEXT_AT(got, "name"), "beacon");
    cr_assert_str_eq(TEXT_AT(got, "components/1/value/serial"), "18446744073709551614");
    cr_assert_str_eq(TEXT_AT(got, "components/1/value/label"), MARKUP);
    cr_assert_str_eq(TEXT_AT(got, "components/1/value/mode"), "idle");
    cr_assert_str_eq(TEXT_AT(got, "relations/0/pairs/0/name"), "Flagship");
    cr_assert(json_is_false(at(got, "relations/0/pairs/0/outgoing")));
    got = get("/api/entity?id=%" PRIu64, made.flagship);
    cr_assert_eq(NUMBER_AT(got, "components/0/length"), 3);
    cr_assert_eq(NUMBER_AT(got, "components/0/value/2/count"), 25);
    got = get("/api/entity?id=%" PRIu64, made.marked);
    cr_assert_str_eq(TEXT_AT(got, "ancestors/0/name"), "Flagship");
    cr_assert_str_eq(TEXT_AT(got, "tags/1"), "not UTF-8 \xEF\xBF\xBD");
    cr_assert_eq(get("/api/entity?room=b&id=%" PRIu64, made.marked).status, 404);
}

Test(reading, a_search_goes_by_name_id_components_tags_and_parent_in_pages) {
    cr_assert_eq(NUMBER_AT(get("/api/entities"), "total"), SHIPS + 3);
    cr_assert_str_eq(TEXT_AT(get("/api/entities?text=FLAG"), "entities/0/name"), "Flagship");
    cr_assert_str_eq(TEXT_AT(get("/api/entities?text=0x%" PRIx64, made.beacon), "entities/0/name"),
                     "beacon");
    cr_assert_eq(NUMBER_AT(get("/api/entities?with=Position&without=Stats"), "total"), 1);
    cr_assert_eq(NUMBER_AT(get("/api/entities?parent=none"), "total"), 2);
    cr_assert_str_eq(
        TEXT_AT(get("/api/entities?parent=%" PRIu64, made.flagship), "entities/0/name"), MARKUP);
    const reply last = get("/api/entities?with=hostile&with=Stats&offset=240&limit=20");
    cr_assert_eq(NUMBER_AT(last, "total"), SHIPS / 4);
    cr_assert_eq(json_array_size(at(last, "entities")), 10);
}

Test(reading, points_keep_to_their_box_and_say_when_they_are_a_sample) {
    reply got =
        get("/api/points?component=Position&box=-1,-1,1,1&colour_component=Stats&colour_field=hp");
    struct {
        weft_entity id;
        float x, y, colour;
    } point;
    cr_assert_eq(NUMBER_AT(got, "total"), SHIPS + 2);
    cr_assert_eq(NUMBER_AT(got, "count"), 1);
    memcpy(&point, got.body + got.size - 20, 20);
    cr_assert(point.id == made.beacon && point.colour == 100);
    cr_assert_eq(point.y + json_real_value(at(got, "origin/1")), 0);
    got = get("/api/points?component=Position&limit=100");
    cr_assert_eq(NUMBER_AT(got, "inside"), SHIPS + 2);
    cr_assert(NUMBER_AT(got, "count") > 80 && NUMBER_AT(got, "count") <= 100);
    cr_assert_eq(json_array_size(at(got, "legend")), 2);
}

Test(reading, two_saves_give_their_differences_in_pages) {
    reply got = get("/api/changes?room=b&from_room=a&summary=1&path=Stats.age&offset=1000");
    cr_assert_eq(NUMBER_AT(got, "summary/Stats.age"), SHIPS + 1);
    cr_assert_eq(NUMBER_AT(got, "summary/despawned"), 1);
    cr_assert(json_array_size(at(got, "changes")) == 1 && json_is_false(at(got, "more")));
    got = get("/api/changes?room=b&from_room=a&id=%" PRIu64, made.beacon);
    cr_assert_eq(json_array_size(at(got, "changes")), 1);
    cr_assert_str_eq(TEXT_AT(got, "changes/0/after"), "1");
    cr_assert(json_is_true(at(get("/api/changes?room=b&from_room=a"), "more")));
    got = get("/api/changes?room=b&from_room=a&path=Stats.age&offset=1000&limit=1");
    cr_assert(json_array_size(at(got, "changes")) == 1 && json_is_false(at(got, "more")));
    cr_assert_eq(
        json_array_size(at(get("/api/changes?room=b&from_room=a&path=Stats.a"), "changes")), 0);
}

Test(reading, storage_counts_every_entity_and_pair) {
    const reply got = get("/api/storage");
    json_int_t entities = 0;
    for (size_t i = 0; i < json_array_size(at(got, "archetypes")); i++)
        entities += json_integer_value(
            json_object_get(json_array_get(at(got, "archetypes"), i), "entities"));
    cr_assert_eq(entities, SHIPS + 3);
    cr_assert_eq(NUMBER_AT(got, "resources/0/bytes"), 8);
    cr_assert_eq(NUMBER_AT(got, "relations/0/count"), 1);
}

Test(reading, a_bad_argument_gets_a_message_that_names_it) {
    static const struct {
        const char *path, *message;
    } cases[] = {
        {"entities?limit=1001", "limit"},
        {"entities?offset=-1", "offset"},
        {"entities?with=Nope", "Nope"},
        {"entity", "id"},
        {"entity?id=99999999999999999999", "id"},
        {"entity?id=0xffffffffffffffff", "not alive"},
        {"points", "component"},
        {"points?component=Stats", "\"x\""},
        {"points?component=Cargo&x=kind&y=count", "kind"},
        {"points?component=Position&x=x[1]", "x[1]"},
        {"points?component=Position&x=x[-1]", "x[-1]"},
        {"points?component=Position&box=1,2,nan,4", "box"},
        {"points?component=Position&colour_field=hp", "component"},
        {"points?space=%ff", "space"},
        {"types?tick=5", "history"},
        {"changes?from_room=c", "\"c\""},
        {"status?room=c", "\"c\""},
        {"plan", "scheduler"},
        {"../state.h", "nothing"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const reply got = get("/api/%s", cases[i].path);
        cr_assert(got.status / 100 == 4 && strstr(TEXT_AT(got, "error"), cases[i].message),
                  "%s: %s", cases[i].path, got.body);
    }
}

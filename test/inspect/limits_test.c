// Replies at the limits of their lists and values, and one past them.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "test/inspect/client.h"

static weft_world *world;
static weft_sched *sched;

static void set_up(void) {
    world = weft_world_create(NULL);
    sched = weft_sched_create(world, NULL);
}

static void tear_down(void) {
    weft_inspector_destroy(inspector);
    weft_sched_destroy(sched);
    weft_world_destroy(world);
}

TestSuite(limits, .init = set_up, .fini = tear_down);

static const char *numbered(int number) {
    static char name[16];
    (void)snprintf(name, sizeof name, "n%d", number);
    return name;
}

static void show_world(void) {
    weft_snapshot *const snapshot = weft_snapshot_take(world);
    inspect((weft_inspector_desc){.saves = &(weft_inspected_save){"a", .snapshot = snapshot},
                                  .save_count = 1});
    weft_snapshot_release(snapshot);
}

static size_t length_at(reply from, const char *path) {
    return json_array_size(at(from, path));
}

static void idle(weft_ctx *ctx) {
    (void)ctx;
}

Test(limits, lists_end_at_a_thousand_and_pages_are_refused_past_that) {
    for (int i = 0; i <= 1000; i++) {
        WEFT_SPAWN(world, weft_zeroed(weft_component_register_plain(world, numbered(i), 0, 0)));
        weft_tag_named(world, numbered(i));
    }
    show_world();
    const reply types = get("/api/types");
    cr_assert(length_at(types, "components") == 1000 && length_at(types, "tags") == 1000);
    const reply storage = get("/api/storage");
    cr_assert(length_at(storage, "archetypes") == 1000 &&
              NUMBER_AT(storage, "archetype_count") == 1001);
    cr_assert_eq(length_at(get("/api/entities?limit=1000"), "entities"), 1000);
    cr_assert_eq(get("/api/changes?from_room=a&limit=1000").status, 200);
    cr_assert_eq(get("/api/rooms?limit=1000").status, 200);
    static const char *const past[] = {"entities?limit=1001", "changes?from_room=a&limit=1001",
                                       "rooms?limit=1001"};
    for (size_t i = 0; i < sizeof past / sizeof *past; i++)
        cr_assert(strstr(TEXT_AT(get("/api/%s", past[i]), "error"), "1000"), "%s", past[i]);
}

Test(limits, points_and_charts_are_refused_past_their_ends) {
    typedef struct Spot {
        float x, y;
    } Spot;
    WEFT_SPAWN(world, weft_zeroed(WEFT_COMPONENT_OF(world, Spot, WEFT_F32, x, y)));
    show_world();
    cr_assert_eq(get("/api/points?component=Spot&limit=250000").status, 200);
    cr_assert(strstr(TEXT_AT(get("/api/points?component=Spot&limit=250001"), "error"), "250000"));
    cr_assert_eq(get("/api/rooms?charts=1&limit=100").status, 200);
    cr_assert(strstr(TEXT_AT(get("/api/rooms?charts=1&limit=101"), "error"), "100"));
}

Test(limits, a_reply_past_8_mib_is_refused_and_a_shorter_page_is_not) {
    char name[WEFT_MAX_NAME + 1] = "";
    memset(name, 'n', WEFT_MAX_NAME);
    weft_value values[20];
    for (int i = 0; i < 20; i++) {
        *name = (char)('a' + i);
        values[i] = weft_zeroed(weft_component_register_plain(world, name, 0, 0));
    }
    cr_assert_eq(weft_spawn_many(world, 500, values, 20, NULL), WEFT_OK);
    show_world();
    cr_assert(strstr(TEXT_AT(get("/api/entities?limit=500"), "error"), "8 MiB"));
    cr_assert_eq(length_at(get("/api/entities?limit=2"), "entities"), 2);
}

Test(limits, a_value_past_64_kib_or_a_reply_past_256_is_omitted) {
    weft_value values[6];
    for (int i = 0; i < 6; i++) {
        const size_t size = i == 5 ? 1 : ((size_t)64 << 10) + (i == 0);
        values[i] = weft_zeroed(weft_component_register_plain(world, numbered(i), size, 0));
    }
    const weft_entity entity = weft_spawn(world, values, 6);
    show_world();
    const json_t *const components = at(get("/api/entity?id=%" PRIu64, entity), "components");
    for (size_t i = 0; i < 6; i++)
        cr_assert_eq(!json_object_get(json_array_get(components, i), "omitted"), i >= 1 && i <= 4);
}

Test(limits, further_pairs_and_events_are_counted) {
    const weft_relation likes = weft_relation_register(world, &(weft_relation_desc){.name = "L"});
    const weft_queue queue = WEFT_QUEUE(world, int);
    weft_sched_add(sched,
                   &(weft_system_desc){"read", .access = {weft_consumes(queue)}, .run = idle});
    const weft_entity star = weft_spawn(world, NULL, 0);
    for (int i = 0; i <= 100; i++) {
        weft_relate(world, likes, weft_spawn(world, NULL, 0), star, NULL, 0);
        if (i <= 10) weft_emit(world, queue, &i, sizeof i);
    }
    show_world();
    const reply shown = get("/api/entity?id=%" PRIu64, star);
    cr_assert(length_at(shown, "relations/0/pairs") == 100 &&
              NUMBER_AT(shown, "relations/0/count") == 101);
    const reply storage = get("/api/storage");
    cr_assert(length_at(storage, "queues/0/entries") == 10 &&
              NUMBER_AT(storage, "queues/0/count") == 11);
}

Test(limits, a_plan_of_over_a_thousand_systems_is_listed_and_not_drawn) {
    for (int count = 1000; count <= 1001; count++) {
        for (int i = (int)weft_sched_count(sched); i < count; i++) {
            weft_sched_add(
                sched, &(weft_system_desc){numbered(i), .access = {weft_no_access()}, .run = idle});
        }
        weft_inspector_destroy(inspector);
        inspect((weft_inspector_desc){.sched = sched});
        start_ticking(sched, NULL);
        const reply plan = get("/api/plan");
        cr_assert_eq(length_at(plan, "systems"), (size_t)count);
        cr_assert_eq(json_is_string(at(plan, "svg")), count == 1000);
        cr_assert_eq(get("/api/timeline").status, count == 1000 ? 200 : 409);
        stop_ticking();
    }
}

/// Each system after the first layer follows three of the layer before.
static void add_layers(int count) {
    enum { WIDTH = 100 };
    static weft_resource results[5001];
    for (int i = 0; i < count; i++) {
        results[i] = weft_resource_register_plain(world, numbered(i), 1, 0);
        weft_system_desc desc = {numbered(i), .access = {weft_writes_resource(results[i])},
                                 .run = idle};
        for (int n = 0; n < 3 && i >= WIDTH; n++)
            desc.access[1 + n] =
                weft_reads_resource(results[(i / WIDTH - 1) * WIDTH + (i + n) % WIDTH]);
        cr_assert(weft_sched_add(sched, &desc).id);
    }
}

Test(limits, a_plan_lists_5000_systems_and_10000_edges_and_counts_the_rest) {
    add_layers(5001);
    inspect((weft_inspector_desc){.sched = sched});
    start_ticking(sched, NULL);
    const reply plan = get("/api/plan");
    cr_assert(length_at(plan, "systems") == 5000 && NUMBER_AT(plan, "system_count") == 5001);
    cr_assert(length_at(plan, "edges") == 10000 && NUMBER_AT(plan, "edge_count") == 14703);
    stop_ticking();
}

static void ignore_view(weft_ctx *ctx, const weft_view *view) {
    (void)ctx, (void)view;
}

Test(limits, a_timeline_with_too_many_zones_is_cut) {
    const weft_component common = WEFT_COMPONENT(world, int);
    for (int i = 0; i < 400; i++) {
        const weft_component own = weft_component_register_plain(world, numbered(i), 0, 0);
        WEFT_SPAWN(world, weft_zeroed(common), weft_zeroed(own));
    }
    for (int count = 10; count <= 300; count += 290) {
        for (int i = (int)weft_sched_count(sched); i < count; i++) {
            weft_sched_add(sched, &(weft_system_desc){numbered(i), .query = {weft_reads(common)},
                                                      .each = ignore_view});
        }
        weft_inspector_destroy(inspector);
        inspect((weft_inspector_desc){.sched = sched});
        start_ticking(sched, NULL);
        cr_assert_eq(json_is_true(at(get("/api/timeline"), "cut")), count == 300);
        stop_ticking();
    }
}

Test(limits, the_history_keeps_3600_ticks) {
    inspect((weft_inspector_desc){.sched = sched, .history = true});
    for (int tick = 0; tick <= 3600; tick++) weft_sched_tick(sched, 1);
    const reply status = get("/api/status");
    cr_assert(NUMBER_AT(status, "history/first") == 1 &&
              NUMBER_AT(status, "history/count") == 3600);
}

static void keep_message(void *kept, weft_status status, const char *message) {
    (void)status;
    (void)snprintf(kept, 256, "%s", message);
}

Test(limits, a_token_has_128_characters) {
    char token[WEFT_MAX_INSPECT_TOKEN + 2] = "", text[256];
    const weft_inspector_desc desc = {
        .sched = sched, .control = true, .token = token, .diagnostics = {keep_message, text}};
    memset(token, 't', sizeof token - 1);
    cr_assert(!weft_inspector_create(&desc) && strstr(text, "128"));
    token[WEFT_MAX_INSPECT_TOKEN] = 0;
    cr_assert(strstr(weft_inspector_url(inspector = weft_inspector_create(&desc)), token));
    for (int whole = 1; whole >= 0; whole--) {
        (void)snprintf(text, sizeof text, "Host: localhost\r\nAuthorization: Bearer %s\r\n",
                       token + !whole);
        cr_assert_eq(json_is_true(at(exchange("GET", "/api/session", text, ""), "token")), whole);
    }
}

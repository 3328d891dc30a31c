// A call of weft_json gives its usual result, or says that it has no memory and changes nothing.
#include "test/json/game.h"
#include "test/memory/refusals.h"
#include "test/support/fixture.h"
#include <weft/json.h>

enum { FRAMES = 10 };

static recorder said;

/// What a call gave.
struct outcome {
    weft_status status;
    uint64_t digest;
};

static bool add_to_digest(void *digest, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        *(uint64_t *)digest = *(uint64_t *)digest * 131 + ((const uint8_t *)bytes)[i];
    return true;
}

static weft_status load_fleet(weft_world *world) {
    return weft_json_load_file(world, WEFT_SOURCE_DIR "/test/fuzz/corpus/scene/fleet.json");
}

typedef weft_status call_fn(const game *types, uint64_t *digest);

static struct outcome attempt(call_fn *call, bool has_fleet, const struct outcome *usual) {
    recorder_clear(&said);
    const game types =
        game_register(weft_world_create(&(weft_world_desc){.diagnostics = recorder_hooks(&said)}));
    if (has_fleet) cr_assert_eq(load_fleet(types.world), WEFT_OK);
    const uint64_t before = weft_world_hash(types.world);
    struct outcome outcome = {0};
    if (usual) refusals_on();
    outcome.status = call(&types, &outcome.digest);
    const bool refused = refusals_off();
    const uint64_t after = weft_world_hash(types.world);
    outcome.digest += after;
    if (refused && outcome.status == WEFT_ERR_NO_MEMORY) {
        cr_expect(recorder_has(&said, WEFT_ERR_NO_MEMORY, "memory") && after == before);
    } else if (usual) {
        cr_expect(outcome.status == usual->status && outcome.digest == usual->digest, "%s: %s",
                  weft_status_name(outcome.status), said.count ? said.messages[0] : "");
    }
    weft_world_destroy(types.world);
    cr_assert_eq(game_secrets, 0);
    return outcome;
}

static void sweep_call(call_fn *call, bool has_fleet, weft_status status) {
    const struct outcome usual = attempt(call, has_fleet, NULL);
    cr_assert_eq(usual.status, status, "%s", said.messages[0]);
    sweep_jansson();
    SWEEP(ONCE, FRAMES)(void) attempt(call, has_fleet, &usual);
    SWEEP(LASTING, FRAMES)(void) attempt(call, has_fleet, &usual);
}

#define JSON_SWEEP(name, has_fleet, status)                                                        \
    static call_fn name;                                                                           \
    Test(json, name) {                                                                             \
        sweep_call(name, has_fleet, status);                                                       \
    }                                                                                              \
    static weft_status name(const game *types, __attribute__((unused)) uint64_t *digest)

JSON_SWEEP(loading_a_file, false, WEFT_OK) {
    return load_fleet(types->world);
}

JSON_SWEEP(loading_instances_of_the_worlds_prefabs, true, WEFT_OK) {
    const weft_json_load_desc desc = {
        "{\"entities\": [{\"name\": \"escort\", \"prefab\": \"Cruiser\", \"tags\": [\"new\"], "
        "\"components\": {\"Position\": {\"x\": \"2.5\"}, \"Health\": {\"hp\": \"7\"}}, "
        "\"overrides\": {\"left\": {\"pairs\": {\"Likes\": \"/flagship\"}}}}]}",
        .parent = weft_lookup(types->world, 0, "raider")};
    return weft_json_load(types->world, &desc);
}

JSON_SWEEP(finding_the_place_of_a_mistake, false, WEFT_ERR_UNKNOWN) {
    const weft_json_load_desc desc = {.text = "{\"entities\": [{\"components\": {\"Am\": {}}}]}"};
    return weft_json_load(types->world, &desc);
}

JSON_SWEEP(reading_a_value, false, WEFT_OK) {
    static const char text[] = "{\"x\": 1, \"y\": \"2\"}";
    Position position = {0};
    const weft_status status = weft_json_read_value(
        weft_world_contents(types->world), weft_component_describe(types->world, types->position),
        &position, text, sizeof text - 1);
    CHECK(status ? !position.x && !position.y : position.x == 1 && position.y == 2);
    return status;
}

JSON_SWEEP(writing, true, WEFT_OK) {
    const weft_contents from = weft_world_contents(types->world);
    const weft_sink sink = {add_to_digest, digest};
    const weft_status status = weft_json_write(&(weft_json_write_desc){.from = from}, sink);
    return status ? status
                  : weft_json_write_entity(from, weft_lookup(types->world, 0, "raider"), sink);
}

static bool add_difference(const weft_json_difference *difference, void *digest) {
    const char *const texts[] = {difference->path, difference->a, difference->b};
    for (size_t i = 0; i < 3; i++) {
        const char *const text = texts[i] ? texts[i] : "none";
        (void)add_to_digest(digest, text, strlen(text) + 1);
    }
    return true;
}

static void change_fleet(const game *types) {
    weft_world *const world = types->world;
    const weft_entity raider = weft_lookup(world, 0, "raider");
    WEFT_EDIT(world, raider, Sign, types->sign)->corners[1].x = 8;
    WEFT_EDIT(world, raider, Cargo, types->cargo)->count--;
    *WEFT_EDIT(world, raider, Secret, types->secret)->number += 1;
    WEFT_EDIT_RESOURCE(world, Rules, types->rules)->lives--;
    CHECK_OK(weft_remove(world, raider, types->raw));
    CHECK_OK(weft_tag_add(world, raider, weft_tag_named(world, "new")));
    CHECK_OK(weft_relate(world, types->likes, raider, raider, &(Item){.count = 2}, sizeof(Item)));
    CHECK_OK(weft_despawn(world, weft_lookup(world, 0, "flagship/right")));
}

JSON_SWEEP(comparing, true, WEFT_OK) {
    spare_this_thread(true);
    weft_snapshot *const before = weft_snapshot_take(types->world);
    change_fleet(types);
    weft_snapshot *const after = weft_snapshot_take(types->world);
    CHECK_OK(weft_world_restore(types->world, before));
    spare_this_thread(false);
    const weft_status status = weft_json_diff(before, after, add_difference, digest);
    weft_snapshot_release(before);
    weft_snapshot_release(after);
    return status;
}

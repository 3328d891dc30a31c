// Fuzzes the reader of JSON scenes. A refused text must change nothing, and what an accepted one
// makes must be written as a scene that loads to the same hash.
#include <assert.h>

#include "test/json/game.h"

static void count_report(void *count, weft_status status, const char *message) {
    assert(status != WEFT_OK && *message && !strchr(message, '\n'));
    ++*(size_t *)count;
}

static weft_world *open_world(size_t *reports) {
    weft_world *const world =
        weft_world_create(&(weft_world_desc){.diagnostics = {count_report, reports}});
    game_register(world);
    return world;
}

static weft_status load(weft_world *world, const void *text, size_t size) {
    return weft_json_load(world,
                          &(weft_json_load_desc){.text = text, .size = size, .max_entities = 500});
}

static weft_buffer text_of(const weft_world *world) {
    weft_buffer text = {0};
    const weft_status status = weft_json_write(
        &(weft_json_write_desc){.from = weft_world_contents(world)}, weft_buffer_sink(&text));
    assert(status == WEFT_OK);
    return text;
}

static void check_round_trip(const weft_world *world, size_t *reports) {
    weft_world *const twin = open_world(reports);
    weft_buffer text = text_of(world);
    const weft_status status = weft_json_load(
        twin, &(weft_json_load_desc){.text = (const char *)text.bytes, .size = text.size});
    assert(status == WEFT_OK && weft_world_hash(twin) == weft_world_hash(world));
    weft_buffer_free(&text);
    weft_world_destroy(twin);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char earlier[] =
        "{\"entities\": [{\"name\": \"sun\"}], \"prefabs\": [{\"name\": \"Moon\", \"components\": "
        "{\"Secret\": {\"keeper\": \"dust\"}, \"Cargo\": [{\"maker\": \"sun\"}, {}, {}]}, "
        "\"children\": [{\"name\": \"dust\", \"pairs\": {\"Likes\": \"..\"}}]}]}";
    if (!size) return 0;
    size_t reports = 0;
    weft_world *const world = open_world(&reports);
    load(world, earlier, sizeof earlier - 1);
    const uint64_t hash = weft_world_hash(world);
    assert(reports == 0);
    if (load(world, data, size) == WEFT_OK) {
        check_round_trip(world, &reports);
        assert(reports == 0);
    } else {
        assert(reports == 1 && weft_world_hash(world) == hash);
    }
    weft_world_destroy(world);
    assert(game_secrets == 0);
    return 0;
}

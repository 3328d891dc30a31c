#include "test/json/support.h"

#include <jansson.h>

game gx;

static const char *terminate(weft_buffer *buffer) {
    const weft_sink sink = weft_buffer_sink(buffer);
    CHECK(sink.write(sink.user, "", 1));
    return (const char *)buffer->bytes;
}

const char *with_quotes(const char *text) {
    static weft_buffer copy;
    const weft_sink sink = weft_buffer_sink(&copy);
    for (copy.size = 0; *text; text++) sink.write(sink.user, *text == '\'' ? "\"" : text, 1);
    return terminate(&copy);
}

weft_status load_with(weft_json_load_desc desc, const char *text) {
    desc.text = with_quotes(text);
    desc.name = "level.json";
    return weft_json_load(fx.world, &desc);
}

const char *written(weft_json_write_desc desc) {
    static weft_buffer text;
    text.size = 0;
    CHECK_OK(weft_json_write(&desc, weft_buffer_sink(&text)));
    json_t *const parsed =
        json_loadb((const char *)text.bytes, text.size, JSON_REJECT_DUPLICATES, NULL);
    cr_assert(parsed, "not JSON: %s", terminate(&text));
    json_decref(parsed);
    return terminate(&text);
}

void check_parts(int line, const char *text, const char *parts) {
    char *const copy = strdup(with_quotes(parts));
    for (char *rest = copy; rest;) fixture_check_text("line", line, text, strsep(&rest, "|"));
    free(copy);
}

weft_entity named(const char *path) {
    const weft_entity entity = weft_lookup(fx.world, 0, path);
    cr_assert(entity, "there is no %s", path);
    return entity;
}

game open_twin(void) {
    weft_world *const world =
        weft_world_create(&(weft_world_desc){.chunk_size = FIXTURE_CHUNK_SIZE});
    weft_resource_register_plain(world, "Score", sizeof(int64_t), 0);
    return game_register(world);
}

uint64_t hash_of_scene(const char *text, size_t size) {
    const game twin = open_twin();
    CHECK_OK(weft_json_load(twin.world, &(weft_json_load_desc){.text = text, .size = size}));
    const uint64_t hash = weft_world_hash(twin.world);
    weft_world_destroy(twin.world);
    return hash;
}

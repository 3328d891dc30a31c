// A program's world as JSON. Its text is the same in every manner, and loads into a second world as
// the same entities, also where that one's types have changed.
#include <weft/json.h>

#include "test/stress/census.h"
#include "test/stress/epilogue.h"
#include "test/stress/second_world.h"

struct arrivals {
    weft_entity loaded[SLOTS], written[SLOTS]; // By the slot of the first.
};

static void arrived(weft_entity written, weft_entity loaded, void *user) {
    struct arrivals *const arrivals = user;
    arrivals->loaded[(uint32_t)loaded % SLOTS] = loaded;
    arrivals->written[(uint32_t)loaded % SLOTS] = written;
}

static weft_entity as_written(weft_entity loaded, const void *user) {
    const struct arrivals *const arrivals = user;
    const uint32_t slot = (uint32_t)loaded % SLOTS;
    return arrivals->loaded[slot] == loaded ? arrivals->written[slot] : ~loaded;
}

static void load_text(struct trial *trial, const weft_buffer *text, uint64_t dice) {
    struct later_build build = {.dice = dice};
    weft_world *const second = second_world_create(trial, one_in(&dice, 2) ? &build : NULL);
    struct census_desc of = {weft_world_contents(trial->world), census_if_alive, trial->world,
                             .left_out = build.dropped, .without_waiting = true};
    struct census census;
    census_take(&census, &of);
    struct arrivals arrivals = {0};
    const weft_json_load_desc load = {(const char *)text->bytes, text->size, .arrived = arrived,
                                      .user = &arrivals};
    SECOND_CALL(trial, "load a scene", weft_json_load(second, &load));
    of = (struct census_desc){
        .contents = weft_world_contents(second), as_written, &arrivals, .without_waiting = true};
    census_check(trial, "a loaded scene", &census, &of);
    second_world_destroy(trial, second);
}

static void scene_text(struct trial *trial, uint64_t dice) {
    const bool in_every_run = one_in(&dice, 4);
    if (!in_every_run && !is_run_for_second_world(trial)) return;
    inspect(trial, true);
    weft_snapshot *const snapshot = one_in(&dice, 2) ? weft_snapshot_take(trial->world) : NULL;
    const weft_json_write_desc whole = {.from = {snapshot ? NULL : trial->world, snapshot}};
    weft_buffer text = {0};
    if (weft_json_write(&whole, weft_buffer_sink(&text))) fault(trial, "JSON was not written");
    inspect(trial, false);
    weft_snapshot_release(snapshot);
    if (in_every_run) note(trial, "JSON text", sum_bytes(text.bytes, text.size));
    if (is_run_for_second_world(trial)) load_text(trial, &text, dice);
    weft_buffer_free(&text);
}

EPILOGUE(scene_text)

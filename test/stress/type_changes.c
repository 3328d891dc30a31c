// A program's world is saved, and read by a tool that has none of its types and by a later build
// that has changed them. The world, its snapshot and both of those must list the same.
#include <weft/file.h>
#include <weft/save.h>

#include "test/stress/census.h"
#include "test/stress/epilogue.h"
#include "test/stress/second_world.h"

static void add_rows(const weft_archetype_report *archetype, void *rows) {
    *(size_t *)rows += archetype->entities;
}

/// What is counted by chunk must be what is listed by entity.
static void check_counts(struct trial *trial, weft_contents contents) {
    size_t by_chunk = 0, by_entity = 0;
    (void)weft_contents_each_archetype(contents, add_rows, &by_chunk);
    for (weft_kind kind = WEFT_KIND_COMPONENT; kind <= WEFT_KIND_TAG; kind++) {
        weft_item item;
        for (size_t i = 0; (item = weft_item_at(contents, kind, i)).id; i++)
            by_chunk += weft_item_count(contents, item);
    }
    for (weft_entity entity = 0; (entity = weft_contents_next_entity(contents, entity));
         by_entity++) {
        for (size_t i = 0; weft_entity_value_at(contents, entity, i).component.id; i++) by_entity++;
        for (uint64_t tag = 0; (tag = weft_entity_next_tag(contents, entity, tag).id);) by_entity++;
    }
    if (by_chunk != by_entity) fault(trial, "counts differ from what is listed");
}

static void open_as_tool(struct trial *trial, const weft_buffer *saved) {
    // A file does not say which components are resident, so it shows an absent one as disabled.
    struct census_desc of = {weft_world_contents(trial->world), .left_out = "resident"};
    struct census census;
    census_take(&census, &of);
    const weft_file_desc desc = {saved->bytes, saved->size,
                                 .allocator = second_world_allocator(trial),
                                 .diagnostics = second_world_diagnostics(trial)};
    weft_file *file = NULL;
    SECOND_CALL(trial, "open", (file = weft_file_open(&desc)) ? WEFT_OK : WEFT_ERR_INVALID);
    if (!file) return;
    of.contents = weft_snapshot_contents(weft_file_get_report(file)->snapshot);
    census_check(trial, "an opened file", &census, &of);
    check_counts(trial, of.contents);
    uint64_t bytes = 0;
    const weft_file_part *part;
    for (size_t i = 0; (part = weft_file_part_at(file, i)); i++) bytes += part->bytes;
    if (bytes != saved->size) fault(trial, "a file's parts do not add up to it");
    weft_file_close(file);
}

static void load_in_later_build(struct trial *trial, const weft_buffer *saved, uint64_t dice) {
    struct later_build build = {.dice = dice, .makes_buffers = true};
    weft_world *const later = second_world_create(trial, &build);
    struct census_desc of = {weft_world_contents(trial->world), .left_out = build.dropped};
    struct census census;
    census_take(&census, &of);
    const weft_load_desc load = {saved->bytes, saved->size, .strict = true};
    weft_snapshot *loaded = NULL;
    SECOND_CALL(trial, "load", weft_snapshot_load(later, &load, &loaded));
    if (loaded) {
        of = (struct census_desc){.contents = weft_snapshot_contents(loaded)};
        census_check(trial, "a converted snapshot", &census, &of);
        SECOND_CALL(trial, "restore", weft_world_restore(later, loaded));
        census.waiting = 0; // It has no systems to read any.
        of = (struct census_desc){.contents = weft_world_contents(later), .without_waiting = true};
        census_check(trial, "a converted world", &census, &of);
    }
    weft_snapshot_release(loaded);
    second_world_destroy(trial, later);
}

static void type_changes(struct trial *trial, uint64_t dice) {
    if (!is_run_for_second_world(trial)) return;
    struct census census;
    census_take(&census, &(struct census_desc){.contents = weft_world_contents(trial->world)});
    check_counts(trial, weft_world_contents(trial->world));
    inspect(trial, true);
    weft_snapshot *const snapshot = weft_snapshot_take(trial->world);
    weft_buffer saved = {0};
    if (weft_snapshot_save(snapshot, weft_buffer_sink(&saved))) fault(trial, "a save failed");
    inspect(trial, false);
    census_check(trial, "a snapshot", &census,
                 &(struct census_desc){.contents = weft_snapshot_contents(snapshot)});
    weft_snapshot_release(snapshot);
    if (one_in(&dice, 2)) {
        open_as_tool(trial, &saved);
    } else {
        load_in_later_build(trial, &saved, dice);
    }
    weft_buffer_free(&saved);
}

EPILOGUE(type_changes)

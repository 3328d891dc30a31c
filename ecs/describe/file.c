// Opening bytes with the ordinary readers, in a world that adopts each type as it is defined.
#include <weft/file.h>

#include "ecs/describe/contents.h"
#include "ecs/format/convert.h"
#include "ecs/format/parse.h"
#include "ecs/replication/entry.h"

struct weft_file {
    weft_world *world; // It has the types, unless a snapshot does.
    weft_file_report report;
    VEC(weft_file_part) parts;
    uint64_t bytes_left; // That no part has yet.
};

static void skip_pairs(struct decoder *decoder, const struct change_set *changes) {
    while (weft__get_number(decoder, 1)) {
        const struct definition *const relation = weft__get_reference(decoder, KIND_RELATION);
        for (int end = 0; end < 2; end++) {
            require(decoder, weft__entity_change_find(changes, get_u64(decoder)),
                    "a pair has an entity from outside");
        }
        if (!relation) return;
        const size_t left = bytes_left(decoder);
        weft__skip_values(decoder, relation, 1);
        decoder->definitions.at[relation->number]->value_count++;
        decoder->definitions.at[relation->number]->value_bytes += left - bytes_left(decoder);
    }
}

static void read_entries(weft_file *file, struct decoder *decoder, const weft_file_desc *desc) {
    weft_file_report *const report = &file->report;
    const bool is_delta = report->kind == WEFT_FILE_DELTA;
    weft__decoder_begin(decoder, is_delta ? MESSAGE_DELTA : MESSAGE_TRANSFER, desc->bytes,
                        desc->size);
    if (is_delta) {
        report->full = !get_u64(decoder);
        (void)get_u64(decoder);
    }
    struct change_set changes;
    weft__change_set_begin(&changes, file->world);
    for (const struct entity_change *change; (change = weft__get_entry(decoder, &changes));) {
        require(decoder, change->spawns || (is_delta && !report->full),
                "an entry is not a whole entity");
        report->entities++;
        report->entering += change->spawns;
        report->leaving += change->despawns;
    }
    if (!is_delta) skip_pairs(decoder, &changes);
    weft__decoder_finish(decoder);
    weft__name_tags(decoder, &changes, file->world);
    weft__change_set_end(&changes);
}

static void add_part(weft_file *file, struct decoder *decoder, weft_file_part part) {
    if (!part.item.id && !part.bytes) return;
    WEFT_ASSERT(part.bytes <= file->bytes_left);
    file->bytes_left -= part.bytes;
    require_memory(decoder, VEC_PUSH(&file->world->memory, file->parts, part));
}

static void list_parts(weft_file *file, struct decoder *decoder) {
    const weft_snapshot *const snapshot = file->report.snapshot;
    const weft_world *const types = snapshot ? snapshot->schema_world : file->world;
    for (uint32_t i = 0; i < decoder->definitions.count; i++) {
        const struct definition *const definition = decoder->definitions.at[i];
        const enum kind kind = definition->kind;
        const size_t ids = kind == KIND_RELATION ? 2 * sizeof(weft_entity) : 0;
        const struct named *const item = item_known_as(types, kind, definition->name);
        if (!item) continue;
        add_part(file, decoder,
                 (weft_file_part){weft__item_of(types, kind, item), NULL, definition->value_count,
                                  definition->value_bytes + definition->value_count * ids});
    }
    const weft_file_part rest[] = {
        {.what = "entity ids", .bytes = snapshot ? snapshot->slots * sizeof(weft_entity) : 0},
        {.what = "tags", .bytes = decoder->tag_bytes},
        {.what = "enable and active bits", .bytes = decoder->mask_bytes},
        {.what = "change marks", .bytes = decoder->watcher_bytes},
        {.what = "schedulers and systems", .bytes = decoder->system_bytes},
    };
    for (size_t i = 0; i < sizeof rest / sizeof *rest; i++) add_part(file, decoder, rest[i]);
    add_part(file, decoder,
             (weft_file_part){.what = snapshot ? "types and framing" : "ids, edits and framing",
                              .bytes = file->bytes_left});
}

static weft_status read_file(weft_file *file, const weft_file_desc *desc) {
    char subject[WEFT_MAX_NAME];
    weft__format(subject, sizeof subject, "%s", desc->name ? desc->name : "the file");
    struct decoder decoder = {.world = file->world, .subject = subject, .adopts = true};
    const int message = desc->size > MAGIC_SIZE ? ((const char *)desc->bytes)[MAGIC_SIZE] : 0;
    weft_file_report *const report = &file->report;
    report->kind = message == MESSAGE_DELTA      ? WEFT_FILE_DELTA
                   : message == MESSAGE_TRANSFER ? WEFT_FILE_TRANSFER
                                                 : WEFT_FILE_SAVE;
    if (report->kind == WEFT_FILE_SAVE) {
        weft_snapshot *snapshot = NULL;
        (void)weft__parse_with(file->world, &decoder, desc->bytes, desc->size, &snapshot);
        report->snapshot = snapshot;
        report->entities = snapshot ? snapshot->alive : 0;
    } else {
        read_entries(file, &decoder, desc);
    }
    report->version = decoder.version;
    file->bytes_left = desc->size;
    if (!decoder.status) list_parts(file, &decoder);
    weft__decoder_free(&decoder);
    return decoder.status;
}

weft_file *weft_file_open_sized(const weft_file_desc *given, size_t desc_size) {
    const char *const call = "weft_file_open";
    weft_file_desc desc = {0};
    if (given) memcpy(&desc, given, min_size(desc_size, sizeof desc));
    weft_world *const world = weft_world_create(
        &(weft_world_desc){.allocator = desc.allocator, .diagnostics = desc.diagnostics});
    if (!world) return NULL;
    weft_status status = weft__read_desc(world, &desc, sizeof desc, given, desc_size, call);
    if (!status && desc.size) status = weft__check_given(world, desc.bytes, "bytes", call);
    weft_file *const file = status ? NULL : NEW(&world->memory, weft_file, 1);
    if (!file) {
        if (!status) weft__no_memory(world, "open a file");
        weft_world_destroy(world);
        return NULL;
    }
    file->world = world;
    if (read_file(file, &desc) == WEFT_OK) return file;
    weft_file_close(file);
    return NULL;
}

void weft_file_close(weft_file *file) {
    if (!file) return;
    weft_world *const world = file->world;
    weft_snapshot_release(file->report.snapshot);
    VEC_FREE(&world->memory, file->parts);
    DELETE(&world->memory, file, 1);
    weft_world_destroy(world);
}

const weft_file_report *weft_file_get_report(const weft_file *file) {
    return file ? &file->report : NULL;
}

const weft_file_part *weft_file_part_at(const weft_file *file, size_t index) {
    return file && index < file->parts.count ? &file->parts.at[index] : NULL;
}

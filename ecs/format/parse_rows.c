// Each archetype of the file becomes a group of chunks with the world's columns. Where renaming or
// dropping components has upset the groups' order, or made two the same, regroup.c mends that.
#include "ecs/format/parse_rows.h"

#include "ecs/core/archetype_order.h"
#include "ecs/format/convert.h"
#include "ecs/snapshot/blocks.h"
#include "ecs/snapshot/regroup.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/archetype.h"
#include "ecs/storage/tags.h"

/// Marks a record that nothing has claimed yet; a retired slot's place is NO_INDEX.
static const struct record unclaimed = {0, 0};

struct parsing {
    struct decoder *decoder;
    weft_snapshot *snapshot;
    weft_world *schema_world;
    const struct saved_keys *keys;
    const struct archetype *previous; // The last group's.
    uint32_t rows;                    // So far.
    bool regroups;                    // Some component has been renamed or dropped.
};

static void make_pages(const struct parsing *parsing) {
    weft_snapshot *const snapshot = parsing->snapshot;
    const uint32_t pages = page_count(snapshot->slots);
    require_memory(parsing->decoder,
                   VEC_RESERVE(&parsing->schema_world->memory, snapshot->pages, pages));
    for (uint32_t i = 0; !parsing->decoder->status && i < pages; i++) {
        const uint32_t count = records_in_page(snapshot->slots, i);
        struct page *const page = weft__page_create(parsing->schema_world, count);
        if (!require_memory(parsing->decoder, page)) return;
        for (uint32_t nth = 0; nth < count; nth++) page->records[nth] = unclaimed;
        snapshot->pages.at[snapshot->pages.count++] = page;
    }
}

/// Each slot is claimed once, and there are as many claims as slots.
static struct record *claim(const struct parsing *parsing, weft_entity entity, bool alive,
                            uint32_t place) {
    const uint32_t slot = (uint32_t)entity, generation = (uint32_t)(entity >> 32);
    struct record *const record =
        slot < parsing->snapshot->slots ? record_at(parsing->snapshot, slot) : NULL;
    if (!require(parsing->decoder,
                 record && memcmp(record, &unclaimed, sizeof *record) == 0 &&
                     (generation & 1) == alive,
                 "an entity id is impossible, or repeated")) {
        return NULL;
    }
    if (record) *record = (struct record){generation, place};
    return record;
}

static void get_dead_slots(const struct parsing *parsing) {
    weft_snapshot *const snapshot = parsing->snapshot;
    uint32_t *link = &snapshot->free_slot;
    *link = NO_INDEX;
    for (uint32_t i = snapshot->alive; !parsing->decoder->status && i < snapshot->slots; i++) {
        const weft_entity id = get_u64(parsing->decoder);
        struct record *const record = claim(parsing, id, false, NO_INDEX);
        if (!record || !record->generation) continue;
        *link = (uint32_t)id;
        link = &record->place;
    }
}

static void get_bitmap(const struct parsing *parsing, struct group group, struct bitmap bitmap) {
    if (bitmap.kind == BITMAP_MASK && !weft__get_number(parsing->decoder, 1)) return;
    const unsigned char *const bytes = weft__get_bytes(parsing->decoder, (group.rows + 7) / 8);
    for (uint32_t i = 0, nth = 0; bytes && i < group.chunk_count; i++) {
        struct snapshot_chunk *const stored = snapshot_chunk_at(parsing->snapshot, group.first + i);
        uint64_t *const words = bitmap_words(stored, bitmap);
        for (uint32_t row = 0; row < stored->chunk.count; row++, nth++) {
            words[row / 64] |= (uint64_t)(bytes[nth / 8] >> nth % 8 & 1) << row % 64;
        }
        for (uint32_t word = 0; bitmap.kind == BITMAP_MASK && word * 64 < stored->chunk.count;
             word++)
            stored->chunk.masked += count_bits(words[word]);
    }
}

static void get_tags(const struct parsing *parsing, struct group group) {
    struct decoder *const decoder = parsing->decoder;
    const uint32_t per_chunk = parsing->previous->rows_per_chunk;
    for (uint64_t row = 0, step; (step = weft__get_number(decoder, group.rows - row));) {
        row += step - 1;
        const struct definition *const tag = weft__get_reference(decoder, KIND_TAG);
        if (!tag || tag->dropped) continue;
        const uint32_t index = weft__name_tag(decoder, parsing->schema_world, tag->name);
        struct chunk *const chunk =
            &snapshot_chunk_at(parsing->snapshot, group.first + (uint32_t)row / per_chunk)->chunk;
        if (!require_memory(decoder, weft__tags_reserve(parsing->schema_world, chunk, 1))) return;
        weft__tag_put((struct place){chunk, (uint32_t)row % per_chunk}, index, true);
    }
}

/// Where a key goes among a chunk's marks. One that is there already, since the file has a watcher
/// under two of its names, becomes one that nothing has.
static uint32_t place_key(const struct snapshot_chunk *stored, uint64_t *key) {
    uint32_t nth = stored->marks.count;
    while (nth && stored->marks.at[nth - 1].key >= *key) nth--;
    for (; nth < stored->marks.count && stored->marks.at[nth].key == *key && *key != UINT64_MAX;
         nth++) {
        ++*key;
    }
    return nth;
}

static void get_marks(const struct parsing *parsing, struct group group) {
    struct decoder *const decoder = parsing->decoder;
    const uint32_t count = get_count(decoder, UINT32_MAX, 11);
    uint64_t previous = 0;
    for (uint32_t read = 0; read < count; read++) {
        const uint64_t saved = get_u64(decoder);
        const bool stamped = weft__get_number(decoder, 1);
        require(decoder, !read || saved > previous, "its watchers are out of order");
        previous = saved;
        if (!require_room(decoder, stamped ? group.rows : group.rows / 4, stamped ? 8 : 1)) return;
        uint64_t key = present_key(parsing->keys, saved);
        const uint32_t nth = place_key(snapshot_chunk_at(parsing->snapshot, group.first), &key);
        for (uint32_t i = 0; i < group.chunk_count; i++) {
            struct snapshot_chunk *const stored =
                snapshot_chunk_at(parsing->snapshot, group.first + i);
            uint64_t *const words =
                weft__snapshot_chunk_add_marks(parsing->schema_world, stored, key, stamped);
            if (!require_memory(decoder, words)) return;
            if (stamped) weft__get_u64s(decoder, words, stored->chunk.count);
        }
        if (stamped) continue;
        get_bitmap(parsing, group, (struct bitmap){BITMAP_SEEN, nth});
        get_bitmap(parsing, group, (struct bitmap){BITMAP_WRITTEN, nth});
    }
}

/// A group's components, in the file's order.
struct columns {
    uint32_t count;
    size_t row_size; // The least that a row takes in the input.
    const struct definition *at[WEFT_MAX_ENTITY_COMPONENTS];
};

static void check_once(struct decoder *decoder, const struct columns *columns,
                       const struct definition *last) {
    for (uint32_t i = 0; !decoder->status && i < columns->count; i++) {
        if (columns->at[i]->type != last->type) continue;
        decoder->status =
            weft__fail(decoder->world, WEFT_ERR_DUPLICATE,
                       "%s has entities with both %s and %s, which are both %s in "
                       "this world; take back one of its former names",
                       decoder->subject, columns->at[i]->name, last->name, last->type->named.name);
    }
}

/// Reads a group's components, and leaves their archetype in `previous`.
static bool get_archetype(struct parsing *parsing, struct columns *columns) {
    struct decoder *const decoder = parsing->decoder;
    const struct component *components[WEFT_MAX_ENTITY_COMPONENTS];
    uint32_t kept = 0;
    for (uint32_t left = get_count(decoder, WEFT_MAX_ENTITY_COMPONENTS, 1); left; left--) {
        const struct definition *const next = weft__get_reference(decoder, KIND_COMPONENT);
        if (!next) return false;
        require(decoder,
                !columns->count || strcmp(columns->at[columns->count - 1]->name, next->name) < 0,
                "components are out of order");
        parsing->regroups |= next->dropped || strcmp(next->name, next->type->named.name) != 0;
        if (parsing->regroups && !next->dropped) check_once(decoder, columns, next);
        if (!next->dropped) components[kept++] = (const struct component *)next->type;
        columns->at[columns->count++] = next;
        columns->row_size += next->least_size;
    }
    struct archetype *layout = NULL;
    if (!decoder->status)
        decoder->status = weft__archetype_of(parsing->schema_world, components, kept, &layout);
    if (!layout) return false;
    require(decoder,
            !parsing->previous || parsing->regroups ||
                weft__archetype_compare(parsing->schema_world, parsing->previous, layout) < 0,
            "archetypes are out of order");
    parsing->previous = layout;
    return !decoder->status;
}

static void get_entities(const struct parsing *parsing, struct group *group) {
    weft_snapshot *const snapshot = parsing->snapshot;
    struct decoder *const decoder = parsing->decoder;
    const weft_allocator *const memory = &parsing->schema_world->memory;
    for (uint32_t left = group->rows; left && !decoder->status; group->chunk_count++) {
        const uint32_t id = snapshot->chunks.count;
        const uint32_t rows = (uint32_t)min_size(left, parsing->previous->rows_per_chunk);
        if (id == MAX_CHUNKS) {
            decoder->status = weft__fail(parsing->schema_world, WEFT_ERR_LIMIT,
                                         "%s needs more than %d chunks; raise the chunk_size",
                                         decoder->subject, MAX_CHUNKS);
            return;
        }
        struct snapshot_chunk *const stored =
            VEC_ROOM(memory, snapshot->chunks) && VEC_PUSH(memory, snapshot->chunk_order, id)
                ? weft__snapshot_chunk_create(parsing->schema_world, parsing->previous, rows)
                : NULL;
        if (!require_memory(decoder, stored)) return;
        snapshot->chunks.at[snapshot->chunks.count++] = stored;
        weft__get_u64s(decoder, entities_of(&stored->chunk), rows);
        for (uint32_t row = 0; !decoder->status && row < rows; row++) {
            claim(parsing, entities_of(&stored->chunk)[row], true, id << ROW_BITS | row);
        }
        left -= rows;
    }
}

static void get_column(const struct parsing *parsing, struct group group,
                       const struct definition *definition) {
    struct decoder *const decoder = parsing->decoder;
    if (definition->dropped) {
        weft__skip_values(decoder, definition, group.rows);
        return;
    }
    const uint32_t column = column_of(parsing->previous, definition->type->named.index);
    for (uint32_t i = 0; !decoder->status && i < group.chunk_count; i++) {
        struct snapshot_chunk *const stored = snapshot_chunk_at(parsing->snapshot, group.first + i);
        const struct chunk *const chunk = &stored->chunk;
        decoder->owners = (struct owners){entities_of(chunk), 1};
        if (!is_held(definition->type)) {
            weft__get_values(decoder, definition, value_at(chunk, column, 0), chunk->count, NULL);
            continue;
        }
        struct held_column *const held =
            weft__held_column_add(parsing->schema_world, stored, column);
        if (!require_memory(decoder, held)) return;
        weft__get_values(decoder, definition, held->values, chunk->count, &held->held);
        show_held_column(stored, column);
    }
}

static void get_masks(const struct parsing *parsing, struct group group,
                      const struct columns *columns) {
    for (uint32_t i = 0; i < columns->count; i++) {
        if (!columns->at[i]->dropped) {
            const uint32_t column = column_of(parsing->previous, columns->at[i]->type->named.index);
            get_bitmap(parsing, group, (struct bitmap){BITMAP_MASK, column});
        } else if (weft__get_number(parsing->decoder, 1)) {
            weft__get_bytes(parsing->decoder, (group.rows + 7) / 8);
        }
    }
    get_bitmap(parsing, group, (struct bitmap){BITMAP_MASK, parsing->previous->column_count});
}

static void get_group(struct parsing *parsing) {
    weft_snapshot *const snapshot = parsing->snapshot;
    struct decoder *const decoder = parsing->decoder;
    struct columns columns = {.row_size = sizeof(weft_entity)};
    if (!get_archetype(parsing, &columns)) return;
    struct group group = {
        .first = snapshot->chunk_order.count,
        .rows = get_count(decoder, snapshot->alive - parsing->rows, columns.row_size)};
    require(decoder, group.rows, "an archetype is empty");
    parsing->rows += group.rows;
    get_entities(parsing, &group);
    if (!require_memory(decoder, VEC_PUSH(&parsing->schema_world->memory, snapshot->groups, group)))
        return;
    for (uint32_t i = 0; i < columns.count; i++) get_column(parsing, group, columns.at[i]);
    size_t left = bytes_left(decoder);
    get_masks(parsing, group, &columns);
    count_bytes(decoder, &left, &decoder->mask_bytes);
    get_tags(parsing, group);
    count_bytes(decoder, &left, &decoder->tag_bytes);
    get_marks(parsing, group);
    count_bytes(decoder, &left, &decoder->watcher_bytes);
}

void weft__get_rows(struct decoder *decoder, weft_snapshot *snapshot,
                    const struct saved_keys *keys) {
    struct parsing parsing = {.decoder = decoder,
                              .snapshot = snapshot,
                              .schema_world = snapshot->schema_world,
                              .keys = keys};
    make_pages(&parsing);
    get_dead_slots(&parsing);
    while (!decoder->status && parsing.rows < snapshot->alive) get_group(&parsing);
    if (!decoder->status && parsing.regroups) decoder->status = weft__regroup(snapshot);
}

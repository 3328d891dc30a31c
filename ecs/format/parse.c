// Reading a snapshot. It is built beside the world, in a schema world of its own, and whatever the
// bytes say, a snapshot that comes out keeps every invariant of one that was taken.
#include "ecs/format/parse.h"

#include "ecs/core/archetype_order.h"
#include "ecs/format/convert.h"
#include "ecs/snapshot/blocks.h"
#include "ecs/snapshot/history.h"
#include "ecs/snapshot/lifetime.h"
#include "ecs/snapshot/saved_state.h"
#include "ecs/storage/archetype.h"
#include "ecs/storage/tags.h"

/// Marks a record that nothing has claimed yet; a retired slot's place is NO_INDEX.
static const struct record unclaimed = {0, 0};

struct parsing {
    struct decoder *decoder;
    weft_snapshot *snapshot;
    weft_world *schema_world;
    const struct archetype *previous; // The last group's.
    uint32_t rows;                    // So far.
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
        const uint32_t index = tag ? weft__name_tag(decoder, parsing->schema_world, tag->name) : 0;
        struct chunk *const chunk =
            &snapshot_chunk_at(parsing->snapshot, group.first + (uint32_t)row / per_chunk)->chunk;
        if (!require_memory(decoder, weft__tags_reserve(parsing->schema_world, chunk, 1))) return;
        weft__tag_put((struct place){chunk, (uint32_t)row % per_chunk}, index, true);
    }
}

static void get_marks(const struct parsing *parsing, struct group group) {
    struct decoder *const decoder = parsing->decoder;
    const uint32_t count = get_count(decoder, UINT32_MAX, 11);
    uint64_t previous = 0;
    for (uint32_t nth = 0; nth < count; nth++) {
        const uint64_t key = get_u64(decoder);
        const bool stamped = weft__get_number(decoder, 1);
        require(decoder, !nth || key > previous, "its watchers are out of order");
        previous = key;
        if (!require_room(decoder, stamped ? group.rows : group.rows / 4, stamped ? 8 : 1)) return;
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

struct columns {
    uint32_t count;
    size_t row_size; // The least that a row takes in the input.
    const struct definition *at[WEFT_MAX_ENTITY_COMPONENTS];
};

/// Reads a group's components, and leaves their archetype in `previous`.
static bool get_archetype(struct parsing *parsing, struct columns *columns) {
    struct decoder *const decoder = parsing->decoder;
    const struct component *components[WEFT_MAX_ENTITY_COMPONENTS];
    const uint32_t count = get_count(decoder, WEFT_MAX_ENTITY_COMPONENTS, 1);
    for (uint32_t i = 0; i < count; i++) {
        if (!(columns->at[i] = weft__get_reference(decoder, KIND_COMPONENT))) return false;
        components[i] = (const struct component *)columns->at[i]->type;
        columns->count++;
        columns->row_size += columns->at[i]->least_size;
        require(decoder, !i || strcmp(columns->at[i - 1]->name, columns->at[i]->name) < 0,
                "components are out of order");
    }
    struct archetype *layout = NULL;
    if (!decoder->status)
        decoder->status = weft__archetype_of(parsing->schema_world, components, count, &layout);
    if (!layout) return false;
    require(decoder,
            !parsing->previous ||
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
    for (uint32_t column = 0; column < columns.count; column++) {
        for (uint32_t i = 0; i < group.chunk_count; i++) {
            struct snapshot_chunk *const stored = snapshot_chunk_at(snapshot, group.first + i);
            weft__get_values(decoder, columns.at[column], value_at(&stored->chunk, column, 0),
                             stored->chunk.count, &stored->held);
        }
    }
    for (uint32_t column = 0; column <= columns.count; column++) {
        get_bitmap(parsing, group, (struct bitmap){BITMAP_MASK, column});
    }
    get_tags(parsing, group);
    get_marks(parsing, group);
}

static void get_array(const struct parsing *parsing, enum kind kind, size_t count) {
    struct decoder *const decoder = parsing->decoder;
    const struct definition *const definition = weft__get_reference(decoder, kind);
    const uint64_t unsettled =
        weft__kinds[kind]->has_unsettled ? weft__get_number(decoder, MAX_LAG) : 0;
    if (!definition) return;
    const size_t entities = count * entities_in(kind);
    struct snapshot_array **const array =
        &parsing->snapshot->arrays[kind].at[definition->type->named.index];
    require(decoder, !*array, "something is in it twice");
    // An event with no value still has a byte, which vouches for the count.
    const size_t size = entities_in(kind) * sizeof(weft_entity) + definition->least_size;
    const bool filled = weft__kinds[kind]->has_unsettled && !size;
    if (!require_room(decoder, count, size + filled)) return;
    if (filled) weft__get_bytes(decoder, count);
    *array = weft__array_create(parsing->schema_world, kind, definition->type, count);
    if (!require_memory(decoder, *array)) return;
    (*array)->unsettled = unsettled;
    weft__get_u64s(decoder, (*array)->entities, entities);
    for (size_t i = 0; weft__kinds[kind]->ids_alive && !decoder->status && i < entities; i++) {
        require(decoder, locate_in_snapshot(parsing->snapshot, (*array)->entities[i]).chunk,
                "a pair has a dead entity");
    }
    weft__get_values(decoder, definition, (*array)->values, count, &(*array)->held);
}

/// An item that always has an entry, and that the bytes lack, is as it was when it was registered.
static void add_missing_entries(const struct parsing *parsing, enum kind kind) {
    for (uint32_t i = 0; i < count_of_kind(parsing->schema_world, kind); i++) {
        struct snapshot_array **const array = &parsing->snapshot->arrays[kind].at[i];
        const struct definition none = {.type = type_at(parsing->schema_world, kind, i)};
        if (*array || parsing->decoder->status) continue;
        *array = weft__array_create(parsing->schema_world, kind, none.type, 1);
        if (!require_memory(parsing->decoder, *array)) return;
        weft__get_values(parsing->decoder, &none, (*array)->values, 1, &(*array)->held);
    }
}

static void get_state(const struct parsing *parsing) {
    struct decoder *const decoder = parsing->decoder;
    weft_snapshot *const snapshot = parsing->snapshot;
    const uint64_t key = get_u64(decoder);
    const char *const name = weft__get_name(decoder);
    const uint64_t time = get_u64(decoder);
    const uint32_t lag_count = get_count(decoder, WEFT_MAX_ACCESS, 9);
    const uint32_t locals_size = get_count(decoder, WEFT_MAX_RESOURCE_SIZE, 1);
    const uint32_t count = snapshot->states.count;
    if (!require(decoder, !count || snapshot->states.at[count - 1]->key < key,
                 "its systems are out of order")) {
        return;
    }
    struct saved_state *const state =
        VEC_ROOM(&parsing->schema_world->memory, snapshot->states)
            ? weft__saved_state_create(parsing->schema_world, key, name, lag_count, locals_size)
            : NULL;
    if (!require_memory(decoder, state)) return;
    snapshot->states.at[snapshot->states.count++] = state;
    state->time = time;
    for (uint32_t i = 0; i < lag_count; i++) {
        state->lags[i].key = get_u64(decoder);
        state->lags[i].behind = weft__get_number(decoder, MAX_LAG);
    }
    const void *const locals = weft__get_bytes(decoder, locals_size);
    if (locals) memcpy(state->locals, locals, locals_size);
}

static void get_settings(const struct parsing *parsing, const weft_world *world) {
    struct decoder *const decoder = parsing->decoder;
    weft_snapshot *const snapshot = parsing->snapshot;
    snapshot->seed = get_u64(decoder);
    snapshot->clock = get_u64(decoder);
    const uint64_t chunk_size = get_u64(decoder);
    snapshot->first_generation = (uint32_t)weft__get_number(decoder, UINT32_MAX);
    require(decoder, snapshot->first_generation & 1, "its first generation is even");
    snapshot->slots = get_count(decoder, NO_INDEX - 1, sizeof(weft_entity));
    snapshot->alive = get_count(decoder, snapshot->slots, 0);
    if (decoder->status) return;
    if (snapshot->alive > world->max_entities) {
        decoder->status = weft__fail(world, WEFT_ERR_LIMIT,
                                     "%s has %u entities, but this world's max_entities is %u",
                                     decoder->subject, snapshot->alive, world->max_entities);
    } else if (chunk_size != world->chunk_size) {
        weft__fail(world, WEFT_ERR_SIZE,
                   "%s was made with a chunk_size of %llu, and this world's is %zu, so its views "
                   "would begin and end elsewhere; use the same to repeat its ticks exactly",
                   decoder->subject, (unsigned long long)chunk_size, world->chunk_size);
        if (decoder->strict) decoder->status = WEFT_ERR_SIZE;
    }
}

static void get_body(struct parsing *parsing, weft_world *world) {
    struct decoder *const decoder = parsing->decoder;
    get_settings(parsing, world);
    if (decoder->status) return;
    make_pages(parsing);
    get_dead_slots(parsing);
    while (!decoder->status && parsing->rows < parsing->snapshot->alive) get_group(parsing);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!has_arrays(kind)) continue;
        const uint32_t most = weft__kinds[kind]->one_entry ? 1 : NO_INDEX - 1;
        for (uint32_t count; (count = get_count(decoder, most, 0));) {
            get_array(parsing, kind, count);
        }
    }
    for (uint32_t left = get_count(decoder, UINT32_MAX, 19); left && !decoder->status; left--) {
        get_state(parsing);
    }
    weft__decoder_finish(decoder);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (weft__kinds[kind]->one_entry) add_missing_entries(parsing, kind);
    }
    // In the schema world's order, so that each new tag has the same handle in both.
    for (uint32_t i = count_of_kind(world, KIND_TAG);
         i < count_of_kind(parsing->schema_world, KIND_TAG); i++) {
        weft__name_tag(decoder, world, named_at(parsing->schema_world, KIND_TAG, i)->name);
    }
}

weft_status weft__parse(weft_world *world, const weft_load_desc *desc, const char *subject,
                        weft_snapshot **snapshot) {
    struct decoder decoder = {.world = world, .subject = subject, .strict = desc->strict};
    weft__decoder_begin(&decoder, MESSAGE_SNAPSHOT, desc->bytes, desc->size);
    if (decoder.status) return decoder.status;
    struct schema *const schema = weft__schema_create(world);
    weft_snapshot *const made = schema ? weft__snapshot_create(schema) : NULL;
    weft__schema_release(schema);
    if (!made) return WEFT_ERR_NO_MEMORY;
    decoder.world = made->schema_world;
    get_body(&(struct parsing){.decoder = &decoder,
                               .snapshot = made,
                               .schema_world = made->schema_world},
             world);
    if (!decoder.status)
        require_memory(&decoder, weft__history_load(world, made, decoder.checksum));
    weft__decoder_free(&decoder);
    if (decoder.status) {
        weft_snapshot_release(made);
    } else {
        *snapshot = made;
    }
    return decoder.status;
}

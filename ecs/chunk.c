// The memory of chunks and of their watchers' marks. An archetype's first chunk starts small and
// doubles; all of its chunks and marks always have the archetype's `capacity`.
#include "ecs/archetype.h"

#include "ecs/guard.h"

enum { FIRST_CHUNK_BYTES = 256 };

static size_t column_alignment(const weft_world *world, const struct column *column,
                               uint32_t capacity) {
    return max_size(component_at(world, column->component)->type.alignment,
                    capacity >= 16 ? CACHE_LINE : 16);
}

/// Sets the offsets and sizes for chunks of `capacity` rows.
static void lay_out(const weft_world *world, struct archetype *archetype, uint32_t capacity) {
    size_t size = capacity * sizeof(weft_entity), alignment = 16;
    for (uint32_t i = 0; i < archetype->column_count; i++) {
        struct column *const column = &archetype->columns[i];
        const size_t needed = column_alignment(world, column, capacity);
        // A line between columns keeps those of equal size out of one cache set.
        if (column->size && capacity >= 256) size += CACHE_LINE;
        size = align_up(size, needed);
        column->offset = (uint32_t)size;
        size += (size_t)capacity * column->size;
        alignment = max_size(alignment, needed);
    }
    archetype->capacity = capacity;
    archetype->words = words_for(capacity);
    archetype->masks_offset = (uint32_t)align_up(size, sizeof(uint64_t));
    archetype->chunk_bytes = archetype->masks_offset + (archetype->column_count + 1) *
                                                           archetype->words *
                                                           (uint32_t)sizeof(uint64_t);
    archetype->chunk_alignment = (uint32_t)alignment;
}

static char *data_create(weft_world *world, const struct archetype *archetype) {
    char *const data =
        weft__allocate(&world->memory, archetype->chunk_bytes, archetype->chunk_alignment);
    if (data)
        memset(data + archetype->masks_offset, 0, archetype->chunk_bytes - archetype->masks_offset);
    return data;
}

/// Words in each array of a chunk's marks.
struct marks_layout {
    size_t words, members, word_stamps, stamps;
};

static struct marks_layout marks_layout(const struct match *match, uint32_t rows) {
    const uint32_t watching = match->query->watching;
    const bool stamped = watching & (WATCH_SINCE | WATCH_STAMPS);
    const size_t words = words_for(rows);
    return (struct marks_layout){
        watching & WATCH_CHANGES ? words * (sizeof(struct word_marks) / sizeof(uint64_t)) : 0,
        watching & (WATCH_HOOKS | WATCH_SINCE) ? words : 0, stamped ? words : 0,
        stamped ? rows : 0};
}

size_t weft__marks_size(const struct match *match, uint32_t capacity) {
    const struct marks_layout layout = marks_layout(match, capacity);
    return (layout.words + layout.members + layout.word_stamps + layout.stamps) * sizeof(uint64_t);
}

static struct chunk_marks marks_create(weft_world *world, const struct match *match,
                                       uint32_t capacity) {
    const struct marks_layout layout = marks_layout(match, capacity);
    uint64_t *const block =
        weft__allocate_zeroed(&world->memory, weft__marks_size(match, capacity),
                              layout.words > 8 ? sizeof(struct word_marks) : sizeof(uint64_t));
    struct chunk_marks marks = {.block = block};
    if (!block) return marks;
    if (layout.words) marks.words = marks.block;
    if (layout.members) marks.members = block + layout.words;
    if (layout.stamps) {
        marks.word_stamps = block + layout.words + layout.members;
        marks.stamps = marks.word_stamps + layout.word_stamps;
    }
    return marks;
}

bool weft__marks_reserve(weft_world *world, struct match *match) {
    while (match->marks.count < match->archetype->chunks.count) {
        if (!VEC_ROOM(&world->memory, match->marks)) return false;
        const struct chunk_marks marks = marks_create(world, match, match->archetype->capacity);
        if (!marks.block) return false;
        match->marks.at[match->marks.count++] = marks;
    }
    return true;
}

void weft__marks_trim(weft_world *world, struct match *match, uint32_t keep) {
    while (match->marks.count > keep) {
        weft__release(&world->memory, match->marks.at[--match->marks.count].block,
                      weft__marks_size(match, match->archetype->capacity));
    }
    if (!keep) VEC_FREE(&world->memory, match->marks);
}

static void drop_last_chunk(weft_world *world, struct archetype *archetype) {
    const uint32_t id = archetype->chunks.at[--archetype->chunks.count];
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        weft__marks_trim(world, archetype->watches.at[i], archetype->chunks.count);
    }
    struct chunk *const chunk = &world->chunks.at[id];
    weft__tags_free(world, chunk);
    weft__release(&world->memory, chunk->data, archetype->chunk_bytes);
    *chunk = (struct chunk){.index = world->free_chunk, .dirty = true};
    world->free_chunk = id;
}

static bool add_chunk(weft_world *world, struct archetype *archetype) {
    if (!VEC_ROOM(&world->memory, archetype->chunks) || !VEC_ROOM(&world->memory, world->chunks))
        return false;
    char *const data = data_create(world, archetype);
    if (!data) return false;
    uint32_t id = world->free_chunk;
    if (id == NO_INDEX) {
        id = world->chunks.count++;
    } else {
        world->free_chunk = world->chunks.at[id].index;
    }
    world->chunks.at[id] = (struct chunk){
        .data = data, .archetype = archetype, .index = archetype->chunks.count, .dirty = true};
    archetype->chunks.at[archetype->chunks.count++] = id;
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        if (weft__marks_reserve(world, archetype->watches.at[i])) continue;
        drop_last_chunk(world, archetype);
        return false;
    }
    return true;
}

/// Leaves the new marks of each watcher in the slot past its only used one.
static bool stage_marks(weft_world *world, const struct archetype *archetype, uint32_t capacity) {
    for (uint32_t staged = 0; staged < archetype->watches.count; staged++) {
        struct match *match = archetype->watches.at[staged];
        if (VEC_ROOM(&world->memory, match->marks)) {
            match->marks.at[1] = marks_create(world, match, capacity);
            if (match->marks.at[1].block) continue;
        }
        while (staged--) {
            match = archetype->watches.at[staged];
            weft__release(&world->memory, match->marks.at[1].block,
                          weft__marks_size(match, capacity));
        }
        return false;
    }
    return true;
}

static void adopt_marks(weft_world *world, struct match *match, uint32_t rows,
                        uint32_t old_capacity) {
    struct chunk_marks *const marks = &match->marks.at[0];
    struct chunk_marks staged = match->marks.at[1];
    const size_t words = words_for(rows);
    if (staged.words) memcpy(staged.words, marks->words, words * sizeof *marks->words);
    if (staged.members) memcpy(staged.members, marks->members, words * sizeof(uint64_t));
    if (staged.word_stamps)
        memcpy(staged.word_stamps, marks->word_stamps, words * sizeof(uint64_t));
    if (staged.stamps) memcpy(staged.stamps, marks->stamps, rows * sizeof(uint64_t));
    // After shrinking, the summaries must not point past the last word.
    const uint64_t kept = rows ? rows_in_word(0, 0, words) : 0;
    staged.dirty = marks->dirty & kept;
    staged.latched = marks->latched & kept;
    staged.newest = marks->newest;
    weft__release(&world->memory, marks->block, weft__marks_size(match, old_capacity));
    *marks = staged;
}

static bool resize_only_chunk(weft_world *world, struct archetype *archetype, uint32_t capacity) {
    struct chunk *const chunk = chunk_at(world, archetype, 0);
    const uint32_t old_capacity = archetype->capacity, old_bytes = archetype->chunk_bytes;
    const uint32_t old_words = archetype->words;
    const uint64_t *const old_masks = mask_of(chunk, 0);
    uint32_t old_offsets[WEFT_MAX_ENTITY_COMPONENTS];
    const uint32_t columns = archetype->column_count;
    for (uint32_t i = 0; i < columns; i++) old_offsets[i] = archetype->columns[i].offset;

    lay_out(world, archetype, capacity);
    char *const data = data_create(world, archetype), *const old = chunk->data;
    if (!data || !stage_marks(world, archetype, capacity)) {
        weft__release(&world->memory, data, archetype->chunk_bytes);
        lay_out(world, archetype, old_capacity);
        return false;
    }
    chunk->data = data;
    chunk->dirty = true;
    memcpy(data, old, chunk->count * sizeof(weft_entity));
    for (uint32_t i = 0; i < columns; i++) {
        memcpy(value_at(chunk, i, 0), old + old_offsets[i],
               (size_t)chunk->count * archetype->columns[i].size);
    }
    for (uint32_t i = 0; i <= columns; i++) {
        memcpy(mask_of(chunk, i), old_masks + (size_t)i * old_words,
               words_for(chunk->count) * sizeof(uint64_t));
    }
    weft__release(&world->memory, world->outgrown, world->outgrown_size);
    world->outgrown = old;
    world->outgrown_size = old_bytes;
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        adopt_marks(world, archetype->watches.at[i], chunk->count, old_capacity);
    }
    return true;
}

static uint32_t capacity_for(const struct archetype *archetype, size_t rows) {
    size_t row_size = sizeof(weft_entity), capacity = 1;
    for (uint32_t i = 0; i < archetype->column_count; i++) row_size += archetype->columns[i].size;
    while (capacity < rows || capacity * 2 * row_size <= FIRST_CHUNK_BYTES) capacity *= 2;
    return (uint32_t)min_size(capacity, archetype->rows_per_chunk);
}

weft_status weft__chunks_reserve(weft_world *world, struct archetype *archetype, size_t rows) {
    if (rows <= (size_t)archetype->capacity * archetype->chunks.count) return WEFT_OK;
    const uint32_t capacity = capacity_for(archetype, rows);
    if (!archetype->chunks.count) {
        lay_out(world, archetype, capacity);
    } else if (capacity > archetype->capacity && !resize_only_chunk(world, archetype, capacity)) {
        return weft__no_memory(world, "grow a chunk");
    }
    while (rows > (size_t)archetype->capacity * archetype->chunks.count) {
        if (world->chunks.count == MAX_CHUNKS && world->free_chunk == NO_INDEX) {
            return weft__fail(world, WEFT_ERR_LIMIT,
                              "the world has its limit of %d chunks; raise "
                              "its chunk_size, or compact it",
                              MAX_CHUNKS);
        }
        if (!add_chunk(world, archetype)) return weft__no_memory(world, "make a chunk");
    }
    return WEFT_OK;
}

void weft__chunks_trim(weft_world *world, struct archetype *archetype) {
    while (archetype->chunks.count > archetype->used_chunks) drop_last_chunk(world, archetype);
    for (uint32_t i = 0; i < archetype->used_chunks; i++) {
        struct chunk *const chunk = chunk_at(world, archetype, i);
        if (!has_tags(chunk)) weft__tags_free(world, chunk);
    }
    const uint32_t capacity = capacity_for(archetype, archetype->count);
    // Without the memory for a smaller chunk, the larger one serves.
    if (archetype->used_chunks == 1 && capacity < archetype->capacity) {
        (void)resize_only_chunk(world, archetype, capacity);
    }
}

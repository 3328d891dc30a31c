// Making and dropping chunks, with their watchers' marks. All of an archetype's chunks and marks
// always have its `capacity`.
#include "ecs/storage/chunk.h"

#include "ecs/core/check.h"
#include "ecs/storage/accessor.h"
#include "ecs/storage/ids.h"
#include "ecs/storage/slab.h"
#include "ecs/storage/tags.h"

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
    WEFT_ASSERT(chunk->archetype == archetype && chunk->index == archetype->chunks.count);
    weft__tags_free(world, chunk);
    weft__slab_leave(world, chunk);
    *chunk = (struct chunk){.index = world->free_chunk};
    mark_dirty(chunk);
    world->free_chunk = id;
}

static bool add_chunk(weft_world *world, struct archetype *archetype) {
    if (!VEC_ROOM(&world->memory, archetype->chunks) || !VEC_ROOM(&world->memory, world->chunks) ||
        !weft__accessors_reserve(world))
        return false;
    struct chunk chunk = {.archetype = archetype, .index = archetype->chunks.count};
    if (!weft__slab_join(world, &chunk)) return false;
    uint32_t id = world->free_chunk;
    if (id == NO_INDEX) {
        id = world->chunks.count++;
    } else {
        world->free_chunk = world->chunks.at[id].index;
    }
    world->chunks.at[id] = chunk;
    weft__accessors_follow_chunk(world, &world->chunks.at[id]);
    archetype->chunks.at[archetype->chunks.count++] = id;
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        if (weft__marks_reserve(world, archetype->watches.at[i])) continue;
        drop_last_chunk(world, archetype);
        return false;
    }
    return true;
}

static void unstage_marks(weft_world *world, const struct archetype *archetype, uint32_t staged,
                          uint32_t capacity) {
    while (staged--) {
        const struct match *const match = archetype->watches.at[staged];
        weft__release(&world->memory, match->marks.at[1].block, weft__marks_size(match, capacity));
    }
}

/// Leaves the new marks of each watcher in the entry past its only used one.
static bool stage_marks(weft_world *world, const struct archetype *archetype, uint32_t capacity) {
    for (uint32_t staged = 0; staged < archetype->watches.count; staged++) {
        struct match *const match = archetype->watches.at[staged];
        if (VEC_ROOM(&world->memory, match->marks)) {
            match->marks.at[1] = marks_create(world, match, capacity);
            if (match->marks.at[1].block) continue;
        }
        unstage_marks(world, archetype, staged, capacity);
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
    staged.captured = marks->captured & kept;
    staged.newest = marks->newest;
    weft__release(&world->memory, marks->block, weft__marks_size(match, old_capacity));
    *marks = staged;
}

/// For an archetype with one slab, and with one chunk if the capacity is to change.
static bool resize(weft_world *world, struct archetype *archetype, struct extent extent) {
    const uint32_t old_capacity = archetype->capacity;
    WEFT_ASSERT(archetype->chunks.count <= archetype->slab_chunks);
    if (extent.capacity == old_capacity) return weft__slab_resize(world, archetype, extent);
    if (!stage_marks(world, archetype, extent.capacity)) return false;
    if (!weft__slab_resize(world, archetype, extent)) {
        unstage_marks(world, archetype, archetype->watches.count, extent.capacity);
        return false;
    }
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        adopt_marks(world, archetype->watches.at[i], chunk_at(world, archetype, 0)->count,
                    old_capacity);
    }
    return true;
}

static bool is_smaller(struct extent a, struct extent b) {
    return a.capacity < b.capacity || a.chunks < b.chunks;
}

weft_status weft__chunks_reserve(weft_world *world, struct archetype *archetype, size_t rows) {
    if (rows <= (size_t)archetype->capacity * archetype->chunks.count) return WEFT_OK;
    const struct extent extent = weft__extent_for(archetype, rows);
    if (!archetype->chunks.count) weft__slab_lay_out(archetype, extent);
    if (is_smaller(extent_of(archetype), extent) && !resize(world, archetype, extent))
        return weft__no_memory(world, "grow a chunk");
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
    const struct extent extent = weft__extent_for(archetype, archetype->count);
    // Without the memory for a smaller slab, the larger one serves.
    if (archetype->used_chunks && is_smaller(extent, extent_of(archetype)))
        (void)resize(world, archetype, extent);
}

/// Gives a chunk the id of a free entry.
static void renumber(weft_world *world, struct chunk *chunk, uint32_t id) {
    world->chunks.at[id] = *chunk;
    chunk->archetype->chunks.at[chunk->index] = id;
    for (uint32_t row = 0; row < chunk->count; row++) {
        const weft_entity entity = entities_of(chunk)[row];
        put_record(world, (uint32_t)entity,
                   (struct record){(uint32_t)(entity >> 32), id << ROW_BITS | row});
    }
    mark_dirty(&world->chunks.at[id]);
    weft__accessors_follow_chunk(world, &world->chunks.at[id]);
    chunk->archetype = NULL;
}

void weft__chunks_renumber(weft_world *world) {
    struct chunk *const chunks = world->chunks.at;
    uint32_t count = world->chunks.count;
    for (uint32_t id = 0; id < count; id++) {
        while (id < count && !chunks[id].archetype) {
            if (chunks[--count].archetype) renumber(world, &chunks[count], id);
        }
    }
    world->chunks.count = count;
    world->free_chunk = NO_INDEX;
    VEC_SHRINK(&world->memory, world->chunks);
}

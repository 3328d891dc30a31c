// A chunk's tags: one mask for each tag that some row of it has, so other tags cost it nothing.
#include "ecs/storage/tags.h"

static size_t tags_size(const struct chunk *chunk, size_t capacity) {
    return sizeof(struct chunk_tags) +
           capacity * (sizeof(uint32_t) + tag_words(chunk->archetype) * sizeof(uint64_t));
}

static uint32_t find(const struct chunk *chunk, uint32_t tag) {
    const uint32_t count = chunk->tags ? chunk->tags->count : 0;
    for (uint32_t nth = 0; nth < count; nth++) {
        if (chunk->tags->ids[nth] == tag) return nth;
    }
    return NO_INDEX;
}

uint64_t *weft__tag_mask(const struct chunk *chunk, uint32_t tag) {
    const uint32_t nth = find(chunk, tag);
    return nth == NO_INDEX ? NULL : tag_mask_at(chunk, nth);
}

void weft__tags_free(weft_world *world, struct chunk *chunk) {
    if (!chunk->tags) return;
    weft__release(&world->memory, chunk->tags, tags_size(chunk, chunk->tags->capacity));
    chunk->tags = NULL;
}

bool weft__tags_reserve(weft_world *world, struct chunk *chunk, uint32_t more) {
    const uint32_t count = chunk->tags ? chunk->tags->count : 0;
    if (count + more <= (chunk->tags ? chunk->tags->capacity : 0)) return true;
    const uint32_t capacity = (count + more) * 2;
    struct chunk grown = *chunk;
    grown.tags = weft__allocate(&world->memory, tags_size(chunk, capacity), sizeof(uint64_t));
    if (!grown.tags) return false;
    grown.tags->count = count;
    grown.tags->capacity = capacity;
    if (count) {
        memcpy(grown.tags->ids, chunk->tags->ids, count * sizeof(uint32_t));
        memcpy(tag_mask_at(&grown, 0), tag_mask_at(chunk, 0),
               (size_t)count * tag_words(chunk->archetype) * sizeof(uint64_t));
    }
    weft__tags_free(world, chunk);
    chunk->tags = grown.tags;
    return true;
}

uint32_t weft__tags_on(struct place place) {
    if (!has_tags(place.chunk)) return 0;
    const size_t words = tag_words(place.chunk->archetype);
    const uint64_t *const first = tag_mask_at(place.chunk, 0) + place.row / 64;
    uint32_t count = 0;
    for (size_t at = 0; at < place.chunk->tags->count * words; at += words)
        count += (first[at] & row_bit(place.row)) != 0;
    return count;
}

/// Clears a bit. If that empties the mask, the last tag takes its place.
static void clear(struct place place, uint32_t nth) {
    const uint32_t words = tag_words(place.chunk->archetype);
    uint64_t *const mask = tag_mask_at(place.chunk, nth);
    put_bit(&mask[place.row / 64], place.row, false);
    if (mask[place.row / 64]) return;
    for (uint32_t word = 0; word < words; word++) {
        if (mask[word]) return;
    }
    const uint32_t last = --place.chunk->tags->count;
    place.chunk->tags->ids[nth] = place.chunk->tags->ids[last];
    memmove(mask, tag_mask_at(place.chunk, last), words * sizeof *mask);
}

void weft__tag_put(struct place place, uint32_t tag, bool present) {
    struct chunk *const chunk = place.chunk;
    uint32_t nth = find(chunk, tag);
    mark_dirty(chunk);
    if (!present) {
        if (nth != NO_INDEX) clear(place, nth);
        return;
    }
    if (nth == NO_INDEX) {
        WEFT_ASSERT(chunk->tags && chunk->tags->count < chunk->tags->capacity);
        nth = chunk->tags->count++;
        chunk->tags->ids[nth] = tag;
        memset(tag_mask_at(chunk, nth), 0, tag_words(chunk->archetype) * sizeof(uint64_t));
    }
    put_bit(&tag_mask_at(chunk, nth)[place.row / 64], place.row, true);
}

void weft__tags_move(struct place to, struct place from) {
    const size_t words = tag_words(from.chunk->archetype);
    const uint64_t *const first = tag_mask_at(from.chunk, 0) + from.row / 64;
    const uint64_t bit = row_bit(from.row);
    for (uint32_t nth = from.chunk->tags->count; nth--;) {
        if (LIKELY(!(first[nth * words] & bit))) continue;
        if (to.chunk) weft__tag_put(to, from.chunk->tags->ids[nth], true);
        clear(from, nth);
    }
}

const struct named *weft__tag_after(const weft_world *world, struct place place,
                                    const struct named *previous) {
    const struct named *least = NULL;
    for (uint32_t nth = 0; place.chunk->tags && nth < place.chunk->tags->count; nth++) {
        if (!bit_at(tag_mask_at(place.chunk, nth), place.row)) continue;
        const struct named *const tag = named_at(world, KIND_TAG, place.chunk->tags->ids[nth]);
        if (previous && strcmp(tag->name, previous->name) <= 0) continue;
        if (!least || strcmp(tag->name, least->name) < 0) least = tag;
    }
    return least;
}

// Room for the tags that a change set may move. A row takes its tags along, and so does the last
// row when it fills a hole, so any of those tags may reach any chunk that the change set touches.
#include "ecs/change/commit_tags.h"

#include "ecs/core/registry.h"
#include "ecs/storage/tags.h"

struct tag_counts {
    weft_world *world;
    uint64_t *counted;        // A bit for each of the world's tags.
    size_t distinct, longest; // Tags in all, and the most on one row.
    bool reserving;           // It has counted them.
    bool failed;
};

static void count_tag(struct tag_counts *counts, uint32_t tag) {
    counts->distinct += !bit_at(counts->counted, tag);
    put_bit(&counts->counted[tag / 64], tag, true);
}

static void reserve_in(struct tag_counts *counts, struct chunk *chunk) {
    const size_t most = counts->longest * chunk->archetype->rows_per_chunk;
    // A move asks for room for all of a row's tags, whether the chunk has them or not.
    const size_t room = min_size(counts->distinct, most) + counts->longest;
    if (!weft__tags_reserve(counts->world, chunk, (uint32_t)room)) counts->failed = true;
}

/// The row may be one that is yet to be taken, or have no chunk.
static void visit_row(struct tag_counts *counts, struct place place,
                      const struct tag_change *tagging) {
    if (counts->reserving) {
        if (place.chunk) reserve_in(counts, place.chunk);
        return;
    }
    size_t count = 0;
    for (; tagging; tagging = tagging->next, count++) count_tag(counts, tagging->tag);
    const struct chunk_tags *const tags = place.chunk ? place.chunk->tags : NULL;
    for (uint32_t nth = 0; tags && nth < tags->count; nth++) {
        if (!bit_at(tag_mask_at(place.chunk, nth), place.row)) continue;
        count_tag(counts, tags->ids[nth]);
        count++;
    }
    counts->longest = max_size(counts->longest, count);
}

static void visit_rows(struct tag_counts *counts, const struct commit *commit) {
    const weft_world *const world = counts->world;
    for (const struct entity_change *change = commit->changes->first; change;
         change = change->next) {
        if (!change->target || (!change->tags && !commit->row_counts.count)) continue;
        visit_row(counts, locate(world, change->entity), change->tags);
    }
    for (uint32_t i = 0; i < commit->deaths.count; i++) {
        visit_row(counts, locate(world, commit->deaths.at[i]), NULL);
    }
    for (uint32_t i = 0; i < commit->row_counts.count; i++) {
        const struct row_counts row_counts = commit->row_counts.at[i];
        const size_t count = row_counts.archetype->count,
                     per_chunk = row_counts.archetype->capacity;
        for (size_t row = count - min_size(count, row_counts.out); row < count + row_counts.in;
             row++) {
            struct chunk *const chunk =
                chunk_at(world, row_counts.archetype, (uint32_t)(row / per_chunk));
            visit_row(counts, (struct place){chunk, (uint32_t)(row % per_chunk)}, NULL);
        }
    }
}

bool weft__commit_reserve_tags(const struct commit *commit) {
    weft_world *const world = commit->world;
    const uint32_t words = words_for(count_of_kind(world, KIND_TAG));
    if (!words) return true;
    struct tag_counts counts = {.world = world, .counted = NEW(&world->memory, uint64_t, words)};
    if (!counts.counted) return false;
    visit_rows(&counts, commit);
    counts.reserving = true;
    if (counts.distinct) visit_rows(&counts, commit);
    DELETE(&world->memory, counts.counted, words);
    return !counts.failed;
}

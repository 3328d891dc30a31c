// Room for the tags that a batch may move. A row takes its tags along, and so does the last row
// when it fills a hole, so any of those tags may reach any chunk that the batch touches.
#include "ecs/change/change_set.h"

struct census {
    weft_world *world;
    uint64_t *counted;        // A bit for each of the world's tags.
    size_t distinct, longest; // Tags in all, and the most on one row.
    bool reserving;           // It has counted them.
    bool failed;
};

static void count_tag(struct census *census, uint32_t tag) {
    census->distinct += !bit_at(census->counted, tag);
    put_bit(&census->counted[tag / 64], tag, true);
}

static void reserve_in(struct census *census, struct chunk *chunk) {
    const size_t most = census->longest * chunk->archetype->rows_per_chunk;
    // A move asks for room for all of a row's tags, whether the chunk has them or not.
    const size_t room = min_size(census->distinct, most) + census->longest;
    if (!weft__tags_reserve(census->world, chunk, (uint32_t)room)) census->failed = true;
}

/// The row may be one that is yet to be taken, or have no chunk.
static void visit_row(struct census *census, struct place place, const struct tag_change *change) {
    if (census->reserving) {
        if (place.chunk) reserve_in(census, place.chunk);
        return;
    }
    size_t count = 0;
    for (; change; change = change->next, count++) count_tag(census, change->tag);
    const struct chunk_tags *const tags = place.chunk ? place.chunk->tags : NULL;
    for (uint32_t nth = 0; tags && nth < tags->count; nth++) {
        if (!bit_at(tag_mask_at(place.chunk, nth), place.row)) continue;
        count_tag(census, tags->ids[nth]);
        count++;
    }
    census->longest = max_size(census->longest, count);
}

static void visit_rows(struct census *census, const struct commit *commit) {
    const weft_world *const world = census->world;
    for (const struct draft *draft = commit->batch->first; draft; draft = draft->next) {
        if (!draft->target || (!draft->tags && !commit->traffic.count)) continue;
        visit_row(census, locate(world, draft->entity), draft->tags);
    }
    for (uint32_t i = 0; i < commit->deaths.count; i++) {
        visit_row(census, locate(world, commit->deaths.at[i]), NULL);
    }
    for (uint32_t i = 0; i < commit->traffic.count; i++) {
        const struct traffic traffic = commit->traffic.at[i];
        const size_t count = traffic.archetype->count, per_chunk = traffic.archetype->capacity;
        for (size_t row = count - min_size(count, traffic.out); row < count + traffic.in; row++) {
            struct chunk *const chunk =
                chunk_at(world, traffic.archetype, (uint32_t)(row / per_chunk));
            visit_row(census, (struct place){chunk, (uint32_t)(row % per_chunk)}, NULL);
        }
    }
}

bool weft__commit_reserve_tags(const struct commit *commit) {
    weft_world *const world = commit->world;
    const uint32_t words = words_for(count_of_kind(world, KIND_TAG));
    if (!words) return true;
    struct census census = {.world = world, .counted = NEW(&world->memory, uint64_t, words)};
    if (!census.counted) return false;
    visit_rows(&census, commit);
    census.reserving = true;
    if (census.distinct) visit_rows(&census, commit);
    DELETE(&world->memory, census.counted, words);
    return !census.failed;
}

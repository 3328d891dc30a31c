// What watching queries know of each row: membership, changes and stamps.
#ifndef WEFT_ECS_STORAGE_WATCH_H
#define WEFT_ECS_STORAGE_WATCH_H

#include "ecs/storage/place.h"

static inline uint64_t outer_stamp(const weft_world *world) {
    return world->clock + world->bias;
}

/// Whether the query's hooks wait for the end of the commands that are being applied. Its rows'
/// `members` bits then stay as they are.
static inline bool is_deferred(const weft_query *query) {
    return query->exits && query->world->change.deferring;
}

static inline void stamp_rows(struct chunk_marks *marks, size_t word, uint64_t bits,
                              uint64_t stamp) {
    // Systems that run together store the same outer stamp, and only one of them writes a
    // component's own stamps.
    EACH_BIT(bit, bits) STORE(marks->stamps[word * 64 + bit], stamp);
    if (LOAD(marks->word_stamps[word]) < stamp) STORE(marks->word_stamps[word], stamp);
    if (LOAD(marks->newest) < stamp) STORE(marks->newest, stamp);
}

/// Joins a match to its archetype's watchers, with every row changed and none a member. Ending is
/// safe after a failed beginning.
bool weft__watch_begin(struct match *match);
void weft__watch_end(struct match *match);

/// Makes a chunk's marks those of a new watcher. Stamps become the present.
void weft__watch_reset(const struct match *match, const struct chunk *chunk);

/// A watching query's match where the entity is, or NULL.
const struct match *weft__watch_at(const weft_query *query, struct place place);

/// Who wrote, and whether other systems may be running.
struct writer {
    uint64_t stamp;
    const weft_query *ignored_watcher; // This watcher is not told of the write.
    bool shared;
    uint64_t behind; // How far the clock has moved on since the write, if it is made out of order.
};

/// Tells the column's watchers that these rows of one word were written.
void weft__mark_written(const struct chunk *chunk, uint32_t column, size_t word, uint64_t bits,
                        struct writer writer);

/// Marks a watched column's row, if the only watcher is a system that is to hear of it.
ALWAYS_INLINE bool mark_sole_unless(const weft_query *ignored_watcher, struct place place) {
    const struct archetype *const archetype = place.chunk->archetype;
    const struct match *const match = archetype->watches.at[0];
    struct chunk_marks *const marks = &match->marks.at[place.chunk->index];
    if (archetype->watches.count != 1 || match->query == ignored_watcher || marks->stamps)
        return false;
    marks->words[place.row / 64].written |= row_bit(place.row);
    marks->dirty |= row_bit(place.row / 64);
    return true;
}

ALWAYS_INLINE bool mark_sole(const weft_world *world, struct place place) {
    return mark_sole_unless(world->change.ignored_watcher, place);
}

/// For a write by the world's owner, which has advanced the clock.
static inline void mark_row(const weft_world *world, struct place place, uint32_t column) {
    mark_column(place.chunk, column);
    if (!place.chunk->archetype->columns[column].watched || mark_sole(world, place)) return;
    weft__mark_written(place.chunk, column, place.row / 64, row_bit(place.row),
                       (struct writer){world->clock, world->change.ignored_watcher, false, 0});
}

/// Flips an enable bit from a running system. Hooks hear of it in weft__settle_toggles().
void weft__toggle_shared(weft_world *world, struct place place, uint32_t column, bool enable,
                         struct writer writer);

/// Brings the row's membership up to date in the watchers whose `test_bloom` meets `bloom`, or in
/// all for EVERY_WATCHER, and adds the hooks that are due to the world's `firing`.
#define EVERY_WATCHER UINT64_MAX
void weft__update_membership(weft_world *world, struct place place, uint64_t bloom);
/// The same, for a change that the clock has moved on from by `behind`.
void weft__update_membership_behind(weft_world *world, struct place place, uint64_t bloom,
                                    uint64_t behind);

/// Moves a row's marks. Watchers that the row leaves behind (all, if `to.chunk` is NULL) get their
/// exits added to `firing`.
void weft__marks_move(weft_world *world, struct place to, struct place from);

/// Turns a chunk's pending changes into the running system's changed set; true if it has any rows.
bool weft__capture_chunk(const struct match *match, struct chunk *chunk);
bool weft__capture_changes(const weft_query *query);

#endif

// Marks on rows. Running systems only ever add to another system's marks, and the plan keeps them
// apart from that system; all else here is done by the world's owner.
#include "ecs/storage/watch.h"

#include "ecs/core/check.h"
#include "ecs/storage/chunk.h"
#include "ecs/storage/column_cache.h"
#include "ecs/storage/filter.h"
#include "ecs/storage/stream.h"

static bool listens_to(const weft_query *query, uint32_t component) {
    for (uint32_t i = 0; i < query->changed_count; i++) {
        if (query->changed[i] == component) return true;
    }
    return false;
}

static void flag_columns(const struct match *match) {
    for (uint32_t i = 0; i < match->query->changed_count; i++) {
        const uint32_t column = column_of(match->archetype, match->query->changed[i]);
        if (column != NO_COLUMN) match->archetype->columns[column].watched = true;
    }
}

void weft__watch_reset(const struct match *match, const struct chunk *chunk) {
    const weft_query *const query = match->query;
    struct chunk_marks *const marks = &match->marks.at[chunk->index];
    memset(marks->block, 0, weft__marks_size(match, match->archetype->capacity));
    marks->dirty = marks->captured = marks->newest = 0;
    const uint64_t now =
        query->watching & WATCH_SINCE ? outer_stamp(query->world) : query->world->clock;
    for (uint32_t word = 0; word < words_for(chunk->count); word++) {
        marks->dirty |= row_bit(word);
        if (marks->stamps) stamp_rows(marks, word, rows_in_word(word, 0, chunk->count), now);
    }
}

bool weft__watch_begin(struct match *match) {
    weft_world *const world = match->query->world;
    struct archetype *const archetype = match->archetype;
    if (!LIST_ROOM(&world->memory, archetype->watches) || !weft__marks_reserve(world, match))
        return false;
    uint32_t position = archetype->watches.count;
    while (position && archetype->watches.at[position - 1]->query->serial > match->query->serial)
        position--;
    VEC_INSERT(archetype->watches, position, match);
    flag_columns(match);
    weft__column_cache_fill(archetype);
    for (uint32_t index = 0; index < archetype->used_chunks; index++) {
        struct chunk *const chunk = chunk_at(world, archetype, index);
        mark_bits(chunk);
        weft__watch_reset(match, chunk);
    }
    return true;
}

static bool has_listener(const struct archetype *archetype, uint32_t component) {
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        if (listens_to(archetype->watches.at[i]->query, component)) return true;
    }
    return false;
}

void weft__watch_end(struct match *match) {
    struct archetype *const archetype = match->archetype;
    const weft_query *const query = match->query;
    weft__marks_trim(query->world, match, 0);
    LIST_ERASE(archetype->watches, match);
    for (uint32_t i = 0; i < query->changed_count; i++) {
        const uint32_t column = column_of(archetype, query->changed[i]);
        if (column != NO_COLUMN)
            archetype->columns[column].watched = has_listener(archetype, query->changed[i]);
    }
    if (query->changed_count || !archetype->watches.count) weft__column_cache_fill(archetype);
}

const struct match *weft__watch_at(const weft_query *query, struct place place) {
    for (uint32_t i = 0; place.chunk && i < place.chunk->archetype->watches.count; i++) {
        const struct match *const match = place.chunk->archetype->watches.at[i];
        if (match->query == query) return match;
    }
    return NULL;
}

void weft__mark_written(const struct chunk *chunk, uint32_t column, size_t word, uint64_t bits,
                        struct writer writer) {
    const struct archetype *const archetype = chunk->archetype;
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        const struct match *const match = archetype->watches.at[i];
        const weft_query *const query = match->query;
        if (query == writer.ignored_watcher ||
            !listens_to(query, archetype->columns[column].component))
            continue;
        struct chunk_marks *const marks = &match->marks.at[chunk->index];
        if (marks->stamps) {
            stamp_rows(marks, word, bits,
                       query->watching & WATCH_SINCE ? outer_stamp(query->world) - writer.behind
                                                     : writer.stamp);
        } else if (writer.shared) {
            share_bits(&marks->words[word].written, bits);
            share_bits(&marks->dirty, row_bit(word));
        } else {
            marks->words[word].written |= bits;
            marks->dirty |= row_bit(word);
        }
    }
}

static bool tests(const struct match *match, uint32_t column) {
    for (uint32_t i = 0; i < match->query->term_count; i++) {
        if (match->terms[i].column == column) return true;
    }
    return false;
}

void weft__toggle_shared(weft_world *world, struct place place, uint32_t column, bool enable,
                         struct writer writer) {
    struct chunk *const chunk = place.chunk;
    struct archetype *const archetype = chunk->archetype;
    const size_t word = place.row / 64;
    if (is_masked(chunk, column, place.row) != enable) return;
    // Atomic, because views of one chunk may share a word.
    __atomic_fetch_xor(&mask_of(chunk, column)[word], row_bit(place.row), __ATOMIC_RELAXED);
    __atomic_fetch_add(&chunk->masked, enable ? UINT32_MAX : 1, __ATOMIC_RELAXED);
    mark_bits(chunk);
    if (archetype->columns[column].watched) {
        weft__mark_written(chunk, column, word, row_bit(place.row), writer);
    }
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        const struct match *const match = archetype->watches.at[i];
        if (!tests(match, column)) continue;
        if (match->query->watching & WATCH_CHANGES)
            share_bits(&match->marks.at[chunk->index].dirty, row_bit(word));
        share_bits(&chunk->toggled, row_bit(word));
        share_flag(&archetype->toggled);
        share_flag(&world->toggled);
    }
}

static void schedule(weft_world *world, weft_query *query, bool enter) {
    if (enter ? query->on_enter : query->on_exit) {
        WEFT_ASSERT(world->change.firing.count < world->change.firing.capacity);
        world->change.firing.at[world->change.firing.count++] = (struct firing){query, enter, 0};
    }
}

void weft__update_membership(weft_world *world, struct place place, uint64_t bloom) {
    weft__update_membership_behind(world, place, bloom, 0);
}

void weft__update_membership_behind(weft_world *world, struct place place, uint64_t bloom,
                                    uint64_t behind) {
    const struct archetype *const archetype = place.chunk->archetype;
    const size_t word = place.row / 64;
    const uint64_t bit = row_bit(place.row);
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        const struct match *const match = archetype->watches.at[i];
        weft_query *const query = match->query;
        if (bloom != EVERY_WATCHER && !(query->test_bloom & bloom)) continue;
        struct chunk_marks *const marks = &match->marks.at[place.chunk->index];
        const bool matches = row_matches(match, place);
        if (marks->words && !matches) marks->words[word].seen &= ~bit;
        if (marks->words && matches && !(marks->words[word].seen & bit))
            marks->dirty |= row_bit(word);
        if (!marks->members || is_deferred(query) || matches == !!(marks->members[word] & bit))
            continue;
        marks->members[word] ^= bit;
        if (matches && marks->stamps) stamp_rows(marks, word, bit, outer_stamp(world) - behind);
        schedule(world, query, matches);
    }
}

static void copy_marks(struct chunk_marks *to, uint32_t to_row, const struct chunk_marks *from,
                       uint32_t from_row) {
    const uint64_t from_bit = row_bit(from_row), word_bit = row_bit(to_row / 64);
    if (from->members) put_bit(&to->members[to_row / 64], to_row, bit_at(from->members, from_row));
    if (from->stamps) stamp_rows(to, to_row / 64, row_bit(to_row), from->stamps[from_row]);
    if (!from->words) return;
    const struct word_marks source = from->words[from_row / 64];
    struct word_marks *const target = &to->words[to_row / 64];

    put_bit(&target->seen, to_row, source.seen & from_bit);
    put_bit(&target->written, to_row, source.written & from_bit);
    if ((source.written | ~source.seen) & from_bit) to->dirty |= word_bit;
    // A structural system may move the rows of its own changed set.
    if (!(from->captured & row_bit(from_row / 64))) return;
    if (!(to->captured & word_bit)) target->fresh = target->touched = 0;
    to->captured |= word_bit;
    put_bit(&target->fresh, to_row, source.fresh & from_bit);
    put_bit(&target->touched, to_row, source.touched & from_bit);
}

/// Without memory to list the exit, it fires at once.
static bool defer_exit(weft_world *world, const weft_query *query, weft_entity entity) {
    if (!is_deferred(query)) return false;
    struct stream *const exits = query->exits;
    if (weft__stream_reserve(world, exits, 1)) {
        exits->entities[exits->end++ - exits->base] = entity;
        return true;
    }
    const weft_status status = weft__no_memory(world, "defer a hook");
    if (!world->change.pending_error) world->change.pending_error = status;
    return false;
}

void weft__marks_move(weft_world *world, struct place to, struct place from) {
    const struct archetype *const source = from.chunk->archetype;
    const struct archetype *const target = to.chunk ? to.chunk->archetype : NULL;
    const uint32_t target_count = target ? target->watches.count : 0;
    const uint64_t keep = ~row_bit(from.row);
    for (uint32_t i = 0, j = 0; i < source->watches.count; i++) {
        const struct match *const match = source->watches.at[i];
        const struct chunk_marks *const marks = &match->marks.at[from.chunk->index];
        while (j < target_count && target->watches.at[j]->query->serial < match->query->serial) j++;
        if (j < target_count && target->watches.at[j]->query == match->query) {
            copy_marks(&target->watches.at[j]->marks.at[to.chunk->index], to.row, marks, from.row);
        } else if (marks->members && bit_at(marks->members, from.row)) {
            if (!defer_exit(world, match->query, entities_of(from.chunk)[from.row]))
                schedule(world, match->query, false);
        }
        if (marks->members) marks->members[from.row / 64] &= keep;
        if (!marks->words) continue;
        struct word_marks *const bits = &marks->words[from.row / 64];
        bits->seen &= keep;
        bits->written &= keep;
        bits->fresh &= keep;
        bits->touched &= keep;
    }
}

/// With no filter, every row matches.
ALWAYS_INLINE uint64_t capture_words(const struct chunk_marks *marks, uint32_t rows,
                                     const struct filter *filter) {
    struct word_marks *const words = marks->words;
    uint64_t captured = 0;
    EACH_BIT(word, marks->dirty) {
        const uint64_t matching = filter             ? filter_word(filter, word)
                                  : word * 64 < rows ? rows_in_word(word, 0, rows)
                                                     : 0;
        const struct word_marks bits = {.seen = matching,
                                        .fresh = matching & ~words[word].seen,
                                        .touched = matching & words[word].written};
        words[word] = bits;
        captured |= (uint64_t)((bits.fresh | bits.touched) != 0) << word;
    }
    return captured;
}

NO_INLINE static uint64_t capture_filtered(const struct match *match, const struct chunk *chunk) {
    struct filter filter;
    filter_init(&filter, match, chunk);
    return capture_words(&match->marks.at[chunk->index], chunk->count, &filter);
}

ALWAYS_INLINE bool capture_chunk(const struct match *match, struct chunk_marks *marks,
                                 struct chunk *chunk) {
    marks->captured = 0;
    if (!marks->dirty) return false;
    marks->captured = match->plain && is_plain(chunk) ? capture_words(marks, chunk->count, NULL)
                                                      : capture_filtered(match, chunk);
    marks->dirty = 0;
    mark_bits(chunk);
    return marks->captured != 0;
}

bool weft__capture_chunk(const struct match *match, struct chunk *chunk) {
    return capture_chunk(match, &match->marks.at[chunk->index], chunk);
}

bool weft__capture_changes(const weft_query *query) {
    bool any = false;
    for (uint32_t i = 0; i < query->active.count; i++) {
        const struct match *const match = query->active.at[i];
        // Spare chunks too: a structural system may move rows into one.
        for (uint32_t index = 0; index < match->marks.count; index++) {
            any |= capture_chunk(match, &match->marks.at[index],
                                 chunk_at(query->world, match->archetype, index));
        }
    }
    return any;
}

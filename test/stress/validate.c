// The invariants of ecs/core/state.h, each worked out again by the plainest means, row by row.
#include "test/stress/validate.h"

#include "ecs/core/archetype_order.h"
#include "ecs/storage/accessor.h"
#include "ecs/storage/column_cache.h"
#include "ecs/storage/edge.h"
#include "ecs/storage/ids.h"
#include "ecs/storage/pair_lists.h"
#include "ecs/storage/query.h"
#include "ecs/storage/tags.h"

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) return "the world breaks " #condition;                                   \
    } while (0)

#define CHECK(call)                                                                                \
    do {                                                                                           \
        const char *const flaw = (call);                                                           \
        if (flaw) return flaw;                                                                     \
    } while (0)

static uint64_t live_rows(const struct chunk *chunk, uint32_t word) {
    return word * 64 < chunk->count ? rows_in_word(word, 0, chunk->count) : 0;
}

static const char *records_flaw(const weft_world *world) {
    uint32_t alive = 0, free_slots = 0, retired = 0;
    for (uint32_t slot = 0; slot < world->records.count; slot++) {
        alive += world->records.at[slot].generation & 1;
        retired += !world->records.at[slot].generation;
    }
    const uint32_t recent = world->recent_slots.count;
    for (uint32_t slot = first_free_slot(world); slot != NO_INDEX;
         slot = world->records.at[slot].place) {
        REQUIRE(free_slots >= recent || slot == world->recent_slots.at[recent - 1 - free_slots]);
        REQUIRE(free_slots != recent || slot == world->older_slot);
        REQUIRE(slot < world->records.count && ++free_slots <= world->records.count);
        REQUIRE(world->records.at[slot].generation && !(world->records.at[slot].generation & 1));
    }
    REQUIRE(alive == world->alive && alive <= world->max_entities);
    REQUIRE(alive + free_slots + retired == world->records.count);
    return NULL;
}

/// Gives every second component an accessor, which must then follow the rest of the program.
static const char *accessors_flaw(const weft_world *world) {
    for (uint32_t i = 0; i < world->registries[KIND_COMPONENT].items.count; i++) {
        const weft_accessor *const accessor =
            i % 2 ? NULL : weft__accessor_of((weft_world *)world, i);
        for (uint32_t slot = 0; accessor && slot < world->records.count; slot++) {
            const weft_entity entity = (weft_entity)world->records.at[slot].generation << 32 | slot;
            const struct place place = locate(world, entity);
            REQUIRE(weft_accessor_get(accessor, entity) ==
                    (presence_at(place, i) == WEFT_ENABLED ? raw_value(place, i) : NULL));
        }
    }
    return NULL;
}

static const char *tags_flaw(const struct chunk *chunk) {
    for (uint32_t nth = 0; chunk->tags && nth < chunk->tags->count; nth++) {
        REQUIRE(chunk->tags->count <= chunk->tags->capacity);
        uint64_t any_row = 0;
        for (uint32_t word = 0; word < tag_words(chunk->archetype); word++) {
            REQUIRE(!(tag_mask_at(chunk, nth)[word] & ~live_rows(chunk, word)));
            any_row |= tag_mask_at(chunk, nth)[word];
        }
        REQUIRE(any_row);
        for (uint32_t other = 0; other < nth; other++)
            REQUIRE(chunk->tags->ids[other] != chunk->tags->ids[nth]);
    }
    return NULL;
}

static const char *chunk_flaw(const weft_world *world, const struct chunk *chunk) {
    const struct archetype *const archetype = chunk->archetype;
    REQUIRE(chunk->count <= archetype->capacity && !chunk->toggled);
    for (uint32_t row = 0; row < chunk->count; row++) {
        const struct place place = locate(world, entities_of(chunk)[row]);
        REQUIRE(place.chunk == chunk && place.row == row);
    }
    uint32_t masked = 0;
    for (uint32_t column = 0; column <= archetype->column_count; column++) {
        for (uint32_t word = 0; word < archetype->words; word++) {
            REQUIRE(!(mask_of(chunk, column)[word] & ~live_rows(chunk, word)));
            masked += count_bits(mask_of(chunk, column)[word]);
        }
        if (column == archetype->column_count) break;
        const struct type *const type =
            &component_at(world, archetype->columns[column].component)->type;
        REQUIRE(!type->size || (uintptr_t)value_at(chunk, column, 0) % type->alignment == 0);
        REQUIRE(value_at(chunk, column, archetype->capacity) <= (char *)mask_of(chunk, 0));
        const uint64_t id =
            world->registries[KIND_COMPONENT].base + archetype->columns[column].component;
        const struct cached_column *const cached = find_column(archetype, id);
        REQUIRE(cached && cached->column == column && cached->size == type->size);
        REQUIRE(cached->offset == archetype->columns[column].offset && cached->owns == type->owns);
        REQUIRE(cached->watched == archetype->columns[column].watched);
        REQUIRE(chunk->masks + cached->mask == mask_of(chunk, column));
    }
    REQUIRE(masked == chunk->masked);
    return tags_flaw(chunk);
}

static bool is_watched(const struct archetype *archetype, uint32_t component) {
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        const weft_query *const query = archetype->watches.at[i]->query;
        for (uint32_t nth = 0; nth < query->changed_count; nth++) {
            if (query->changed[nth] == component) return true;
        }
    }
    return false;
}

static const char *edge_flaw(const struct archetype *from, const struct archetype_edge *edge,
                             uint64_t id) {
    const struct archetype *const to = edge->to, *const larger = edge->adds ? to : from;
    REQUIRE(find_edge(from, id) == edge && find_edge(to, id) && find_edge(to, id)->to == from);
    REQUIRE(to->column_count == (edge->adds ? from->column_count + 1 : from->column_count - 1));
    const struct column odd = larger->columns[edge->column];
    REQUIRE(odd.component == handle_index(id) && odd.component == edge->component);
    REQUIRE(odd.offset == edge->offset && odd.size == edge->size && odd.owns == edge->owns);
    uint32_t copies = 0;
    for (uint32_t i = 0; i < from->column_count; i++) {
        const struct column source = from->columns[i];
        if (source.component == edge->component || !source.size) continue;
        const uint32_t kept = column_of(to, source.component);
        REQUIRE(kept != NO_COLUMN && copies < edge->copy_count);
        const struct column_copy copy = edge->copies[copies++];
        REQUIRE(copy.from == source.offset && copy.to == to->columns[kept].offset &&
                copy.size == source.size);
    }
    REQUIRE(copies == edge->copy_count);
    return NULL;
}

static const char *archetype_flaw(const weft_world *world, const struct archetype *archetype) {
    uint32_t left = archetype->count;
    for (uint32_t index = 0; index < archetype->chunks.count; index++) {
        const struct chunk *const chunk = chunk_at(world, archetype, index);
        REQUIRE(chunk->archetype == archetype && chunk->index == index);
        REQUIRE(chunk->count == min_size(left, archetype->rows_per_chunk));
        REQUIRE((chunk->count != 0) == (index < archetype->used_chunks));
        left -= chunk->count;
        CHECK(chunk_flaw(world, chunk));
    }
    REQUIRE(!left && !archetype->toggled);
    for (uint32_t i = 0; i < archetype->edges.capacity; i++) {
        const struct table_entry entry = archetype->edges.entries[i];
        if (entry.item) CHECK(edge_flaw(archetype, entry.item, entry.hash));
    }
    REQUIRE(archetype->chunks.count < 2 || archetype->capacity == archetype->rows_per_chunk);
    for (uint32_t column = 0; column < archetype->column_count; column++) {
        const struct column *const info = &archetype->columns[column];
        REQUIRE(column_of(archetype, info->component) == column);
        REQUIRE(info->watched == is_watched(archetype, info->component));
        REQUIRE(!column || strcmp(component_name(world, info[-1].component),
                                  component_name(world, info->component)) < 0);
    }
    for (uint32_t i = 1; i < archetype->watches.count; i++)
        REQUIRE(archetype->watches.at[i - 1]->query->serial <
                archetype->watches.at[i]->query->serial);
    return NULL;
}

static bool has_pairs_for(const weft_query *query, uint32_t index, weft_entity entity) {
    const struct relation_term term = relation_term_at(query, index);
    const struct relation *const relation = relation_at(query->world, term.index);
    const uint32_t first = first_pair(relation, BY_SOURCE, entity);
    bool found = false;
    for (uint32_t pair = first; pair; pair = next_pair(relation, BY_SOURCE, pair, first))
        found |= term.kind != WEFT_TERM_RELATED_TO || relation->pairs.at[pair].target == term.other;
    return term.kind == WEFT_TERM_READS_TARGET || found != (term.kind == WEFT_TERM_NOT_RELATED);
}

/// With no place, whether some row of the archetype could match.
static bool would_match(const weft_query *query, const struct archetype *archetype,
                        struct place place) {
    bool all = !place.chunk || query->include_inactive || is_active(place);
    bool wants_any = false, any = false;
    const struct component *const prefab = query->world->hierarchy.prefab;
    bool hidden = prefab && column_of(archetype, prefab->type.named.index) != NO_COLUMN;
    for (uint32_t i = 0; i < query->term_count; i++) {
        const struct query_term term = query->terms[i];
        if (term.kind == WEFT_TERM_OPENS) {
            all &= !place.chunk; // Delivered letters end with their tick.
            continue;
        }
        if (term.kind == WEFT_TERM_TAGGED || term.kind == WEFT_TERM_NOT_TAGGED) {
            all &= !place.chunk || is_tagged(place, term.index) == (term.kind == WEFT_TERM_TAGGED);
            continue;
        }
        if (is_relation_term(term.kind)) {
            all &= !place.chunk || has_pairs_for(query, i, entities_of(place.chunk)[place.row]);
            continue;
        }
        hidden &= !prefab || term.index != prefab->type.named.index;
        const bool present = column_of(archetype, term.index) != NO_COLUMN;
        const bool enabled = place.chunk ? presence_at(place, term.index) == WEFT_ENABLED : present;
        switch (term.kind) {
        case WEFT_TERM_READS:
        case WEFT_TERM_WRITES:
        case WEFT_TERM_REQUIRED: all &= enabled; break;
        case WEFT_TERM_TOGGLES: all &= present; break;
        case WEFT_TERM_EXCLUDED: all &= !present; break;
        case WEFT_TERM_DISABLED: all &= !place.chunk || !enabled; break;
        case WEFT_TERM_ANY_OF: wants_any = true, any |= enabled; break;
        default: break;
        }
    }
    return all && !hidden && any == wants_any;
}

static const char *marks_flaw(const struct match *match, const struct chunk *chunk, uint32_t word,
                              uint64_t matching) {
    const uint32_t watching = match->query->watching;
    const struct chunk_marks *const marks = &match->marks.at[chunk->index];
    const struct word_marks *const bits =
        marks->words ? &marks->words[word] : &(struct word_marks){0};
    REQUIRE(!((bits->seen | bits->written) & ~live_rows(chunk, word)));
    REQUIRE(!(watching & (WATCH_HOOKS | WATCH_SINCE)) || marks->members[word] == matching);
    REQUIRE(!(bits->seen & ~matching));
    const bool has_news = matching & (bits->written | ~bits->seen);
    REQUIRE(!(watching & WATCH_CHANGES) || !has_news || marks->dirty & row_bit(word));
    EACH_BIT(bit, marks->stamps ? matching : 0) {
        REQUIRE(marks->stamps[word * 64 + bit] <= marks->word_stamps[word]);
        REQUIRE(marks->word_stamps[word] <= marks->newest);
    }
    return NULL;
}

static const char *match_flaw(const weft_world *world, const struct match *match, size_t *rows) {
    const struct archetype *const archetype = match->archetype;
    const weft_query *const query = match->query;
    bool listed = false;
    for (uint32_t i = 0; i < archetype->watches.count; i++)
        listed |= archetype->watches.at[i] == match;
    REQUIRE(listed == (query->watching != 0));
    REQUIRE(!listed || match->marks.count >= archetype->chunks.count);
    for (uint32_t index = 0; index < archetype->chunks.count; index++) {
        struct chunk *const chunk = chunk_at(world, archetype, index);
        for (uint32_t word = 0; word < archetype->words; word++) {
            uint64_t matching = 0;
            EACH_BIT(bit, live_rows(chunk, word)) {
                const struct place place = {chunk, (uint32_t)(word * 64 + bit)};
                matching |= (uint64_t)would_match(query, archetype, place) << bit;
            }
            *rows += (size_t)__builtin_popcountll(matching);
            if (listed) CHECK(marks_flaw(match, chunk, word, matching));
        }
    }
    return NULL;
}

static const char *query_flaw(const weft_world *world, const weft_query *query) {
    uint32_t suitable = 0;
    size_t rows = 0;
    for (uint32_t i = 0; i < world->archetypes.count; i++)
        suitable += would_match(query, world->archetypes.at[i], (struct place){0});
    REQUIRE(suitable == query->matches.count);
    for (uint32_t i = 0; i < query->matches.count; i++) {
        struct match *const *const match = &query->matches.at[i];
        REQUIRE(would_match(query, match[0]->archetype, (struct place){0}));
        REQUIRE(!i || i + query->unsorted >= query->matches.count ||
                weft__archetype_compare(world, match[-1]->archetype, match[0]->archetype) < 0);
        CHECK(match_flaw(world, *match, &rows));
    }
    REQUIRE(rows == weft_query_count(query));
    uint32_t active = 0;
    for (uint32_t i = 0; i < query->matches.count; i++) {
        if (query->matches.at[i]->archetype->dormant) continue;
        REQUIRE(active < query->active.count && query->active.at[active++] == query->matches.at[i]);
    }
    REQUIRE(active == query->active.count);
    return NULL;
}

static const char *relation_flaw(const weft_world *world, const struct relation *relation) {
    uint32_t count = 0;
    for (uint32_t at = relation->oldest; at && (!count || at != relation->oldest);) {
        const struct pair *const pair = &relation->pairs.at[at];
        REQUIRE(++count <= relation->count);
        REQUIRE(locate(world, pair->source).chunk && locate(world, pair->target).chunk);
        for (enum ring ring = BY_SOURCE; ring < RING_COUNT; ring++)
            REQUIRE(relation->pairs.at[pair->next[ring]].previous[ring] == at);
        REQUIRE(relation->pairs.at[pair->next[BY_SOURCE]].source == pair->source);
        REQUIRE(relation->pairs.at[pair->next[BY_TARGET]].target == pair->target);
        const struct pair_heads *const heads = relation->heads.at;
        REQUIRE(relation->pairs.at[heads[(uint32_t)pair->source].first[BY_SOURCE]].source ==
                pair->source);
        REQUIRE(relation->pairs.at[heads[(uint32_t)pair->target].first[BY_TARGET]].target ==
                pair->target);
        REQUIRE(!relation->exclusive ||
                (pair->next[BY_SOURCE] == at &&
                 relation->nodes.at[(uint32_t)pair->source].parent == (uint32_t)pair->target + 1));
        at = pair->next[BY_AGE];
    }
    REQUIRE(count == relation->count && !relation->pending_despawns && !relation->dying.count);
    for (uint32_t slot = 0; slot < relation->nodes.capacity; slot++)
        count -= relation->nodes.at[slot].parent != 0;
    REQUIRE(!relation->exclusive || !count);
    return NULL;
}

static const char *stream_flaw(const struct stream *stream) {
    REQUIRE(stream->base <= stream->first && stream->first <= stream->end);
    REQUIRE(stream->end - stream->base <= stream->room && !stream->pending);
    for (uint32_t i = 0; i < stream->cursors.count; i++)
        REQUIRE(stream->cursors.at[i]->stream == stream &&
                stream->cursors.at[i]->next <= stream->end);
    return NULL;
}

const char *world_flaw(const weft_world *world) {
    REQUIRE(world->owner == OWNER_NONE && !world->change.hook && !world->iterating &&
            !world->callers);
    REQUIRE(!world->change.queued.first && !world->change.firing.count && !world->toggled &&
            !world->change.pending_despawns);
    REQUIRE(!world->change.pending_error && !world->change.outer_error && !world->messages.count);
    CHECK(records_flaw(world));
    CHECK(accessors_flaw(world));
    uint32_t rows = 0, empty = 0;
    for (uint32_t i = 0; i < world->archetypes.count; i++) {
        const struct archetype *const archetype = world->archetypes.at[i];
        CHECK(archetype_flaw(world, archetype));
        REQUIRE(!archetype->dormant || !archetype->count);
        rows += archetype->count;
        empty += !archetype->dormant && !archetype->count;
    }
    REQUIRE(rows == world->alive && empty == world->active_empty);
    for (uint32_t i = 0; i < world->queries.count; i++)
        CHECK(query_flaw(world, world->queries.at[i]));
    for (uint32_t i = 0; i < world->registries[KIND_RELATION].items.count; i++)
        CHECK(relation_flaw(world, (const struct relation *)named_at(world, KIND_RELATION, i)));
    for (uint32_t i = 0; i < world->registries[KIND_QUEUE].items.count; i++)
        CHECK(stream_flaw(&((const struct queue *)named_at(world, KIND_QUEUE, i))->stream));
    for (uint32_t i = 0; i < world->logs.count; i++) CHECK(stream_flaw(world->logs.at[i]));
    return NULL;
}

// Each pair is written once, whole. Only the list by age is joined to older pairs.
#include "ecs/storage/pair_pattern.h"

#include "ecs/core/check.h"
#include "ecs/storage/names.h"
#include "ecs/storage/relation.h"
#include "ecs/storage/tree_nodes.h"

enum { PREFETCH_GROUPS = 8, SWEPT_PER_NEW_PAIR = 8 };

/// The free list is in the order of ending, so each step along it may miss the cache. Many new
/// pairs instead sweep the array for free ones, and then make the list afresh of what is left.
struct sweep {
    uint32_t next, end;
};

static struct sweep begin_sweep(struct relation *relation, size_t wanted) {
    if (!relation->free_pair || wanted < relation->pairs.count / SWEPT_PER_NEW_PAIR)
        return (struct sweep){0};
    relation->free_pair = 0;
    return (struct sweep){1, relation->pairs.count};
}

ALWAYS_INLINE uint32_t take_swept(struct relation *relation, struct sweep *sweep) {
    while (sweep->next < sweep->end) {
        if (is_free_pair(relation, sweep->next++)) return sweep->next - 1;
    }
    return take_pair(relation);
}

static void end_sweep(struct relation *relation, struct sweep sweep) {
    for (uint32_t index = sweep.end; index-- > sweep.next;) {
        if (!is_free_pair(relation, index)) continue;
        free_pair(relation, index);
        mark_pair(relation, index);
    }
}

/// Reused ids may lie anywhere.
ALWAYS_INLINE void prefetch_slot(const struct relation *relation, weft_entity entity) {
    __builtin_prefetch(&relation->heads.at[(uint32_t)entity], 1);
    if (relation->exclusive) __builtin_prefetch(&relation->nodes.at[(uint32_t)entity], 1);
}

void weft__pattern_link(struct pattern_pair *pattern, uint32_t nth, enum ring ring,
                        uint32_t *first) {
    pattern[nth].first[ring] = *first == NO_INDEX;
    if (*first == NO_INDEX) *first = pattern[nth].previous[ring] = nth;
    const uint32_t last = pattern[*first].previous[ring];
    pattern[nth].next[ring] = *first;
    pattern[nth].previous[ring] = last;
    pattern[last].next[ring] = pattern[*first].previous[ring] = nth;
}

ALWAYS_INLINE void write_pair(struct relation *relation, const struct pattern_pair *pattern,
                              const struct pattern_pair *from, size_t group, uint32_t older) {
    const uint32_t index = from->index;
    struct pair *const pair = &relation->pairs.at[index];
    pair->source = from->ends[BY_SOURCE][group];
    pair->target = from->ends[BY_TARGET][group];
    for (enum ring ring = BY_SOURCE; ring <= BY_TARGET; ring++) {
        pair->next[ring] = pattern[from->next[ring]].index;
        pair->previous[ring] = pattern[from->previous[ring]].index;
        if (from->first[ring]) set_first_pair(relation, ring, (uint32_t)end_of(pair, ring), index);
    }
    pair->previous[BY_AGE] = older;
    relation->pairs.at[older].next[BY_AGE] = index;
    relation->pair_versions.at[index >> PAIR_PAGE_BITS] = 0;
}

void weft__pattern_append(weft_world *world, struct relation *relation,
                          struct pattern_pair *pattern, uint32_t length, size_t groups) {
    WEFT_ASSERT(length && groups && !relation->orders[BY_SOURCE].valid);
    struct pair *const pairs = relation->pairs.at;
    const struct pattern_pair *const end = pattern + length;
    // In an empty relation the unused pair 0 stands for the youngest, and so learns the oldest.
    uint32_t youngest = relation->oldest ? pairs[relation->oldest].previous[BY_AGE] : 0;
    mark_pair(relation, youngest);
    relation->count += (uint32_t)(length * groups);
    relation->orders[BY_TARGET].valid = false;
    struct sweep sweep = begin_sweep(relation, length * groups);
    for (size_t group = 0; group < groups; group++) {
        const size_t ahead = min_size(group + PREFETCH_GROUPS, groups - 1);
        for (struct pattern_pair *from = pattern; from < end; from++) {
            from->index = take_swept(relation, &sweep);
            prefetch_slot(relation, from->ends[BY_SOURCE][ahead]);
            if (from->first[BY_TARGET]) prefetch_slot(relation, from->ends[BY_TARGET][ahead]);
        }
        for (const struct pattern_pair *from = pattern; from < end; youngest = from++->index) {
            write_pair(relation, pattern, from, group, youngest);
            const struct pair *const pair = &pairs[from->index];
            if (from->payload)
                copy_value(payload_of(relation, from->index), from->payload, relation->type.size);
            if (relation->exclusive)
                set_node(&world->memory, relation, (uint32_t)pair->source, pair->target);
            names_note(world, relation, (uint32_t)pair->source);
        }
    }
    end_sweep(relation, sweep);
    if (!relation->oldest) relation->oldest = pairs[0].next[BY_AGE];
    pairs[0].next[BY_AGE] = 0;
    pairs[youngest].next[BY_AGE] = relation->oldest;
    pairs[relation->oldest].previous[BY_AGE] = youngest;
    mark_pair(relation, relation->oldest);
}

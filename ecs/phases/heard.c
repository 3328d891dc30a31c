// The answers err towards yes where they would depend on bits that earlier commands change.
#include "ecs/phases/heard.h"

bool weft__is_watched_by(const struct archetype *archetype, const weft_query *query) {
    for (uint32_t i = 0; archetype && i < archetype->watches.count; i++) {
        if (archetype->watches.at[i]->query == query) return true;
    }
    return false;
}

static bool has_prompt_hooks(const weft_query *query) {
    return query->watching & WATCH_HOOKS && !is_deferred(query);
}

bool weft__hears_of_move(const struct archetype *from, const struct archetype *to, uint64_t bloom,
                         struct place row) {
    for (uint32_t i = 0; from && i < from->watches.count; i++) {
        const struct match *const match = from->watches.at[i];
        if (!has_prompt_hooks(match->query)) continue;
        if (weft__is_watched_by(to, match->query)) {
            if (match->query->test_bloom & bloom) return true;
        } else if (match->query->on_exit &&
                   (!row.chunk || bit_at(match->marks.at[row.chunk->index].members, row.row))) {
            return true;
        }
    }
    for (uint32_t i = 0; to && i < to->watches.count; i++) {
        const struct match *const match = to->watches.at[i];
        if (!has_prompt_hooks(match->query) || !match->query->on_enter) continue;
        const weft_query *const query = match->query;
        const bool takes_new_rows = match->plain || query->pair_terms || query->target_terms;
        if (from ? !weft__is_watched_by(from, query) : takes_new_rows) return true;
    }
    return false;
}

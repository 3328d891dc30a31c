// A view that a system keeps between ticks, when its whole pass is one call for one plain chunk.
// Only that system's turn touches it, and it is checked against the world before each use, so
// nothing that changes the world needs to know of it.
#ifndef WEFT_ECS_PASS_KEPT_VIEW_H
#define WEFT_ECS_PASS_KEPT_VIEW_H

#include "ecs/pass/pass.h"

struct kept_view {
    uint64_t version;
    const struct archetype *archetype;
    uint32_t capacity, slab_bytes; // The columns' offsets change only when one of these does.
    uint32_t writable;             // In a chunk that is dirty already.
    struct view view;
    weft_ctx ctx;
    struct ready_column ready[READY_TERMS];
};

/// It grows whenever a query could gain or lose a match, or a column a watcher.
static inline uint64_t views_version(const weft_world *world) {
    return world->archetype_epoch + world->serial;
}

/// The archetype's one chunk, if it has just one with rows and that is plain; else NULL.
ALWAYS_INLINE struct chunk *lone_chunk(const weft_world *world, const struct archetype *archetype) {
    if (UNLIKELY(archetype->used_chunks != 1)) return NULL;
    struct chunk *const chunk = chunk_at(world, archetype, 0);
    return LIKELY(is_plain(chunk)) ? chunk : NULL;
}

/// Whether a pass over all of the query's rows has a view that can be kept.
static inline bool has_lone_view(const weft_query *query) {
    return query->matches.count == 1 && query->matches.at[0]->plain &&
           lone_chunk(query->world, query->matches.at[0]->archetype);
}

/// Keeps the lone view of a pass that has no grain and no reduction.
static inline void keep_view(struct kept_view *kept, const struct pass *pass) {
    const struct match *const match = pass->query->matches.at[0];
    struct view *const view = &kept->view;
    kept->version = views_version(pass->query->world);
    kept->archetype = match->archetype;
    kept->capacity = match->archetype->capacity;
    kept->slab_bytes = match->archetype->slab_bytes;
    walker_init(view, &kept->ctx, pass, pass->ctx->thread);
    kept->writable = make_ready(match, kept->ready, &view->readable);
    view->ready = kept->ready;
    view->match = match;
    view->begin = 0;
    if (pass->ordinals || !pass->parallel) view->ordinal = 0;
}

/// Makes the view ready for a call in `pass`, or returns false if it no longer holds.
ALWAYS_INLINE bool renew_view(struct kept_view *kept, const struct pass *pass, weft_ctx *parent,
                              const weft_world *world, uint64_t version) {
    if (UNLIKELY(kept->version != version)) return false;
    const struct archetype *const archetype = kept->archetype;
    struct chunk *const chunk = lone_chunk(world, archetype);
    if (UNLIKELY(!chunk || archetype->capacity != kept->capacity ||
                 archetype->slab_bytes != kept->slab_bytes))
        return false;
    struct view *const view = &kept->view;
    view->pass = pass;
    view->chunk = chunk;
    view->writable = LIKELY(LOAD(chunk->dirty)) ? kept->writable : 0;
    view->rows.count = view->end = chunk->count;
    ASSUME(!chunk->first);
    kept->ctx.entities = view->rows.entities = entities_of(chunk);
    kept->ctx.parent = parent;
    kept->ctx.found_room = 0; // Its searcher ended with the last tick.
    return true;
}

#endif

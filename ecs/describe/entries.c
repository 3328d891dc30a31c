// Listing the state that lies outside the rows: resources, pairs, unread entries and systems.
#include <xxhash.h>

#include "ecs/core/check.h"
#include "ecs/core/locals.h"
#include "ecs/describe/contents.h"
#include "ecs/private_api.h"
#include "ecs/snapshot/saved_state.h"
#include "ecs/storage/relation.h"
#include "ecs/storage/stream.h"
#include "ecs/storage/timers.h"

struct visitor {
    weft_entity entity; // 0 takes every entry.
    weft_entry_fn *visit;
    void *user;
};

static void offer(const struct visitor *visitor, weft_entry entry) {
    if (!visitor->entity || entry.entity == visitor->entity || entry.target == visitor->entity)
        visitor->visit(&entry, visitor->user);
}

static void visit_array(const struct visitor *visitor, const weft_snapshot *snapshot,
                        enum kind kind, const struct type *type) {
    const struct snapshot_array *const array = array_at(snapshot, kind, type->named.index);
    const size_t ids = entities_in(kind);
    for (struct entry_walk walk = walk_entries(array, kind, type); next_entry(&walk);) {
        offer(visitor, (weft_entry){ids ? walk.entities[0] : 0, ids > 1 ? walk.entities[1] : 0,
                                    .value = walk.value});
    }
}

static void visit_stream(const struct visitor *visitor, const struct stream *stream) {
    if (!stream) return;
    for (uint64_t number = weft__stream_unread(stream); number != stream->end; number++) {
        offer(visitor, (weft_entry){stream->is_log ? stream->entities[number - stream->base] : 0, 0,
                                    .value = stream_value(stream, number)});
    }
}

static void visit_ring(const struct visitor *visitor, const struct relation *relation,
                       enum ring ring, uint32_t first) {
    for (uint32_t index = first; index; index = next_pair(relation, ring, index, first)) {
        const struct pair *const pair = &relation->pairs.at[index];
        // A pair from the entity to itself came with those of which it is the source.
        if (ring == BY_TARGET && pair->source == pair->target) continue;
        offer(visitor,
              (weft_entry){pair->source, pair->target, .value = payload_of(relation, index)});
    }
}

static void visit_pairs(const struct visitor *visitor, const weft_world *world,
                        const struct relation *relation) {
    const weft_entity entity = visitor->entity;
    if (!entity) {
        visit_ring(visitor, relation, BY_AGE, relation->oldest);
    } else if (locate(world, entity).chunk) {
        visit_ring(visitor, relation, BY_SOURCE, first_pair(relation, BY_SOURCE, entity));
        visit_ring(visitor, relation, BY_TARGET, first_pair(relation, BY_TARGET, entity));
    }
}

weft_status weft_item_each_entry(weft_contents contents, weft_item item, weft_entity entity,
                                 weft_entry_fn *visit, void *user) {
    const struct named *named;
    const weft_status status = weft__item_check(contents, item, &named, __func__);
    if (!named) return status;
    if (!visit)
        return weft_contents_fail(contents, WEFT_ERR_INVALID,
                                  "weft_item_each_entry needs a visitor");
    const struct visitor visitor = {entity, visit, user};
    const enum kind kind = weft__inner_kind(item.kind);
    if (contents.snapshot) {
        if (has_arrays(kind))
            visit_array(&visitor, contents.snapshot, kind, (const struct type *)named);
    } else if (kind == KIND_RESOURCE) {
        offer(&visitor, (weft_entry){.value = ((const struct resource *)named)->value});
    } else if (kind == KIND_QUEUE) {
        visit_stream(&visitor, &((const struct queue *)named)->stream);
    } else if (kind == KIND_COMPONENT) {
        visit_stream(&visitor, ((const struct component *)named)->removals);
    } else if (kind == KIND_RELATION) {
        visit_pairs(&visitor, contents.world, (const struct relation *)named);
    }
    return WEFT_OK;
}

weft_status weft_item_each_timer(weft_contents contents, weft_item queue, weft_entry_fn *visit,
                                 void *user) {
    const struct named *named;
    const weft_status status = weft__item_check(contents, queue, &named, __func__);
    if (!named) return status;
    if (!visit || queue.kind != WEFT_KIND_QUEUE) {
        return weft_contents_fail(contents, WEFT_ERR_INVALID,
                                  "weft_item_each_timer needs a queue and a visitor");
    }
    if (contents.snapshot) {
        const struct snapshot_array *array = array_at(contents.snapshot, KIND_QUEUE, named->index);
        array = array ? array->timers : NULL;
        for (size_t i = 0; array && i < array->count; i++) {
            visit(&(weft_entry){.value = array->values + i * ((const struct type *)named)->size,
                                .ticks = array->entities[2 * i],
                                .id = array->entities[2 * i + 1]},
                  user);
        }
        return WEFT_OK;
    }
    const struct timers *const timers = ((const struct queue *)named)->stream.timers;
    for (size_t i = 0, count = timers ? weft__timers_list(timers, NULL) : 0; i < count; i++) {
        const struct timer *const timer = timers->listed[i].timer;
        visit(&(weft_entry){.value = timer_value(timer),
                            .ticks = timer->due - timers->now,
                            .id = timer->id},
              user);
    }
    return WEFT_OK;
}

/// Keys tell the two apart: a scheduler's is seeded with how many older ones have its name.
static bool is_sched(const weft_snapshot *snapshot, const struct saved_state *state) {
    for (uint32_t earlier = 0;; earlier++) {
        const uint64_t key = weft__sched_key(state->name, earlier);
        if (key == state->key) return true;
        if (!weft__saved_state_find(snapshot, key)) return false;
    }
}

weft_status weft_snapshot_each_system(const weft_snapshot *snapshot, weft_saved_system_fn *visit,
                                      void *user) {
    if (!snapshot) return weft__check_given(NULL, snapshot, "snapshot", __func__);
    if (!visit) return weft__check_given(snapshot->schema_world, NULL, "visitor", __func__);
    for (uint32_t i = 0; i < snapshot->states.count; i++) {
        const struct saved_state *const sched = snapshot->states.at[i];
        if (!is_sched(snapshot, sched)) continue;
        visit(&(weft_saved_system){.sched = sched->name, .next_tick = sched->time}, user);
        for (uint32_t nth = 0; nth < snapshot->states.count; nth++) {
            const struct saved_state *const state = snapshot->states.at[nth];
            if (state->key != XXH64(state->name, strlen(state->name), sched->key)) continue;
            weft_saved_system system = {
                sched->name,
                state->name,
                sched->time,
                0,
                state->locals,
                state->locals_size,
                locals_fields(state->locals_type) ? &state->locals_type->type.desc : NULL};
            memcpy(&system.elapsed, &state->time, sizeof system.elapsed);
            visit(&system, user);
        }
    }
    return WEFT_OK;
}

// A change of pairs takes no stamp, watched or not, so that an outside query cannot change what a
// system sees.
#include "ecs/change/pairs.h"

#include "ecs/call/hooks.h"
#include "ecs/storage/builtin.h"
#include "ecs/storage/relation.h"
#include "ecs/storage/watch.h"

static bool reads_through(const weft_query *query, const struct relation *relation) {
    EACH_BIT(term, query->target_terms) {
        if (query->terms[term].index == relation->type.named.index) return true;
    }
    return false;
}

static void mark_changed(const weft_world *world, const struct match *match, struct place place) {
    struct chunk_marks *const marks = &match->marks.at[place.chunk->index];
    if (marks->stamps) stamp_rows(marks, place.row / 64, row_bit(place.row), outer_stamp(world));
    if (!marks->words) return;
    marks->words[place.row / 64].written |= row_bit(place.row);
    marks->dirty |= row_bit(place.row / 64);
}

void weft__tell_pair_watchers(weft_world *world, const struct relation *relation,
                              weft_entity source) {
    if (!relation->watchers) return;
    const struct place place = place_of(world, source);
    const struct archetype *const archetype = place.chunk->archetype;
    if (!archetype->watches.count) return;
    world->bias++;
    mark_dirty(place.chunk);
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        const struct match *const match = archetype->watches.at[i];
        if (match->query != world->change.ignored_watcher && reads_through(match->query, relation))
            mark_changed(world, match, place);
    }
    weft__update_membership(world, place, EVERY_WATCHER);
    fire_due(world, source);
}

weft_status weft__relate(weft_world *world, struct relation *relation, weft_entity source,
                         weft_entity target, const void *payload) {
    const bool heard = relation->watchers && !weft__pair_find(relation, source, target);
    const weft_status status = weft__pair_put(world, relation, source, target, payload);
    if (heard && !status) weft__tell_pair_watchers(world, relation, source);
    return status;
}

weft_status weft__unrelate(weft_world *world, struct relation *relation, weft_entity source,
                           weft_entity target) {
    const uint32_t pair = weft__pair_find(relation, source, target);
    if (!pair) return WEFT_OK;
    if (relation == world->hierarchy.parent) {
        const weft_status status =
            weft__check_name_free(world, source, 0, entity_name(world, source));
        if (status) return status;
    }
    weft__pair_erase(world, relation, pair);
    weft__tell_pair_watchers(world, relation, source);
    return WEFT_OK;
}

weft_status weft__set_parent(weft_world *world, weft_entity child, weft_entity parent) {
    const weft_status status = weft__register_hierarchy(world);
    if (status) return status;
    struct relation *const relation = world->hierarchy.parent;
    if (parent) return weft__relate(world, relation, child, parent, NULL);
    const weft_entity former = target_of(relation, child);
    return former ? weft__unrelate(world, relation, child, former) : WEFT_OK;
}

weft_status weft__set_name(weft_world *world, weft_entity entity, const struct entity_name *name) {
    const weft_status status = weft__register_hierarchy(world);
    if (status) return status;
    return *name->text ? weft__relate(world, world->hierarchy.name, entity, entity, name)
                       : weft__unrelate(world, world->hierarchy.name, entity, entity);
}

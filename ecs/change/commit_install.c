// Applying a prepared change set: spawns, then changes, then despawns. Apart from its removals, an
// entity's changes reach the watchers as one, so hooks see no state that it only passes through.
// Their hooks are held until all spawns and changes are in, or until a step that runs other user
// code, which they keep their order with.
#include "ecs/change/commit_install.h"

#include "ecs/change/change.h"
#include "ecs/change/commit_hooks.h"
#include "ecs/change/removal_log.h"
#include "ecs/change/spawn.h"
#include "ecs/core/registry.h"
#include "ecs/storage/rows.h"
#include "ecs/storage/watch.h"

static struct place spawn_row(weft_world *world, const struct entity_change *change) {
    weft_entity entity;
    const struct place place = add_entity(world, change->target, &entity);
    WEFT_ASSERT(entity == change->entity);
    return place;
}

/// The target has all of the row's components, and more.
static struct place widen_row(weft_world *world, const struct entity_change *change,
                              struct place from) {
    const struct place to = add_row(world, change->target, change->entity);
    const struct archetype *const source = from.chunk->archetype;
    for (uint32_t i = 0; i < source->column_count; i++) {
        const uint32_t column = column_of(change->target, source->columns[i].component);
        copy_value(value_at(to.chunk, column, to.row), value_at(from.chunk, i, from.row),
                   source->columns[i].size);
    }
    move_extras(world, to, from);
    remove_row(world, from);
    return to;
}

/// Returns whether the bit changed.
static bool apply_setting(struct place place, uint32_t column, enum setting setting) {
    const bool hidden = setting == TURN_OFF;
    if (setting == LEAVE_AS_IS || is_masked(place.chunk, column, place.row) == hidden) return false;
    put_mask_bit(place, column, hidden);
    return true;
}

static void install_component(weft_world *world, struct place place, struct component_change *edit,
                              bool replaces) {
    const uint32_t column = column_at(place, edit->component);
    if (column == NO_COLUMN) return;
    const bool toggled = apply_setting(place, column, edit->enabled);
    if (toggled || edit->action == SET_VALUE) mark_row(world, place, column);
    if (edit->action != SET_VALUE) return;
    const struct type *const type = type_at(world, KIND_COMPONENT, edit->component);
    const weft_entity entity = entities_of(place.chunk)[place.row];
    char *const value = value_at(place.chunk, column, place.row);
    if (replaces) detach(type, value, entity);
    copy_value(value, edit->value, type->size);
    if (!edit->attached) attach(type, value, entity);
    edit->action = KEEP_VALUE;
}

static bool attaches_a_value(const weft_world *world, const struct entity_change *change) {
    for (const struct component_change *edit = change->components; edit; edit = edit->next) {
        if (edit->action != SET_VALUE || edit->attached) continue;
        if (type_at(world, KIND_COMPONENT, edit->component)->desc.on_attach) return true;
    }
    return false;
}

static void install_removals(struct commit *commit, const struct entity_change *change) {
    weft_world *const world = commit->world;
    for (const struct component_change *edit = change->components; edit; edit = edit->next) {
        if (edit->action != REMOVE_VALUE) continue;
        const struct place place = place_of(world, change->entity);
        if (column_of(place.chunk->archetype, edit->component) == NO_COLUMN) continue;
        weft__commit_fire_before_removal(commit, edit->component);
        (void)weft__remove_column(world, change->entity, place, edit->component);
    }
}

static void install_entity(struct commit *commit, const struct entity_change *change) {
    weft_world *const world = commit->world;
    const weft_entity entity = change->entity;
    if (!change->spawns) {
        if (commit->hooks.count && attaches_a_value(world, change)) weft__commit_fire_hooks(commit);
        install_removals(commit, change);
    }
    struct place place = change->spawns ? spawn_row(world, change) : place_of(world, entity);
    const struct archetype *const had = change->spawns ? NULL : place.chunk->archetype;
    if (had && had != change->target) place = widen_row(world, change, place);
    advance_clock(world, 1);
    for (struct component_change *edit = change->components; edit; edit = edit->next) {
        install_component(world, place, edit, had && column_of(had, edit->component) != NO_COLUMN);
    }
    apply_setting(place, change->target->column_count, change->active);
    for (const struct tag_change *tagging = change->tags; tagging; tagging = tagging->next) {
        weft__tag_put(place, tagging->tag, tagging->present);
    }
    weft__update_membership(world, place, EVERY_WATCHER);
    weft__commit_hold_hooks(commit, entity);
}

void weft__commit_install(struct commit *commit) {
    weft_world *const world = commit->world;
    WEFT_ASSERT(!world->change.hook && !world->iterating && !world->change.pending_despawns);
    for (uint32_t i = 0; commit->logged.at && i < world->logs.count; i++) {
        struct stream *const log = world->logs.at[i];
        weft__removals_end(log, commit->logged.at[log->type->named.index], true);
    }
    VEC_FREE(&world->memory, commit->logged);
    world->change.removals_logged = true;
    // The spawns may pass the limit by as many as are about to die.
    const uint32_t max_entities = world->max_entities;
    world->max_entities += commit->deaths.count;
    for (const struct entity_change *change = commit->changes->first; change;
         change = change->next) {
        if (change->target && change->spawns) install_entity(commit, change);
    }
    for (const struct entity_change *change = commit->changes->first; change;
         change = change->next) {
        if (change->target && !change->spawns) install_entity(commit, change);
    }
    weft__commit_fire_hooks(commit);
    (void)weft__despawn_listed(world, commit->deaths.at, commit->deaths.count);
    world->max_entities = max_entities;
    world->change.removals_logged = false;
}

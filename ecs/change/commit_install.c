// Applying a prepared batch: spawns, then changes, then despawns. Apart from its removals, an
// entity's changes reach the watchers as one, so hooks see no state that it only passes through.
#include "ecs/call/hooks.h"
#include "ecs/change/change.h"
#include "ecs/change/change_set.h"
#include "ecs/storage/rows.h"

static struct place add_row(weft_world *world, const struct draft *draft) {
    const struct place place = next_row(world, draft->target);
    take_rows(place, 1);
    settle_in(world, place, draft->entity);
    return place;
}

static struct place spawn_row(weft_world *world, const struct draft *draft) {
    if (world->free_slot == NO_INDEX) {
        world->records.count++;
    } else {
        world->free_slot = world->records.at[world->free_slot].place;
    }
    world->alive++;
    return add_row(world, draft);
}

/// The target has all of the row's components, and more.
static struct place widen_row(weft_world *world, const struct draft *draft, struct place from) {
    const struct place to = add_row(world, draft);
    const struct archetype *const source = from.chunk->archetype;
    for (uint32_t i = 0; i < source->column_count; i++) {
        const uint32_t column = column_of(draft->target, source->columns[i].component);
        copy_value(value_at(to.chunk, column, to.row), value_at(from.chunk, i, from.row),
                   source->columns[i].size);
    }
    move_extras(world, to, from);
    vacate(world, from);
    return to;
}

/// Returns whether the bit changed.
static bool apply_setting(struct place place, uint32_t column, enum setting setting) {
    const bool hidden = setting == TURN_OFF;
    if (setting == LEAVE_AS_IS || is_masked(place.chunk, column, place.row) == hidden) return false;
    put_bit(&mask_of(place.chunk, column)[place.row / 64], place.row, hidden);
    place.chunk->masked = place.chunk->dirty = true;
    return true;
}

static void install_part(weft_world *world, struct place place, struct part *part, bool replaces) {
    const uint32_t column = column_at(place, part->component);
    if (column == NO_COLUMN) return;
    const bool toggled = apply_setting(place, column, part->enabled);
    if (toggled || part->change == SUPPLY_VALUE) mark_row(world, place, column);
    if (part->change != SUPPLY_VALUE) return;
    const struct type *const type = type_at(world, KIND_COMPONENT, part->component);
    const weft_entity entity = entities_of(place.chunk)[place.row];
    char *const value = value_at(place.chunk, column, place.row);
    if (replaces) detach(type, value, entity);
    copy_value(value, part->value, type->size);
    if (!part->attached) attach(type, value, entity);
    part->change = KEEP_VALUE;
}

static void install_draft(weft_world *world, const struct draft *draft) {
    const weft_entity entity = draft->entity;
    for (const struct part *part = draft->parts; part && !draft->spawns; part = part->next) {
        if (part->change != REMOVE_VALUE) continue;
        (void)weft__remove(world, entity, place_of(world, entity), part->component);
    }
    struct place place = draft->spawns ? spawn_row(world, draft) : place_of(world, entity);
    const struct archetype *const had = draft->spawns ? NULL : place.chunk->archetype;
    if (had && had != draft->target) place = widen_row(world, draft, place);
    world->clock++;
    for (struct part *part = draft->parts; part; part = part->next) {
        install_part(world, place, part, had && column_of(had, part->component) != NO_COLUMN);
    }
    apply_setting(place, draft->target->column_count, draft->active);
    for (const struct tag_change *change = draft->tags; change; change = change->next) {
        weft__tag_put(place, change->tag, change->present);
    }
    weft__review(world, place, EVERY_WATCHER);
    fire_due(world, entity);
}

void weft__commit_install(struct commit *commit) {
    weft_world *const world = commit->world;
    const uint32_t logs = world->logs.count;
    for (uint32_t i = 0; commit->logged.at && i < logs; i++) {
        world->logs.at[i]->end += commit->logged.at[world->logs.at[i]->type->named.index];
    }
    VEC_FREE(&world->memory, commit->logged);
    // The logs have their entries, so removing must not add them again.
    world->logs.count = 0;
    for (const struct draft *draft = commit->batch->first; draft; draft = draft->next) {
        if (draft->target && draft->spawns) install_draft(world, draft);
    }
    for (const struct draft *draft = commit->batch->first; draft; draft = draft->next) {
        if (draft->target && !draft->spawns) install_draft(world, draft);
    }
    for (uint32_t i = 0; i < commit->deaths.count; i++) {
        const struct place place = locate(world, commit->deaths.at[i]);
        if (place.chunk) (void)weft__despawn(world, commit->deaths.at[i], place);
    }
    world->logs.count = logs;
}

// Getting all that a change set needs: ids, archetypes, rows, room for tags, and the copies for
// removal logs. It follows the route that commit_install.c takes, which then asks for no memory.
#include "ecs/change/commit_prepare.h"

#include <inttypes.h>

#include "ecs/change/commit_deaths.h"
#include "ecs/change/commit_hooks.h"
#include "ecs/change/commit_tags.h"
#include "ecs/change/removal_log.h"
#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/storage/archetype.h"
#include "ecs/storage/chunk.h"
#include "ecs/storage/ids.h"
#include "ecs/storage/stream.h"

static weft_status commit_no_memory(const struct commit *commit) {
    return weft__no_memory(commit->world, "apply a set of changes");
}

static weft_status check_change(const struct commit *commit, const struct entity_change *change) {
    const weft_world *const world = commit->world;
    for (const struct tag_change *tagging = change->tags; tagging; tagging = tagging->next) {
        if (tagging->tag < count_of_kind(world, KIND_TAG)) continue;
        return weft__bad_handle(world, KIND_TAG, UINT64_MAX, commit->subject);
    }
    if (change->spawns) return WEFT_OK;
    const struct place place = locate(world, change->entity);
    if (!place.chunk) {
        return weft__fail(world, WEFT_ERR_STALE,
                          "%s changes entity 0x%" PRIx64 ", which has died, so none of it was "
                          "applied; start again from the present state",
                          commit->subject, change->entity);
    }
    for (const struct component_change *edit = change->components; edit && !change->despawns;
         edit = edit->next) {
        if (edit->action != KEEP_VALUE || edit->enabled != TURN_ON) continue;
        if (presence_at(place, edit->component) != WEFT_ABSENT) continue;
        return weft__fail(world, WEFT_ERR_ABSENT,
                          "%s enables %s, which entity 0x%" PRIx64 " has lost, so none of it was "
                          "applied; start again from the present state",
                          commit->subject, component_name(world, edit->component), change->entity);
    }
    return WEFT_OK;
}

/// Spawns come first, so they get the ids that weft_spawn() would give now. Only the count that
/// the commit ends with must be within the limit.
static weft_status choose_ids(struct commit *commit) {
    weft_world *const world = commit->world;
    struct id_cursor cursor = first_id(world);
    uint32_t alive = world->alive - commit->deaths.count;
    for (struct entity_change *change = commit->changes->first; change; change = change->next) {
        if (!change->spawns || change->despawns) continue;
        if (alive++ == world->max_entities) {
            return weft__fail(world, WEFT_ERR_LIMIT,
                              "%s would pass the world's limit of %u entities; despawn some, or "
                              "raise its max_entities",
                              commit->subject, world->max_entities);
        }
        change->entity = next_id(world, &cursor);
    }
    commit->slots = cursor.slots;
    return weft__records_reserve(world, commit->slots) ? WEFT_OK : commit_no_memory(commit);
}

static bool count_rows(struct commit *commit, struct archetype *archetype, size_t in, size_t out) {
    if (archetype->commit_index >= commit->row_counts.count ||
        commit->row_counts.at[archetype->commit_index].archetype != archetype) {
        archetype->commit_index = commit->row_counts.count;
        if (!VEC_PUSH(&commit->world->memory, commit->row_counts,
                      (struct row_counts){archetype, 0, 0})) {
            return false;
        }
    }
    commit->row_counts.at[archetype->commit_index].in += in;
    commit->row_counts.at[archetype->commit_index].out += out;
    return true;
}

static bool count_move(struct commit *commit, struct archetype *from, struct archetype *to) {
    return (!from || count_rows(commit, from, 0, 1)) && (!to || count_rows(commit, to, 1, 0));
}

/// Its value is looked up once the rows have stopped moving.
static bool note_removal(struct commit *commit, weft_entity entity, uint32_t component) {
    struct stream *const log = component_at(commit->world, component)->removals;
    return !log || presence_at(place_of(commit->world, entity), component) == WEFT_ABSENT ||
           VEC_PUSH(&commit->world->memory, commit->removals, (struct removal_entry){log, entity});
}

/// Each removal is a move of its own, and then all additions are one.
static weft_status route_removals(struct commit *commit, struct entity_change *change) {
    for (const struct component_change *edit = change->components; edit; edit = edit->next) {
        struct archetype *const from = change->target;
        // A delta tells of a resident component's removal by its bit.
        if (edit->enabled == TURN_OFF &&
            type_at(commit->world, KIND_COMPONENT, edit->component)->desc.resident &&
            !note_removal(commit, change->entity, edit->component))
            return commit_no_memory(commit);
        if (edit->action != REMOVE_VALUE || column_of(from, edit->component) == NO_COLUMN) continue;
        const struct archetype_edge *edge;
        const weft_status status =
            weft__archetype_link(commit->world, from, edit->component, &edge);
        if (status) return status;
        change->target = edge->to;
        if (!count_move(commit, from, change->target) ||
            !note_removal(commit, change->entity, edit->component)) {
            return commit_no_memory(commit);
        }
    }
    return WEFT_OK;
}

static weft_status route_additions(struct commit *commit, struct entity_change *change) {
    weft_world *const world = commit->world;
    struct archetype *const from = change->target;
    const struct component *components[WEFT_MAX_ENTITY_COMPONENTS];
    const uint32_t kept = from ? from->column_count : 0;
    uint32_t count = kept;
    for (const struct component_change *edit = change->components; edit; edit = edit->next) {
        if (edit->action != SET_VALUE) continue;
        if (from && column_of(from, edit->component) != NO_COLUMN) continue;
        if (count == WEFT_MAX_ENTITY_COMPONENTS) {
            return weft__fail(world, WEFT_ERR_LIMIT,
                              "%s would pass the limit of %d components on an entity",
                              commit->subject, WEFT_MAX_ENTITY_COMPONENTS);
        }
        components[count++] = component_at(world, edit->component);
    }
    if (from && count == kept) return WEFT_OK;
    for (uint32_t i = 0; i < kept; i++) {
        components[i] = component_at(world, from->columns[i].component);
    }
    const weft_status status = weft__archetype_of(world, components, count, &change->target);
    return status || count_move(commit, from, change->target) ? status : commit_no_memory(commit);
}

static weft_status route(struct commit *commit) {
    const weft_world *const world = commit->world;
    weft_status status = WEFT_OK;
    for (struct entity_change *change = commit->changes->first; !status && change;
         change = change->next) {
        change->target = NULL;
        if (change->despawns || weft__is_dying(commit, change->entity)) continue;
        if (!change->spawns) {
            change->target = place_of(world, change->entity).chunk->archetype;
            status = route_removals(commit, change);
        }
        const struct archetype *const narrowed = change->target;
        if (!status) status = route_additions(commit, change);
        if (!status && !weft__commit_reserve_hooks(commit, narrowed, change->target)) {
            status = commit_no_memory(commit);
        }
    }
    for (uint32_t i = 0; !status && i < commit->deaths.count; i++) {
        struct archetype *const archetype = place_of(world, commit->deaths.at[i]).chunk->archetype;
        bool noted = count_move(commit, archetype, NULL);
        for (uint32_t column = 0; noted && column < archetype->column_count; column++) {
            noted =
                note_removal(commit, commit->deaths.at[i], archetype->columns[column].component);
        }
        if (!noted) status = commit_no_memory(commit);
    }
    for (uint32_t i = 0; !status && i < commit->row_counts.count; i++) {
        const struct row_counts row_counts = commit->row_counts.at[i];
        status = weft__chunks_reserve(commit->world, row_counts.archetype,
                                      row_counts.archetype->count + row_counts.in);
    }
    return status;
}

/// Every stream has room before any copy is made, since making room moves only whole entries.
static weft_status stage_removals(struct commit *commit) {
    weft_world *const world = commit->world;
    if (!commit->removals.count) return WEFT_OK;
    const uint32_t components = count_of_kind(world, KIND_COMPONENT);
    if (!VEC_RESERVE(&world->memory, commit->logged, components)) return commit_no_memory(commit);
    bool reserved = true;
    for (uint32_t i = 0; reserved && i < commit->removals.count; i++) {
        struct stream *const log = commit->removals.at[i].log;
        reserved = weft__stream_reserve(world, log, ++commit->logged.at[log->type->named.index]);
    }
    memset(commit->logged.at, 0, components * sizeof *commit->logged.at);
    if (!reserved) return commit_no_memory(commit);
    for (uint32_t i = 0; i < commit->removals.count; i++) {
        const struct removal_entry removal = commit->removals.at[i];
        const struct type *const type = removal.log->type;
        const struct place place = place_of(world, removal.entity);
        uint32_t *const staged = &commit->logged.at[type->named.index];
        const weft_status status = weft__removal_stage(world, removal.log, *staged, removal.entity,
                                                       raw_value(place, type->named.index));
        if (status) return status;
        ++*staged;
    }
    return WEFT_OK;
}

weft_status weft__commit_prepare(struct commit *commit) {
    weft_status status = WEFT_OK;
    for (const struct entity_change *change = commit->changes->first; !status && change;
         change = change->next) {
        status = check_change(commit, change);
    }
    if (!status && !weft__commit_list_deaths(commit)) status = commit_no_memory(commit);
    if (!status) status = choose_ids(commit);
    if (!status) status = route(commit);
    if (!status && !weft__commit_reserve_tags(commit)) status = commit_no_memory(commit);
    return status ? status : stage_removals(commit);
}

void weft__commit_end(struct commit *commit) {
    weft_world *const world = commit->world;
    for (uint32_t i = 0; commit->logged.at && i < world->logs.count; i++) {
        struct stream *const log = world->logs.at[i];
        weft__removals_end(log, commit->logged.at[log->type->named.index], false);
    }
    VEC_FREE(&world->memory, commit->row_counts);
    VEC_FREE(&world->memory, commit->deaths);
    VEC_FREE(&world->memory, commit->removals);
    VEC_FREE(&world->memory, commit->logged);
    VEC_FREE(&world->memory, commit->hooks);
    weft__table_free(&world->memory, &commit->dying);
}

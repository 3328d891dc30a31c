// Finding the first difference between two snapshots. Everything is matched by name, so they may be
// of two worlds. Each step returns true once it has found one.
#include <inttypes.h>
#include <stdio.h>

#include "ecs/base/text.h"
#include "ecs/core/check.h"
#include "ecs/core/locals.h"
#include "ecs/snapshot/saved_state.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/tags.h"

struct diffing {
    const weft_snapshot *sides[2];
    weft_difference *difference;
    bool failed; // A `save` hook did.
};

static bool found(struct diffing *diffing, weft_difference_kind kind, weft_entity entity,
                  const char *name) {
    diffing->difference->kind = kind;
    diffing->difference->entity = entity;
    diffing->difference->name = name;
    return true;
}

/// Notes the field, if they differ in one.
static bool values_differ(struct diffing *diffing, const struct type *const types[static 2],
                          const char *a, const char *b) {
    if (!weft__same_layout(types[0], types[1])) return true;
    if (weft__same_value(types[0], a, b, &diffing->failed)) return false;
    const weft_field *const field = weft__differing_field(types[0], a, b);
    diffing->difference->field = field ? field->name : NULL;
    return true;
}

/// Orders two lists' next names; NULL is past the end.
static int compare_next(const struct named *a, const struct named *b) {
    return a && b ? strcmp(a->name, b->name) : !a - !b;
}

static bool diff_components(struct diffing *diffing, weft_entity entity, const struct place at[2]) {
    for (uint32_t column = 0;; column++) {
        const struct type *types[2];
        for (int side = 0; side < 2; side++) {
            const struct archetype *const layout = at[side].chunk->archetype;
            types[side] = column < layout->column_count
                              ? column_type(diffing->sides[side]->schema_world, layout, column)
                              : NULL;
        }
        if (!types[0] && !types[1]) return false;
        const char *const first = types[!types[0]]->named.name;
        const char *const second = types[types[1] != NULL]->named.name;
        const int order = strcmp(first, second);
        if (!types[0] || !types[1] || order ||
            is_masked(at[0].chunk, column, at[0].row) !=
                is_masked(at[1].chunk, column, at[1].row)) {
            return found(diffing, WEFT_DIFFERS_PRESENCE, entity, order > 0 ? second : first);
        }
        if (values_differ(diffing, types, value_at(at[0].chunk, column, at[0].row),
                          value_at(at[1].chunk, column, at[1].row))) {
            return found(diffing, WEFT_DIFFERS_VALUE, entity, first);
        }
    }
}

static bool diff_tags(struct diffing *diffing, weft_entity entity, const struct place at[2]) {
    const struct named *a = NULL, *b = NULL;
    do {
        a = weft__tag_after(diffing->sides[0]->schema_world, at[0], a);
        b = weft__tag_after(diffing->sides[1]->schema_world, at[1], b);
        const int order = compare_next(a, b);
        if (order) return found(diffing, WEFT_DIFFERS_TAG, entity, (order < 0 ? a : b)->name);
    } while (a);
    return false;
}

static weft_entity entity_in(const weft_snapshot *snapshot, uint32_t slot) {
    const weft_entity generation =
        slot < snapshot->slots ? record_at(snapshot, slot)->generation : 0;
    return generation & 1 ? generation << 32 | slot : 0;
}

static bool diff_entities(struct diffing *diffing) {
    const weft_snapshot *const a = diffing->sides[0], *const b = diffing->sides[1];
    for (uint32_t slot = 0; slot < max_size(a->slots, b->slots); slot++) {
        const weft_entity entity = entity_in(a, slot), other = entity_in(b, slot);
        if (entity != other)
            return found(diffing, WEFT_DIFFERS_ALIVE, entity ? entity : other, NULL);
        const struct place at[2] = {locate_in_snapshot(a, entity), locate_in_snapshot(b, entity)};
        if (at[0].chunk == at[1].chunk || !at[0].chunk || !at[1].chunk) continue;
        if (is_active(at[0]) != is_active(at[1])) {
            return found(diffing, WEFT_DIFFERS_ACTIVE, entity, NULL);
        }
        if (diff_components(diffing, entity, at) || diff_tags(diffing, entity, at)) return true;
    }
    return false;
}

/// Both have the same entities by now.
static bool diff_order(struct diffing *diffing) {
    uint32_t nth[2] = {0}, row[2] = {0};
    for (uint32_t left = diffing->sides[0]->alive; left; left--) {
        weft_entity entities[2];
        for (int side = 0; side < 2; side++) {
            const struct chunk *const chunk =
                &snapshot_chunk_at(diffing->sides[side], nth[side])->chunk;
            entities[side] = entities_of(chunk)[row[side]];
            row[side] = (row[side] + 1) % chunk->count;
            nth[side] += !row[side];
        }
        if (entities[0] != entities[1])
            return found(diffing, WEFT_DIFFERS_ORDER, entities[0], NULL);
    }
    return false;
}

static bool diff_ids(struct diffing *diffing) {
    const weft_snapshot *const a = diffing->sides[0], *const b = diffing->sides[1];
    bool same = a->slots == b->slots && a->first_generation == b->first_generation &&
                a->free_slot == b->free_slot;
    for (uint32_t slot = a->free_slot; same && slot != NO_INDEX; slot = record_at(a, slot)->place) {
        same = memcmp(record_at(a, slot), record_at(b, slot), sizeof(struct record)) == 0;
    }
    if (!same) return found(diffing, WEFT_DIFFERS_IDS, 0, NULL);
    return a->seed != b->seed && found(diffing, WEFT_DIFFERS_SEED, 0, NULL);
}

static bool diff_entries(struct diffing *diffing, enum kind kind, const char *name,
                         const struct type *const types[static 2],
                         const struct snapshot_array *const array[static 2], size_t width) {
    const weft_difference_kind difference = weft__kinds[kind]->difference;
    if (array[0] == array[1]) return false;
    if (!array[0] || !array[1] || !types[0] || !types[1])
        return found(diffing, difference, 0, name);
    struct entry_walk a = walk_entries(array[0], kind, types[0]);
    struct entry_walk b = walk_entries(array[1], kind, types[1]);
    a.width = b.width = width;
    while (next_entry(&a) && next_entry(&b)) {
        if (memcmp(a.entities, b.entities, width * sizeof *a.entities) != 0 ||
            values_differ(diffing, types, a.value, b.value)) {
            return found(diffing, difference, width ? *a.entities : 0, name);
        }
    }
    return (array[0]->count != array[1]->count || array[0]->unsettled != array[1]->unsettled) &&
           found(diffing, difference, 0, name);
}

static bool diff_array(struct diffing *diffing, enum kind kind, const char *name) {
    const struct type *types[2];
    const struct snapshot_array *array[2];
    for (int side = 0; side < 2; side++) {
        types[side] = type_named(diffing->sides[side]->schema_world, kind, name);
        array[side] = array_named(diffing->sides[side], kind, name);
        if (weft__kinds[kind]->one_entry && types[side] && is_blank(types[side]))
            array[side] = NULL;
    }
    if (diff_entries(diffing, kind, name, types, array, entities_in(kind))) return true;
    if (!array[0] || !array[1]) return false;
    const struct snapshot_array *const timers[2] = {array[0]->timers, array[1]->timers};
    if (!diff_entries(diffing, kind, name, types, timers, 2)) return false;
    diffing->difference->entity = 0; // A timer's ids are no entities.
    return true;
}

static bool diff_arrays(struct diffing *diffing) {
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (int side = 0; side < 2; side++) {
            const weft_snapshot *const snapshot = diffing->sides[side];
            for (uint32_t i = 0; i < snapshot->arrays[kind].count; i++) {
                const char *const name = named_at(snapshot->schema_world, kind, i)->name;
                if (diff_array(diffing, kind, name)) return true;
            }
        }
    }
    return false;
}

/// They have one size.
static bool same_locals(const struct saved_state *a, const struct saved_state *b) {
    const struct type *const type = locals_fields(a->locals_type);
    return type ? !weft__differing_field(type, a->locals, b->locals)
                : memcmp(a->locals, b->locals, a->locals_size) == 0;
}

static bool same_state(const struct saved_state *a, const struct saved_state *b) {
    return b && a->time == b->time && a->lag_count == b->lag_count &&
           a->locals_size == b->locals_size &&
           memcmp(a->lags, b->lags, a->lag_count * sizeof *a->lags) == 0 && same_locals(a, b);
}

static bool diff_states(struct diffing *diffing) {
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < diffing->sides[side]->states.count; i++) {
            const struct saved_state *const state = diffing->sides[side]->states.at[i];
            if (same_state(state, weft__saved_state_find(diffing->sides[!side], state->key)))
                continue;
            return found(diffing, WEFT_DIFFERS_SYSTEM, 0, *state->name ? state->name : NULL);
        }
    }
    return false;
}

static void describe(weft_difference *difference) {
    static const char *const phrases[] = {
        "the snapshots are the same",
        "it is alive in only one",
        "it is active in only one",
        "absent, enabled or disabled in only one:",
        "the values differ in",
        "only one has the tag",
        "the rows are in another order",
        "the ids to come differ",
        "the seeds differ",
        "the values differ in the resource",
        "the pairs differ in",
        "the unread entries differ in",
        "the scheduler's state differs",
    };
    char entity[32] = "";
    if (difference->entity) {
        (void)snprintf(entity, sizeof entity, "entity 0x%" PRIx64 ": ", difference->entity);
    }
    const char *const name = difference->name ? difference->name : "";
    const char *const field = difference->field ? difference->field : "";
    const char *const joint = difference->kind == WEFT_DIFFERS_SYSTEM ? " in " : " ";
    weft__format(difference->text, sizeof difference->text, "%s%s%s%.*s%s%.*s", entity,
                 phrases[difference->kind], difference->name ? joint : "",
                 weft__text_prefix(name, 90), name, difference->field ? "." : "",
                 weft__text_prefix(field, 60), field);
}

weft_status weft_snapshot_diff(const weft_snapshot *a, const weft_snapshot *b,
                               weft_difference *difference) {
    if (!a || !b || !difference) {
        return weft__check_given(a   ? a->schema_world
                                 : b ? b->schema_world
                                     : NULL,
                                 NULL, difference ? "snapshot" : "place for its result", __func__);
    }
    *difference = (weft_difference){0};
    struct diffing diffing = {{a, b}, difference, false};
    (void)(diff_entities(&diffing) || diff_order(&diffing) || diff_ids(&diffing) ||
           diff_arrays(&diffing) || diff_states(&diffing));
    describe(difference);
    return diffing.failed ? weft__save_failed(a->schema_world, __func__) : WEFT_OK;
}

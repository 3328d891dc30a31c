// Writing and reading entries. An entity that has not changed costs no bytes.
#include "ecs/replication/entry.h"

#include "ecs/format/convert.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/tags.h"

struct entry {
    struct encoder *encoder;
    weft_entity entity;
    unsigned head;
    bool begun;
};

static void begin(struct entry *entry) {
    if (entry->begun) return;
    entry->begun = true;
    weft__put_number(entry->encoder, entry->entity >> 32);
    weft__put_number(entry->encoder, (uint32_t)entry->entity);
    weft__put_number(entry->encoder, entry->head);
}

static void put_edit(struct entry *entry, enum edit edit, const struct named *item) {
    begin(entry);
    weft__put_number(entry->encoder, edit);
    weft__put_reference(entry->encoder, edit >= EDIT_TAG ? KIND_TAG : KIND_COMPONENT, item);
}

static void put_component(struct entry *entry, struct place from, struct place to,
                          uint32_t column) {
    struct encoder *const encoder = entry->encoder;
    const struct type *const type = column_type(encoder->schema_world, to.chunk->archetype, column);
    const char *const value = value_at(to.chunk, column, to.row);
    const uint32_t old = column_at(from, type->named.index);
    const bool disabled = is_masked(to.chunk, column, to.row);
    const bool shared = old != NO_COLUMN && from.row == to.row && type->desc.save &&
                        held_column_of(from.chunk, old) == held_column_of(to.chunk, column);
    if (is_held_by_hooks(type) && !shared && !may_call_hooks(encoder)) return;
    bool failed = false;
    // Hashes may cover only some of what an owner with no `save` holds, so it is always refused.
    if (old == NO_COLUMN || (is_held_by_hooks(type) && !type->desc.save) ||
        !(shared || weft__same_value(type, value_at(from.chunk, old, from.row), value, &failed))) {
        put_edit(entry, disabled ? EDIT_SET_DISABLED : EDIT_SET, &type->named);
        weft__put_values(encoder, type, value, 1);
    } else if (disabled != is_masked(from.chunk, old, from.row)) {
        put_edit(entry, disabled ? EDIT_DISABLE : EDIT_ENABLE, &type->named);
    }
    if (failed && !encoder->status)
        encoder->status = weft__save_failed(encoder->schema_world, encoder->call);
}

/// The tags that `with` has and `without` lacks.
static void put_tag_edits(struct entry *entry, enum edit edit, struct place with,
                          struct place without) {
    if (!with.chunk || !has_tags(with.chunk)) return;
    for (const struct named *tag = NULL;
         (tag = weft__tag_after(entry->encoder->schema_world, with, tag));) {
        if (!is_tagged(without, tag->index)) put_edit(entry, edit, tag);
    }
}

void weft__put_entry(struct encoder *encoder, const struct entity_selection *chosen,
                     weft_entity entity, struct place from, struct place to) {
    from = weft__selected_place(chosen, from);
    to = weft__selected_place(chosen, to);
    if (from.chunk == to.chunk) return;
    struct entry entry = {encoder, entity, ENTRY_LEAVES, false};
    if (!to.chunk) {
        begin(&entry);
        return;
    }
    entry.head = (from.chunk ? ENTRY_CHANGES : ENTRY_ENTERS) | (is_active(to) ? 0 : ENTRY_INACTIVE);
    if (!from.chunk || is_active(from) != is_active(to)) begin(&entry);
    const struct archetype *const had = from.chunk ? from.chunk->archetype : NULL;
    for (uint32_t i = 0; from.chunk && i < had->column_count; i++) {
        const uint32_t component = had->columns[i].component;
        if (column_at(to, component) != NO_COLUMN || !selects_component(chosen, component))
            continue;
        put_edit(&entry, EDIT_REMOVE, named_at(encoder->schema_world, KIND_COMPONENT, component));
    }
    for (uint32_t i = 0; i < to.chunk->archetype->column_count; i++) {
        if (!selects_component(chosen, to.chunk->archetype->columns[i].component)) continue;
        put_component(&entry, from, to, i);
    }
    if (!chosen->selection.without_tags) {
        put_tag_edits(&entry, EDIT_UNTAG, from, to);
        put_tag_edits(&entry, EDIT_TAG, to, from);
    }
    if (entry.begun) weft__put_number(encoder, EDIT_END);
}

void weft__put_written(struct encoder *encoder, struct place from, struct place to,
                       const uint16_t *columns, uint32_t column_count) {
    struct entry entry = {encoder, entities_of(to.chunk)[to.row],
                          ENTRY_CHANGES | (is_active(to) ? 0 : ENTRY_INACTIVE), false};
    for (uint32_t i = 0; i < column_count; i++) put_component(&entry, from, to, columns[i]);
    if (entry.begun) weft__put_number(encoder, EDIT_END);
}

static void get_component_edit(struct decoder *decoder, struct change_set *changes,
                               struct entity_change *change, enum edit edit) {
    const struct definition *const definition = weft__get_reference(decoder, KIND_COMPONENT);
    if (!definition) return;
    if (definition->dropped) {
        if (edit <= EDIT_SET_DISABLED) weft__skip_values(decoder, definition, 1);
        return;
    }
    const uint32_t component = definition->type->named.index;
    if (!require(decoder, !weft__component_change_find(change, component),
                 "a component is edited twice"))
        return;
    struct component_change *const staged =
        weft__component_change_of(changes, change, component, edit <= EDIT_SET_DISABLED);
    if (!require_memory(decoder, staged)) return;
    if (edit == EDIT_REMOVE) {
        staged->action = REMOVE_VALUE;
        return;
    }
    staged->enabled = edit == EDIT_SET || edit == EDIT_ENABLE ? TURN_ON : TURN_OFF;
    if (edit > EDIT_SET_DISABLED) return;
    size_t held = 0;
    decoder->owners = (struct owners){&change->key, 1};
    weft__get_values(decoder, definition, staged->value, 1, &held);
    staged->attached = held;
    if (held || !decoder->status) staged->action = SET_VALUE;
}

static void get_edits(struct decoder *decoder, struct change_set *changes,
                      struct entity_change *change) {
    for (enum edit edit; (edit = (enum edit)weft__get_number(decoder, EDIT_UNTAG));) {
        require(decoder, !change->spawns || edit <= EDIT_SET_DISABLED || edit == EDIT_TAG,
                "it edits what a new entity cannot have");
        if (edit < EDIT_TAG) {
            get_component_edit(decoder, changes, change, edit);
            continue;
        }
        const struct definition *const tag = weft__get_reference(decoder, KIND_TAG);
        if (tag && !tag->dropped)
            require_memory(decoder,
                           weft__entity_change_tag(changes, change, tag->number, edit == EDIT_TAG));
    }
}

struct entity_change *weft__get_entry(struct decoder *decoder, struct change_set *changes) {
    const uint64_t generation = weft__get_number(decoder, UINT32_MAX);
    if (!generation) return NULL;
    const weft_entity entity = generation << 32 | weft__get_number(decoder, NO_INDEX - 1);
    const uint64_t head = weft__get_number(decoder, ENTRY_CHANGES | ENTRY_INACTIVE);
    const uint64_t kind = head & ~(uint64_t)ENTRY_INACTIVE;
    require(decoder, kind <= ENTRY_CHANGES, "an entry is of no known kind");
    if (!require(decoder, generation & 1 && !weft__entity_change_find(changes, entity),
                 "an entity id is impossible, or repeated")) {
        return NULL;
    }
    struct entity_change *const change = weft__entity_change_add(changes, entity);
    if (!require_memory(decoder, change)) return NULL;
    change->spawns = kind == ENTRY_ENTERS;
    change->despawns = kind == ENTRY_LEAVES;
    change->active = head & ENTRY_INACTIVE ? TURN_OFF : TURN_ON;
    if (!change->despawns) get_edits(decoder, changes, change);
    return decoder->status ? NULL : change;
}

void weft__name_tags(struct decoder *decoder, const struct change_set *changes, weft_world *world) {
    for (const struct entity_change *change = changes->first; !decoder->status && change;
         change = change->next) {
        for (struct tag_change *tagging = change->tags; tagging; tagging = tagging->next) {
            tagging->tag =
                weft__name_tag(decoder, world, decoder->definitions.at[tagging->tag]->name);
        }
    }
}

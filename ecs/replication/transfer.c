// Exporting entities, and importing them under new ids. No imported field keeps a sender's id
// unless the importer's `resolve` says so.
#include "ecs/change/apply.h"
#include "ecs/change/commit_install.h"
#include "ecs/change/commit_prepare.h"
#include "ecs/core/registry.h"
#include "ecs/format/convert.h"
#include "ecs/replication/entry.h"
#include "ecs/storage/relation.h"

static bool is_exported(const weft_snapshot *snapshot, const struct entity_selection *chosen,
                        const weft_entity pair[static 2]) {
    for (int i = 0; i < 2; i++) {
        if (!weft__selection_has(chosen, pair[i])) return false;
        if (!weft__selected_place(chosen, locate_in_snapshot(snapshot, pair[i])).chunk)
            return false;
    }
    return true;
}

static void put_pairs(struct encoder *encoder, const weft_snapshot *snapshot,
                      const struct entity_selection *chosen, const struct type *type) {
    const struct snapshot_array *const array = array_at(snapshot, KIND_RELATION, type->named.index);
    for (struct entry_walk walk = walk_entries(array, KIND_RELATION, type); next_entry(&walk);) {
        if (!is_exported(snapshot, chosen, walk.entities)) continue;
        weft__put_number(encoder, 1);
        weft__put_reference(encoder, KIND_RELATION, &type->named);
        put_u64(encoder, walk.entities[0]);
        put_u64(encoder, walk.entities[1]);
        weft__put_values(encoder, type, walk.value, 1);
    }
}

static weft_status write_transfer(const weft_snapshot *snapshot, struct entity_selection *chosen,
                                  weft_sink sink, const char *call) {
    const weft_world *const schema_world = snapshot->schema_world;
    const struct named **const relations = weft__selection_list(chosen, snapshot)
                                               ? weft__sorted_names(schema_world, KIND_RELATION)
                                               : NULL;
    if (!relations) return weft__no_memory(schema_world, "export entities");
    struct encoder encoder;
    weft__encoder_begin(&encoder, schema_world, MESSAGE_TRANSFER, sink, call);
    for (uint32_t i = 0; i < chosen->entities.count; i++) {
        const weft_entity entity = chosen->entities.at[i];
        weft__put_entry(&encoder, chosen, entity, (struct place){0},
                        locate_in_snapshot(snapshot, entity));
    }
    weft__put_number(&encoder, 0);
    for (uint32_t i = 0; i < count_of_kind(schema_world, KIND_RELATION); i++) {
        put_pairs(&encoder, snapshot, chosen, (const struct type *)relations[i]);
    }
    weft__put_number(&encoder, 0);
    DELETE(&schema_world->memory, relations, count_of_kind(schema_world, KIND_RELATION));
    return weft__encoder_end(&encoder);
}

weft_status weft_snapshot_export_sized(const weft_snapshot *snapshot, weft_sink sink,
                                       const weft_selection *selection, size_t selection_size) {
    const char *const call = "weft_snapshot_export";
    if (!snapshot) return weft__check_given(NULL, snapshot, "snapshot", call);
    struct entity_selection chosen;
    weft_status status =
        weft__selection_check(&chosen, snapshot->schema_world, selection, selection_size, call);
    if (!status) status = write_transfer(snapshot, &chosen, sink, call);
    selection_free(&chosen, snapshot->schema_world);
    return status;
}

struct new_pair {
    struct relation *relation;
    const struct entity_change *source, *target;
    char *payload;
};

struct importing {
    weft_world *world;
    weft_import_desc desc;
    struct decoder decoder;
    struct change_set changes;
    VEC(struct new_pair) pairs;
};

static void get_pair(struct importing *importing) {
    struct decoder *const decoder = &importing->decoder;
    const struct definition *const definition = weft__get_reference(decoder, KIND_RELATION);
    if (!definition) return;
    if (definition->dropped) {
        weft__get_bytes(decoder, 2 * sizeof(weft_entity));
        weft__skip_values(decoder, definition, 1);
        return;
    }
    const struct type *const type = definition->type;
    struct new_pair pair = {.relation = relation_at(importing->world, type->named.index)};
    pair.source = weft__entity_change_find(&importing->changes, get_u64(decoder));
    pair.target = weft__entity_change_find(&importing->changes, get_u64(decoder));
    if (!require(decoder, pair.source && pair.target, "a pair has an entity from outside")) return;
    pair.payload = weft__bump_take(&importing->changes.bump, type->size, type->alignment);
    if (!require_memory(decoder, pair.payload &&
                                     VEC_PUSH(&importing->world->memory, importing->pairs, pair))) {
        return;
    }
    decoder->owners = (struct owners){&pair.source->key, 1};
    weft__get_values(decoder, definition, pair.payload, 1, &(size_t){0});
}

static weft_status read_transfer(struct importing *importing) {
    struct decoder *const decoder = &importing->decoder;
    weft__decoder_begin(decoder, MESSAGE_TRANSFER, importing->desc.bytes, importing->desc.size);
    for (const struct entity_change *change;
         (change = weft__get_entry(decoder, &importing->changes));) {
        require(decoder, change->spawns, "an entry is not a whole entity");
    }
    while (weft__get_number(decoder, 1)) get_pair(importing);
    weft__decoder_finish(decoder);
    weft__name_tags(decoder, &importing->changes, importing->world);
    return decoder->status;
}

static weft_status reserve_pairs(const struct importing *importing, uint32_t slots) {
    for (uint32_t i = 0; i < importing->pairs.count; i++) {
        // A relation's pairs are written together, so this is seldom far too many.
        struct relation *const relation = importing->pairs.at[i].relation;
        if (weft__pairs_reserve(importing->world, relation, importing->pairs.count - i, slots)) {
            continue;
        }
        return weft__no_memory(importing->world, "import pairs");
    }
    return WEFT_OK;
}

static weft_entity imported_id(weft_entity exported, const void *arg) {
    const struct importing *const importing = arg;
    const struct entity_change *const change =
        weft__entity_change_find(&importing->changes, exported);
    if (change) return change->entity;
    const weft_import_desc *const desc = &importing->desc;
    return exported && desc->resolve ? desc->resolve(exported, desc->user) : 0;
}

/// A key that the sender's sync chose may be in use here, or be chosen later. As 0, it is chosen
/// anew.
static void clear_given_keys(const struct importing *importing) {
    const struct type *const type = type_named(importing->world, KIND_COMPONENT, "weft.Key");
    if (!type || type->size != sizeof(weft_key) || type->owns) return;
    for (const struct entity_change *change = importing->changes.first; change;
         change = change->next) {
        const struct component_change *const edit =
            weft__component_change_find(change, type->named.index);
        weft_key key = 0;
        if (edit && edit->value) memcpy(&key, edit->value, sizeof key);
        if (key >> 48) memset(edit->value, 0, sizeof key);
    }
}

static void install_transfer(const struct importing *importing, struct commit *commit) {
    weft_world *const world = importing->world;
    clear_given_keys(importing);
    // As under an iteration, `resolve` is refused whatever would upset what has been prepared.
    world->iterating++;
    weft__change_set_map(&importing->changes, imported_id, importing);
    for (uint32_t i = 0; i < importing->pairs.count; i++) {
        const struct new_pair pair = importing->pairs.at[i];
        weft__map_entities(&pair.relation->type, pair.payload, imported_id, importing);
    }
    world->iterating--;
    // Before the entities, so that their entry hooks find them.
    for (uint32_t i = 0; i < importing->pairs.count; i++) {
        const struct new_pair pair = importing->pairs.at[i];
        (void)weft__pair_put(world, pair.relation, pair.source->entity, pair.target->entity,
                             pair.payload);
    }
    weft__commit_install(commit);
}

weft_status weft_world_import_sized(weft_world *world, const weft_import_desc *desc,
                                    size_t desc_size) {
    const char *const call = "weft_world_import";
    struct importing importing = {
        .world = world, .decoder = {.world = world, .subject = "the transfer", .strict = true}};
    weft_status status = weft__check_idle(world, call);
    if (!status) {
        status =
            weft__read_desc(world, &importing.desc, sizeof importing.desc, desc, desc_size, call);
    }
    if (status) return status;
    weft__change_set_begin(&importing.changes, world);
    struct commit commit = {
        .world = world, .changes = &importing.changes, .subject = "the transfer"};
    status = read_transfer(&importing);
    if (!status) status = weft__commit_prepare(&commit);
    if (!status) status = reserve_pairs(&importing, commit.slots);
    const bool applied = !status;
    if (applied) install_transfer(&importing, &commit);
    weft__commit_end(&commit);
    status = finish_change(world, status);
    for (const struct entity_change *change = importing.changes.first; change;
         change = change->next) {
        if (!applied || !importing.desc.arrived) break;
        importing.desc.arrived(change->key, change->entity, importing.desc.user);
    }
    VEC_FREE(&world->memory, importing.pairs);
    weft__change_set_end(&importing.changes);
    weft__decoder_free(&importing.decoder);
    return status;
}

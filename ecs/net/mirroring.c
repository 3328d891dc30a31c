// All entities change in one commit, so hooks see whole mirrors whose entity fields are right.
// Pairs end before it, so that no mirror dies with its target, and are made after it.
#include "ecs/net/mirroring.h"

#include "ecs/change/apply.h"
#include "ecs/change/commit_install.h"
#include "ecs/change/commit_prepare.h"
#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/net/ghosts.h"
#include "ecs/net/mirror_pairs.h"
#include "ecs/storage/tags.h"

static const char subject[] = "a client's update";

struct writing {
    weft_client *client;
    enum mirroring mode;
    struct change_set changes;
    weft_status hook_status; // A failure that holds up nothing else.
};

/// Decides whether the ghost needs a new mirror, or all of its values.
static void review(weft_client *client, struct ghost *ghost, enum mirroring mode) {
    const struct place place = locate(client->world, ghost->local);
    if (!ghost->whole_frame && (client->joined || !place.chunk)) weft__ghost_leave(client, ghost);
    const bool was_predicted = ghost->predicted;
    if (mode == MIRROR_ALL || !client->predicted.id) {
        ghost->predicted = false;
    } else if (place.chunk) {
        ghost->predicted = is_tagged(place, handle_index(client->predicted.id));
    }
    ghost->rewrite |= ghost->predicted ? mode == MIRROR_ROLLBACK : was_predicted;
    ghost->rewrite |= !ghost->remote && mode == MIRROR_ROLLBACK;
    // That a predicted mirror has died is part of the prediction.
    ghost->spawns = ghost->remote && !ghost->leaving && !place.chunk &&
                    (!ghost->predicted || mode == MIRROR_ROLLBACK);
    if (!ghost->spawns) return;
    ghost->serial = ++client->serials;
    client->reshuffled = ghost->rewrite = true;
}

struct digesting {
    const weft_client *client;
    uint64_t *digest;
};

static weft_entity digest_target(weft_entity remote, const void *arg) {
    const struct digesting *const digesting = arg;
    const struct ghost *const ghost = remote ? weft__ghost_of(digesting->client, remote) : NULL;
    if (ghost && !ghost->leaving)
        *digesting->digest = hash_combine(*digesting->digest, ghost->serial);
    return remote;
}

/// Makes the parts dirty whose entity fields now lead to other mirrors.
static void check_targets(const weft_client *client, struct ghost *ghost) {
    for (uint32_t i = 0; ghost->parts && i < ghost->parts->count; i++) {
        struct part *const part = &ghost->parts->at[i];
        const struct item *const item = client_item(client, part->item);
        // The ids in what a `save` hook wrote cannot be seen.
        const bool hidden = item->holding == HOLDS_SAVED && item->type->has_entities;
        if (!item->has_entities && !hidden) continue;
        const struct item_value value = part_value(ghost->parts, part, item);
        uint64_t digest = 0;
        weft__structs_map(item, (char *)value.at, value.count, digest_target,
                          &(struct digesting){client, &digest});
        struct part_notes *const notes = part_notes(ghost->parts, part, item);
        if (notes->targets != digest || (hidden && client->reshuffled))
            part->dirty = ghost->dirty = true;
        notes->targets = digest;
    }
}

/// Whether it has something for a mirror that will be there.
static bool is_due(const weft_client *client, const struct ghost *ghost) {
    return (ghost->dirty || ghost->rewrite) && ghost->whole_frame && !ghost->leaving &&
           (ghost->spawns || !ghost->remote || is_alive(client, ghost->local));
}

/// The ghost's next item from `*item` on that must be written, if any.
static bool next_due(const struct ghost *ghost, uint32_t *item) {
    if (ghost->rewrite && *item < ghost->known) return true;
    for (uint32_t i = 0; ghost->parts && i < ghost->parts->count; i++) {
        if (ghost->parts->at[i].item < *item || !ghost->parts->at[i].dirty) continue;
        *item = ghost->parts->at[i].item;
        return true;
    }
    return false;
}

static weft_status end_pairs(weft_client *client, const struct ghost *ghost) {
    weft_status status = WEFT_OK;
    for (uint32_t item = 0; !status && next_due(ghost, &item); item++) {
        if (client_item(client, item)->role == ROLE_RELATION && is_alive(client, ghost->local))
            status = weft__mirror_pairs_end(client, ghost, item);
    }
    return status;
}

// Those that stage return false if there is no memory.

static bool stage_component(struct writing *writing, struct entity_change *change,
                            const struct item *item, struct item_value value) {
    const weft_world *const world = writing->client->world;
    if (!value.presence && !presence_at(locate(world, change->entity), item->index)) return true;
    char *const bytes = value.presence
                            ? weft__bump_take(&writing->changes.bump, max_size(item->type->size, 1),
                                              item->type->alignment)
                            : NULL;
    struct component_change *const edit =
        bytes || !value.presence
            ? weft__component_change_of(&writing->changes, change, item->index, false)
            : NULL;
    if (!edit) return false;
    if (!value.presence) {
        edit->action = REMOVE_VALUE;
        return true;
    }
    const weft_status status =
        weft__value_make(world, item, value, memset(bytes, 0, item->type->size));
    if (status) {
        keep_first(&writing->hook_status, status);
        return status != WEFT_ERR_NO_MEMORY;
    }
    edit->value = bytes;
    edit->action = SET_VALUE;
    edit->attached = is_list(item);
    edit->enabled = value.presence == WEFT_ENABLED ? TURN_ON : TURN_OFF;
    return true;
}

static bool stage_tag(struct writing *writing, struct entity_change *change, uint32_t tag,
                      bool present) {
    return is_tagged(locate(writing->client->world, change->entity), tag) == present ||
           weft__entity_change_tag(&writing->changes, change, tag, present);
}

static bool stage_item(struct writing *writing, struct entity_change *change,
                       const struct ghost *ghost, uint32_t number) {
    const struct item *const item = client_item(writing->client, number);
    if (item->predicted && ghost->predicted && writing->mode != MIRROR_ROLLBACK) return true;
    const struct item_value value = part_value(ghost->parts, find_part(ghost->parts, number), item);
    if (item->role == ROLE_INACTIVE) change->active = value.presence ? TURN_OFF : TURN_ON;
    if (item->role == ROLE_TAG) return stage_tag(writing, change, item->index, value.presence);
    return item->role != ROLE_COMPONENT || stage_component(writing, change, item, value);
}

/// What marks it as a mirror, and as owned or predicted.
static bool stage_marks(struct writing *writing, struct entity_change *change,
                        const struct ghost *ghost) {
    const weft_client *const client = writing->client;
    if (weft__to_remote(change->entity, client) != ghost->remote) {
        struct component_change *const edit = weft__component_change_of(
            &writing->changes, change, handle_index(client->mirror.id), true);
        if (!edit) return false;
        memcpy(edit->value, &ghost->remote, sizeof ghost->remote);
        edit->action = SET_VALUE;
        edit->enabled = TURN_ON;
    }
    if (ghost->spawns && ghost->predicted && client->predicted.id != client->owned.id &&
        !stage_tag(writing, change, handle_index(client->predicted.id), true)) {
        return false;
    }
    return !client->owned.id ||
           stage_tag(writing, change, handle_index(client->owned.id), ghost->owned);
}

static bool stage_despawn(struct writing *writing, weft_entity local) {
    if (!is_alive(writing->client, local)) return true;
    struct entity_change *const change = weft__entity_change_add(&writing->changes, 0);
    if (!change) return false;
    change->entity = local;
    change->despawns = true;
    return true;
}

static bool stage_ghost(struct writing *writing, const struct ghost *ghost) {
    if (ghost->leaving) return stage_despawn(writing, ghost->local);
    if (!ghost->remote || !is_due(writing->client, ghost)) return true;
    struct entity_change *const change = weft__entity_change_add(&writing->changes, ghost->remote);
    if (!change) return false;
    change->spawns = ghost->spawns;
    change->entity = ghost->spawns ? 0 : ghost->local;
    for (uint32_t item = 0; next_due(ghost, &item); item++) {
        if (!stage_item(writing, change, ghost, item)) return false;
    }
    return stage_marks(writing, change, ghost);
}

static weft_status stage(struct writing *writing) {
    weft_client *const client = writing->client;
    bool enough = true;
    for (uint32_t i = 0; enough && i < client->ghosts.count; i++)
        enough = stage_ghost(writing, client->ghosts.at[i]);
    for (uint32_t i = 0;
         enough && writing->mode == MIRROR_ROLLBACK && i < client->early_spawns.count; i++)
        enough = stage_despawn(writing, client->early_spawns.at[i].local);
    return enough ? WEFT_OK : weft__no_memory(client->world, "update the mirrors");
}

static weft_status commit_entities(struct writing *writing) {
    weft_client *const client = writing->client;
    struct commit commit = {
        .world = client->world, .changes = &writing->changes, .subject = subject};
    weft_status status = stage(writing);
    if (status || !writing->changes.first) return status;
    if (!(status = weft__commit_prepare(&commit))) {
        for (const struct entity_change *change = writing->changes.first; change;
             change = change->next) {
            if (change->spawns) weft__ghost_of(client, change->key)->local = change->entity;
        }
        weft__change_set_map(&writing->changes, weft__to_local, client);
        weft__commit_install(&commit);
    }
    weft__commit_end(&commit);
    return status;
}

static weft_status write_resource(weft_client *client, const struct ghost *ghost,
                                  struct part *part) {
    const struct item *const item = client_item(client, part->item);
    const struct type *const type = type_at(client->world, KIND_RESOURCE, item->index);
    char *const made = weft__allocate_zeroed(client->protocol.memory, type->size, type->alignment);
    const weft_status status =
        made ? weft__value_make(client->world, item, part_value(ghost->parts, part, item), made)
             : weft__no_memory(client->world, "update a resource");
    if (made && !status) {
        void *const value = ((const struct resource *)type)->value;
        if (type->has_entities) weft__map_entities(type, made, weft__to_local, client);
        detach(type, value, 0);
        memcpy(value, made, type->size);
    }
    weft__release(client->protocol.memory, made, type->size);
    part->dirty = status == WEFT_ERR_NO_MEMORY;
    return status;
}

/// Writes what a commit cannot, and leaves dirty only what failed.
static weft_status finish_ghost(weft_client *client, struct ghost *ghost) {
    weft_status first = WEFT_OK;
    const bool rewrite = ghost->rewrite;
    ghost->dirty = ghost->rewrite = false;
    for (uint32_t i = 0; ghost->parts && i < ghost->parts->count; i++) {
        struct part *const part = &ghost->parts->at[i];
        const struct item *const item = client_item(client, part->item);
        if (!part->dirty && !rewrite) continue;
        part->dirty = false;
        if (item->role == ROLE_RELATION)
            keep_first(&first, weft__mirror_pairs_make(client, ghost, part));
        if (item->role == ROLE_RESOURCE && item->stride && part->presence)
            keep_first(&first, write_resource(client, ghost, part));
        ghost->dirty |= part->dirty;
    }
    return first;
}

weft_status weft__mirrors_write(weft_client *client, enum mirroring mode, bool *done) {
    *done = false;
    struct ghost **const ghosts = client->ghosts.at;
    const uint32_t count = client->ghosts.count;
    for (uint32_t i = 0; i < count; i++) review(client, ghosts[i], mode);
    for (uint32_t i = 0; i < count; i++) {
        if (client->reshuffled || ghosts[i]->dirty) check_targets(client, ghosts[i]);
        const weft_status status =
            is_due(client, ghosts[i]) ? end_pairs(client, ghosts[i]) : WEFT_OK;
        if (status) return status;
    }
    struct writing writing = {.client = client, .mode = mode};
    weft__change_set_begin(&writing.changes, client->world);
    weft_status status = commit_entities(&writing);
    weft__change_set_end(&writing.changes);
    *done = !status;
    status = finish_change(client->world, status);
    if (!*done) return status;
    client->reshuffled = false;
    if (mode == MIRROR_ROLLBACK) client->early_spawns.count = 0;
    keep_first(&status, writing.hook_status);
    for (uint32_t i = 0; i < count; i++) {
        if (is_due(client, ghosts[i])) keep_first(&status, finish_ghost(client, ghosts[i]));
    }
    return status;
}

// A source's pairs keep the server's order: those from the first that differs on are made again.
#include "ecs/net/mirror_pairs.h"

#include <weft/hierarchy.h>

#include "ecs/core/check.h"
#include "ecs/net/ghosts.h"
#include "ecs/storage/names.h"
#include "ecs/storage/pair_rules.h"
#include "ecs/storage/relation.h"

static weft_entity target_at(const struct item *item, struct item_value pairs, uint32_t nth) {
    weft_entity target;
    memcpy(&target, pairs.at + (size_t)nth * item->stride, sizeof target);
    return target;
}

static bool stays(const weft_client *client, weft_entity remote) {
    const struct ghost *const ghost = remote ? weft__ghost_of(client, remote) : NULL;
    return ghost && !ghost->leaving;
}

static weft_status drop_name(const weft_client *client, const struct ghost *ghost) {
    const uint32_t names = client->world->hierarchy.name->type.named.index;
    for (uint32_t i = 0; ghost->parts && i < ghost->parts->count; i++) {
        const struct item *const item = client_item(client, ghost->parts->at[i].item);
        ghost->parts->at[i].dirty |= item->role == ROLE_RELATION && item->index == names;
    }
    return weft_set_name(client->world, ghost->local, NULL);
}

/// Whether the mirror's name would be in the way: of its losing its parent, or of another's new
/// one.
static bool must_drop_name(const weft_client *client, const struct ghost *ghost,
                           const struct item *item, struct item_value wanted) {
    const weft_world *const world = client->world;
    const char *const name = entity_name(world, ghost->local);
    const struct relation *const relation = relation_at(world, item->index);
    if (!name) return false;
    if (relation == world->hierarchy.parent)
        return client->entities.count && !weft__is_name_free(world, ghost->local, 0, name);
    return relation == world->hierarchy.name && wanted.count &&
           memcmp(wanted.at + sizeof(weft_entity), name, sizeof(struct entity_name)) != 0;
}

weft_status weft__mirror_pairs_end(weft_client *client, const struct ghost *ghost,
                                   uint32_t number) {
    const struct item *const item = client_item(client, number);
    const weft_relation relation = {item->handle};
    const struct item_value wanted =
        part_value(ghost->parts, find_part(ghost->parts, number), item);
    client->entities.count = 0;
    uint32_t next = 0;
    for (weft_pairs pairs = weft_pairs_of(client->world, relation, ghost->local, 0);
         weft_pairs_next(&pairs);) {
        const weft_entity remote = weft__to_remote(pairs.target, client);
        if (!remote) continue;
        while (next < wanted.count && !stays(client, target_at(item, wanted, next))) next++;
        if (!client->entities.count && next < wanted.count &&
            target_at(item, wanted, next) == remote) {
            next++;
        } else if (!VEC_PUSH(client->protocol.memory, client->entities, pairs.target)) {
            return weft__no_memory(client->world, "change a mirror's pairs");
        }
    }
    weft_status status =
        must_drop_name(client, ghost, item, wanted) ? drop_name(client, ghost) : WEFT_OK;
    for (uint32_t i = 0; !status && i < client->entities.count; i++) {
        const weft_entity target = client->entities.at[i];
        if (!is_alive(client, ghost->local) || !is_alive(client, target)) continue;
        status = weft_unrelate(client->world, relation, ghost->local, target);
    }
    return status;
}

/// Sets `*made` unless it must wait: for memory, or for a change that puts it within the rules.
static weft_status make_pair(weft_world *world, const struct item *item, weft_entity source,
                             weft_entity target, const char *payload, bool *made) {
    struct relation *const relation = relation_at(world, item->index);
    *made = false;
    if (!weft__pairs_reserve(world, relation, 1, max_size((uint32_t)source, (uint32_t)target) + 1))
        return weft__no_memory(world, "change a mirror's pairs");
    *made = weft__is_pair_allowed(world, relation, source, target, payload);
    return *made ? weft_relate(world, (weft_relation){item->handle}, source, target, payload,
                               item->type->size)
                 : WEFT_OK;
}

weft_status weft__mirror_pairs_make(weft_client *client, struct ghost *ghost, struct part *part) {
    const struct item *const item = client_item(client, part->item);
    const struct item_value wanted = part_value(ghost->parts, part, item);
    char *const pair = client_scratch(client, item->stride);
    weft_status status = pair ? WEFT_OK : weft__no_memory(client->world, "change a mirror's pairs");
    part->dirty = !pair;
    for (uint32_t i = 0; pair && !part->dirty && i < wanted.count; i++) {
        memcpy(pair, wanted.at + (size_t)i * item->stride, item->stride);
        weft__structs_map(item, pair, 1, weft__to_local, client);
        const weft_entity target = target_at(item, (struct item_value){.at = pair}, 0);
        if (!is_alive(client, ghost->local) || !is_alive(client, target)) continue;
        bool made;
        keep_first(&status, make_pair(client->world, item, ghost->local, target,
                                      pair + sizeof target, &made));
        part->dirty = !made;
    }
    ghost->dirty |= part->dirty;
    return status;
}

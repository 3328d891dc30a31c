// A source's pairs keep the server's order: those from the first that differs on are made again.
#include "ecs/net/mirror_pairs.h"

#include "ecs/core/check.h"
#include "ecs/net/ghosts.h"

static weft_entity target_at(const struct item *item, struct item_value pairs, uint32_t nth) {
    weft_entity target;
    memcpy(&target, pairs.at + (size_t)nth * item->stride, sizeof target);
    return target;
}

static bool stays(const weft_client *client, weft_entity remote) {
    const struct ghost *const ghost = remote ? weft__ghost_of(client, remote) : NULL;
    return ghost && !ghost->leaving;
}

static bool is_against_rules(weft_status status) {
    return status == WEFT_ERR_CYCLE || status == WEFT_ERR_DUPLICATE || status == WEFT_ERR_INVALID;
}

static weft_status end_quiet(const weft_client *client, const struct item *item,
                             weft_status status) {
    client->world->change.silent = false;
    if (!status || is_against_rules(status)) return WEFT_OK;
    return weft__fail(client->world, status, "a mirror's pair of %s could not be changed: %s",
                      item->name, weft_status_name(status));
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
    weft_status status = WEFT_OK;
    for (uint32_t i = 0; !status && i < client->entities.count; i++) {
        const weft_entity target = client->entities.at[i];
        if (!is_alive(client, ghost->local) || !is_alive(client, target)) continue;
        client->world->change.silent = true;
        status =
            end_quiet(client, item, weft_unrelate(client->world, relation, ghost->local, target));
    }
    return status;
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
        client->world->change.silent = true;
        const weft_status made =
            weft_relate(client->world, (weft_relation){item->handle}, ghost->local, target,
                        pair + sizeof target, item->type->size);
        status = end_quiet(client, item, made);
        part->dirty = made != WEFT_OK;
    }
    ghost->dirty |= part->dirty;
    return status;
}

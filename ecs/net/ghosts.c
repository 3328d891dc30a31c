// A slot has at most one ghost that is not leaving. One that leaves keeps its mirror until the next
// update, and gets it back if the entity returns first.
#include "ecs/net/ghosts.h"

#include "ecs/core/registry.h"

static uint32_t slot_of(weft_entity remote) {
    return remote ? (uint32_t)remote : NO_INDEX;
}

static uint64_t slot_hash(const weft_client *client, uint32_t slot) {
    return entity_hash(client->protocol.types, slot);
}

struct ghost *weft__ghost_in(const weft_client *client, uint32_t slot) {
    uint32_t probe = 0;
    struct ghost *ghost;
    while ((ghost = table_next(&client->by_slot, slot_hash(client, slot), &probe)) &&
           ghost->leaving) {
    }
    return ghost;
}

struct ghost *weft__ghost_of(const weft_client *client, weft_entity remote) {
    uint32_t probe = 0;
    struct ghost *ghost;
    while ((ghost = table_next(&client->by_slot, slot_hash(client, slot_of(remote)), &probe)) &&
           ghost->remote != remote) {
    }
    return ghost;
}

void weft__ghost_leave(weft_client *client, struct ghost *ghost) {
    if (ghost && !ghost->leaving) client->reshuffled = ghost->leaving = true;
}

/// It starts as leaving.
static struct ghost *add_ghost(weft_client *client, weft_entity remote) {
    const weft_allocator *const memory = client->protocol.memory;
    struct ghost *const ghost =
        VEC_ROOM(memory, client->ghosts) && weft__table_reserve(memory, &client->by_slot)
            ? NEW(memory, struct ghost, 1)
            : NULL;
    if (!ghost) return NULL;
    *ghost = (struct ghost){.remote = remote, .serial = ++client->serials, .leaving = true};
    weft__table_insert(&client->by_slot, slot_hash(client, slot_of(remote)), ghost);
    return client->ghosts.at[client->ghosts.count++] = ghost;
}

struct ghost *weft__ghost_enter(weft_client *client, weft_entity remote) {
    struct ghost *ghost = weft__ghost_of(client, remote);
    if (!ghost && !(ghost = add_ghost(client, remote))) return NULL;
    if (!ghost->leaving) return ghost;
    weft__ghost_leave(client, weft__ghost_in(client, slot_of(remote)));
    ghost->leaving = false;
    client->reshuffled = true;
    return ghost;
}

void weft__ghosts_sweep(weft_client *client, bool all) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < client->ghosts.count; i++) {
        struct ghost *const ghost = client->ghosts.at[kept] = client->ghosts.at[i];
        if (!all && (!ghost->leaving || is_alive(client, ghost->local))) {
            kept++;
            continue;
        }
        weft__table_erase(&client->by_slot, slot_hash(client, slot_of(ghost->remote)), ghost);
        weft__parts_free(client->protocol.memory, ghost->parts, client->protocol.items.at);
        DELETE(client->protocol.memory, ghost, 1);
    }
    client->ghosts.count = kept;
}

weft_entity weft__to_local(weft_entity remote, const void *client) {
    const struct ghost *const ghost = weft__ghost_of(client, remote);
    return ghost && !ghost->leaving ? ghost->local : 0;
}

weft_entity weft__to_remote(weft_entity local, const void *arg) {
    const weft_client *const client = arg;
    const char *const value =
        raw_value(locate(client->world, local), handle_index(client->mirror.id));
    weft_entity remote = 0;
    if (value) memcpy(&remote, value, sizeof remote);
    const struct ghost *const ghost = weft__ghost_of(client, remote);
    // A copy of a mirror has the component too.
    return ghost && ghost->local == local ? remote : 0;
}

static void list_rows(weft_ctx *ctx, const weft_view *view) {
    weft_client *const client = weft_ctx_user(ctx);
    WEFT_EACH_ROW(view, i)
        client->entities.at[client->entities.count++] = weft_view_entity(view, i);
}

bool weft__client_list(weft_client *client, const weft_query *query) {
    client->entities.count = 0;
    return VEC_RESERVE(client->protocol.memory, client->entities, weft_query_count(query)) &&
           weft_query_each(query, list_rows, client) == WEFT_OK;
}

bool weft__ghosts_adopt(weft_client *client) {
    for (uint32_t i = 0; i < client->ghosts.count; i++) {
        struct ghost *const ghost = client->ghosts.at[i];
        ghost->local = 0;
        ghost->rewrite = true;
        ghost->predicted = false;
    }
    client->early_spawns.count = 0;
    client->must_redo = client->reshuffled = true;
    if (!weft__client_list(client, client->mirrors)) return false;
    for (uint32_t i = 0; i < client->entities.count; i++) {
        const weft_entity local = client->entities.at[i];
        const weft_entity remote = *WEFT_GET_RAW(client->world, local, weft_entity, client->mirror);
        if (!(remote >> 32 & 1) || (uint32_t)remote == NO_INDEX) continue;
        struct ghost *ghost = weft__ghost_of(client, remote);
        if (!ghost) {
            if (!(ghost = add_ghost(client, remote))) return false;
            ghost->leaving = weft__ghost_in(client, slot_of(remote)) != NULL;
        }
        if (!ghost->local) ghost->local = local;
    }
    client->restored = false;
    return true;
}

// Replicas. The tables of mirrors change along with the world, or not at all, and an entity's
// mirror can be looked up from its entry hook to its exit hook.
#include <stdlib.h>

#include "ecs/change/apply.h"
#include "ecs/change/commit_install.h"
#include "ecs/change/commit_prepare.h"
#include "ecs/replication/entry.h"

struct mirror {
    weft_entity remote;
    weft_entity local; // 0 until it is in `by_local`.
    bool leaving;      // In the delta that is being applied.
};

struct weft_replica {
    weft_world *world;
    uint64_t identity; // What the last delta led to; 0 before the first.
    struct hash_table by_remote, by_local;
};

/// A delta that is being applied.
struct applying {
    weft_replica *replica;
    struct decoder decoder;
    struct change_set changes;
    VEC(struct mirror *) entering, leaving; // The first are in the order of their changes.
};

weft_replica *weft_replica_create(weft_world *world) {
    if (check_entry(world, __func__)) return NULL;
    weft_replica *const replica = NEW(&world->memory, weft_replica, 1);
    if (replica) {
        replica->world = world;
    } else {
        weft__no_memory(world, "make a replica");
    }
    return replica;
}

void weft_replica_destroy(weft_replica *replica) {
    if (!replica || weft__check_settled(replica->world, __func__)) return;
    const weft_allocator *const memory = &replica->world->memory;
    for (uint32_t i = 0; i < replica->by_remote.capacity; i++) {
        DELETE(memory, (struct mirror *)replica->by_remote.entries[i].item, 1);
    }
    weft__table_free(memory, &replica->by_remote);
    weft__table_free(memory, &replica->by_local);
    DELETE(memory, replica, 1);
}

/// During a full delta an id has two mirrors, of which this gives the new one.
static struct mirror *find(const weft_replica *replica, const struct hash_table *table,
                           weft_entity id) {
    struct mirror *found = NULL, *next;
    for (uint32_t probe = 0; (next = table_next(table, entity_hash(replica->world, id), &probe));) {
        if (!found || found->leaving) found = next;
    }
    return found;
}

static bool add_to_table(const weft_replica *replica, struct hash_table *table, weft_entity id,
                         struct mirror *mirror) {
    if (!weft__table_reserve(&replica->world->memory, table)) return false;
    weft__table_insert(table, entity_hash(replica->world, id), mirror);
    return true;
}

static void drop_mirror(weft_replica *replica, struct mirror *mirror) {
    const weft_world *const world = replica->world;
    weft__table_erase(&replica->by_remote, entity_hash(world, mirror->remote), mirror);
    if (mirror->local) {
        weft__table_erase(&replica->by_local, entity_hash(world, mirror->local), mirror);
    }
    DELETE(&world->memory, mirror, 1);
}

weft_entity weft_replica_local(const weft_replica *replica, weft_entity remote) {
    if (weft__check_given(NULL, replica, "replica", __func__)) return 0;
    const struct mirror *const mirror = find(replica, &replica->by_remote, remote);
    return mirror ? mirror->local : 0;
}

weft_entity weft_replica_remote(const weft_replica *replica, weft_entity local) {
    if (weft__check_given(NULL, replica, "replica", __func__)) return 0;
    const struct mirror *const mirror = find(replica, &replica->by_local, local);
    return mirror ? mirror->remote : 0;
}

static bool add_mirror(struct applying *applying, weft_entity remote) {
    weft_replica *const replica = applying->replica;
    const weft_allocator *const memory = &replica->world->memory;
    struct mirror *const mirror =
        VEC_ROOM(memory, applying->entering) ? NEW(memory, struct mirror, 1) : NULL;
    if (!mirror || !add_to_table(replica, &replica->by_remote, remote, mirror)) {
        DELETE(memory, mirror, 1);
        return false;
    }
    mirror->remote = remote;
    applying->entering.at[applying->entering.count++] = mirror;
    return true;
}

static void mark_leaving(const weft_world *world, struct mirror *mirror,
                         struct entity_change *change) {
    mirror->leaving = change->despawns = true;
    change->entity = mirror->local;
    // If the world has despawned it already, it becomes a change that never appears.
    change->spawns = !locate(world, mirror->local).chunk;
}

static int by_remote_id(const void *a, const void *b) {
    const weft_entity left = (*(struct mirror *const *)a)->remote;
    const weft_entity right = (*(struct mirror *const *)b)->remote;
    return (left > right) - (left < right);
}

/// In the order of their ids, since the table's differs from run to run.
static bool mark_all_leaving(struct applying *applying) {
    const weft_world *const world = applying->replica->world;
    const struct hash_table *const table = &applying->replica->by_remote;
    if (!table->count) return true;
    if (!VEC_RESERVE(&world->memory, applying->leaving, table->count)) return false;
    for (uint32_t i = 0; i < table->capacity; i++) {
        struct mirror *const mirror = table->entries[i].item;
        if (mirror) applying->leaving.at[applying->leaving.count++] = mirror;
    }
    qsort(applying->leaving.at, table->count, sizeof *applying->leaving.at, by_remote_id);
    for (uint32_t i = 0; i < applying->leaving.count; i++) {
        struct entity_change *const change = weft__entity_change_add(&applying->changes, 0);
        if (!change) return false;
        mark_leaving(world, applying->leaving.at[i], change);
    }
    return true;
}

static void match_mirror(struct applying *applying, struct entity_change *change) {
    const weft_replica *const replica = applying->replica;
    struct decoder *const decoder = &applying->decoder;
    struct mirror *const mirror = find(replica, &replica->by_remote, change->key);
    const bool known = mirror && !mirror->leaving;
    if (!require(decoder, known != change->spawns, "an entry does not fit its base")) return;
    if (!known) {
        require_memory(decoder, add_mirror(applying, change->key));
    } else if (!change->despawns) {
        change->entity = mirror->local;
    } else if (require_memory(decoder,
                              VEC_PUSH(&replica->world->memory, applying->leaving, mirror))) {
        mark_leaving(replica->world, mirror, change);
    }
}

/// Returns the identity that the delta leads to.
static uint64_t read_delta(struct applying *applying) {
    const weft_replica *const replica = applying->replica;
    struct decoder *const decoder = &applying->decoder;
    const uint64_t base = get_u64(decoder), result = get_u64(decoder);
    if (decoder->status) return 0;
    if (base && base != replica->identity) {
        decoder->status = weft__fail(replica->world, WEFT_ERR_CONFLICT,
                                     "the delta was made for another base than this replica has; "
                                     "apply every delta once and in order, or ask for a full one");
    }
    if (!base) require_memory(decoder, mark_all_leaving(applying));
    for (struct entity_change *change; (change = weft__get_entry(decoder, &applying->changes));) {
        match_mirror(applying, change);
    }
    weft__decoder_finish(decoder);
    weft__name_tags(decoder, &applying->changes, replica->world);
    return result;
}

static bool add_locals(const struct applying *applying) {
    weft_replica *const replica = applying->replica;
    uint32_t next = 0;
    for (const struct entity_change *change = applying->changes.first; change;
         change = change->next) {
        if (!change->spawns || change->despawns) continue;
        struct mirror *const mirror = applying->entering.at[next++];
        if (!add_to_table(replica, &replica->by_local, change->entity, mirror)) return false;
        mirror->local = change->entity;
    }
    return true;
}

static void settle_mirrors(struct applying *applying, bool applied) {
    weft_replica *const replica = applying->replica;
    for (uint32_t i = 0; !applied && i < applying->entering.count; i++) {
        drop_mirror(replica, applying->entering.at[i]);
    }
    for (uint32_t i = 0; i < applying->leaving.count; i++) {
        applying->leaving.at[i]->leaving = false;
        if (applied) drop_mirror(replica, applying->leaving.at[i]);
    }
    VEC_FREE(&replica->world->memory, applying->entering);
    VEC_FREE(&replica->world->memory, applying->leaving);
}

weft_status weft_replica_apply(weft_replica *replica, const void *bytes, size_t size) {
    if (!replica) return weft__check_given(NULL, replica, "replica", __func__);
    weft_world *const world = replica->world;
    weft_status status = weft__check_idle(world, __func__);
    if (status) return status;
    struct applying applying = {
        .replica = replica, .decoder = {.world = world, .subject = "the delta", .strict = true}};
    weft__decoder_begin(&applying.decoder, MESSAGE_DELTA, bytes, size);
    weft__change_set_begin(&applying.changes, world);
    const uint64_t result = read_delta(&applying);
    struct commit commit = {.world = world, .changes = &applying.changes, .subject = "the delta"};
    status = applying.decoder.status ? applying.decoder.status : weft__commit_prepare(&commit);
    if (!status && !add_locals(&applying)) status = weft__no_memory(world, "apply a delta");
    if (!status) {
        replica->identity = result;
        weft__commit_install(&commit);
    }
    settle_mirrors(&applying, !status);
    weft__commit_end(&commit);
    weft__change_set_end(&applying.changes);
    weft__decoder_free(&applying.decoder);
    return finish_change(world, status);
}

static uint64_t hash_mirror(const weft_replica *replica, const struct entity_selection *chosen,
                            const struct mirror *mirror, bool *failed) {
    if (!mirror) return 0;
    return weft__hash_entity(chosen, replica->world, mirror->remote,
                             locate(replica->world, mirror->local), failed);
}

uint64_t weft_replica_hash_sized(const weft_replica *replica, const weft_selection *selection,
                                 size_t selection_size) {
    const char *const call = "weft_replica_hash";
    if (weft__check_given(NULL, replica, "replica", call) || check_entry(replica->world, call)) {
        return 0;
    }
    const struct hash_table *const table = &replica->by_remote;
    struct entity_selection chosen;
    const weft_status status =
        weft__selection_check(&chosen, replica->world, selection, selection_size, call);
    uint64_t sum = 0;
    bool failed = false;
    for (uint32_t i = 0; i < chosen.entities.count; i++) {
        sum += hash_mirror(replica, &chosen, find(replica, table, chosen.entities.at[i]), &failed);
    }
    for (uint32_t i = 0; !status && !chosen.selection.entities && i < table->capacity; i++) {
        sum += hash_mirror(replica, &chosen, table->entries[i].item, &failed);
    }
    selection_free(&chosen, replica->world);
    return status ? 0 : weft__hash_finish(replica->world, sum, failed, call);
}

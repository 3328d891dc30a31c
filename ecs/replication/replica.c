// Replicas. The tables of mirrors change along with the world, or not at all, and an entity's
// mirror can be looked up from its entry hook to its exit hook.
#include <stdlib.h>

#include "ecs/call/hooks.h"
#include "ecs/replication/entry.h"

struct mirror {
    weft_entity remote;
    weft_entity local; // 0 until it is in `by_local`.
    bool leaving;      // In the delta that is being applied.
};

struct weft_replica {
    weft_world *world;
    uint64_t identity; // What the last delta led to; 0 before the first.
    struct table by_remote, by_local;
};

/// A delta that is being applied.
struct applying {
    weft_replica *replica;
    struct decoder decoder;
    struct batch batch;
    VEC(struct mirror *) entering, leaving; // The first are in the order of their drafts.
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
static struct mirror *find(const weft_replica *replica, const struct table *table, weft_entity id) {
    struct mirror *found = NULL, *next;
    for (uint32_t probe = 0; (next = table_next(table, entity_hash(replica->world, id), &probe));) {
        if (!found || found->leaving) found = next;
    }
    return found;
}

static bool enlist(const weft_replica *replica, struct table *table, weft_entity id,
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
    if (!mirror || !enlist(replica, &replica->by_remote, remote, mirror)) {
        DELETE(memory, mirror, 1);
        return false;
    }
    mirror->remote = remote;
    applying->entering.at[applying->entering.count++] = mirror;
    return true;
}

static void dismiss(const weft_world *world, struct mirror *mirror, struct draft *draft) {
    mirror->leaving = draft->despawns = true;
    draft->entity = mirror->local;
    // If the world has despawned it already, it becomes a draft that never appears.
    draft->spawns = !locate(world, mirror->local).chunk;
}

static int by_remote_id(const void *a, const void *b) {
    const weft_entity left = (*(struct mirror *const *)a)->remote;
    const weft_entity right = (*(struct mirror *const *)b)->remote;
    return (left > right) - (left < right);
}

/// In the order of their ids, since the table's differs from run to run.
static bool dismiss_all(struct applying *applying) {
    const weft_world *const world = applying->replica->world;
    const struct table *const table = &applying->replica->by_remote;
    if (!table->count) return true;
    if (!VEC_RESERVE(&world->memory, applying->leaving, table->count)) return false;
    for (uint32_t i = 0; i < table->capacity; i++) {
        struct mirror *const mirror = table->entries[i].item;
        if (mirror) applying->leaving.at[applying->leaving.count++] = mirror;
    }
    qsort(applying->leaving.at, table->count, sizeof *applying->leaving.at, by_remote_id);
    for (uint32_t i = 0; i < applying->leaving.count; i++) {
        struct draft *const draft = weft__draft_add(&applying->batch, 0);
        if (!draft) return false;
        dismiss(world, applying->leaving.at[i], draft);
    }
    return true;
}

static void match_mirror(struct applying *applying, struct draft *draft) {
    const weft_replica *const replica = applying->replica;
    struct decoder *const decoder = &applying->decoder;
    struct mirror *const mirror = find(replica, &replica->by_remote, draft->key);
    const bool known = mirror && !mirror->leaving;
    if (!require(decoder, known != draft->spawns, "an entry does not fit its base")) return;
    if (!known) {
        require_memory(decoder, add_mirror(applying, draft->key));
    } else if (!draft->despawns) {
        draft->entity = mirror->local;
    } else if (require_memory(decoder,
                              VEC_PUSH(&replica->world->memory, applying->leaving, mirror))) {
        dismiss(replica->world, mirror, draft);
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
    if (!base) require_memory(decoder, dismiss_all(applying));
    for (struct draft *draft; (draft = weft__get_entry(decoder, &applying->batch));) {
        match_mirror(applying, draft);
    }
    weft__decoder_finish(decoder);
    weft__name_tags(decoder, &applying->batch, replica->world);
    return result;
}

static bool enlist_locals(const struct applying *applying) {
    weft_replica *const replica = applying->replica;
    uint32_t next = 0;
    for (const struct draft *draft = applying->batch.first; draft; draft = draft->next) {
        if (!draft->spawns || draft->despawns) continue;
        struct mirror *const mirror = applying->entering.at[next++];
        if (!enlist(replica, &replica->by_local, draft->entity, mirror)) return false;
        mirror->local = draft->entity;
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
    weft__batch_begin(&applying.batch, world);
    const uint64_t result = read_delta(&applying);
    struct commit commit = {.world = world, .batch = &applying.batch, .subject = "the delta"};
    status = applying.decoder.status ? applying.decoder.status : weft__commit_prepare(&commit);
    if (!status && !enlist_locals(&applying)) status = weft__no_memory(world, "apply a delta");
    if (!status) {
        replica->identity = result;
        weft__commit_install(&commit);
    }
    settle_mirrors(&applying, !status);
    weft__commit_end(&commit);
    weft__batch_end(&applying.batch);
    weft__decoder_free(&applying.decoder);
    return conclude(world, status);
}

static uint64_t hash_mirror(const weft_replica *replica, const struct choice *choice,
                            const struct mirror *mirror, bool *failed) {
    if (!mirror) return 0;
    return weft__hash_entity(choice, replica->world, mirror->remote,
                             locate(replica->world, mirror->local), failed);
}

uint64_t weft_replica_hash_sized(const weft_replica *replica, const weft_selection *selection,
                                 size_t selection_size) {
    const char *const call = "weft_replica_hash";
    if (weft__check_given(NULL, replica, "replica", call) || check_entry(replica->world, call)) {
        return 0;
    }
    const struct table *const table = &replica->by_remote;
    struct choice choice;
    const weft_status status =
        weft__choose(&choice, replica->world, selection, selection_size, call);
    uint64_t sum = 0;
    bool failed = false;
    for (uint32_t i = 0; i < choice.entities.count; i++) {
        sum += hash_mirror(replica, &choice, find(replica, table, choice.entities.at[i]), &failed);
    }
    for (uint32_t i = 0; !status && !choice.selection.entities && i < table->capacity; i++) {
        sum += hash_mirror(replica, &choice, table->entries[i].item, &failed);
    }
    choice_free(&choice, replica->world);
    return status ? 0 : weft__hash_finish(replica->world, sum, failed, call);
}

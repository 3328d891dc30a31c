// Replicas. The mirrors change along with the world, or not at all, and an entity's mirror can be
// looked up from its entry hook to its exit hook. What the world has done to a mirror never makes
// a delta fail.
#include <stdlib.h>

#include "ecs/change/apply.h"
#include "ecs/change/commit_install.h"
#include "ecs/change/commit_prepare.h"
#include "ecs/format/convert.h"
#include "ecs/replication/entry.h"
#include "ecs/snapshot/history.h"

struct weft_replica {
    struct mirrors mirrors;
};

struct leaver {
    weft_entity remote;
    uint32_t number;
};

/// A delta that is being applied.
struct applying {
    struct mirrors *mirrors;
    struct decoder decoder;
    struct change_set changes;
    VEC(uint32_t) entering; // In the order of their changes.
    VEC(struct leaver) leaving;
};

weft_replica *weft_replica_create(weft_world *world) {
    if (check_entry(world, __func__)) return NULL;
    weft_replica *const replica = NEW(&world->memory, weft_replica, 1);
    if (replica) {
        replica->mirrors.world = world;
        if (weft__history_add_mirrors(&replica->mirrors)) return replica;
    }
    DELETE(&world->memory, replica, 1);
    weft__no_memory(world, "make a replica");
    return NULL;
}

void weft_replica_destroy(weft_replica *replica) {
    if (!replica || weft__check_settled(replica->mirrors.world, __func__)) return;
    weft__history_remove_mirrors(&replica->mirrors);
    weft__mirrors_free(&replica->mirrors);
    DELETE(&replica->mirrors.world->memory, replica, 1);
}

/// NULL if there is none, or the world has despawned it.
static const struct mirror *find_living(const struct mirrors *mirrors,
                                        const struct hash_table *table, weft_entity id) {
    const uint32_t number = weft__mirror_find(mirrors, table, id);
    if (number == NO_INDEX) return NULL;
    const struct mirror *const mirror = mirror_at(mirrors->state.list, number);
    return locate(mirrors->world, mirror->local).chunk ? mirror : NULL;
}

weft_entity weft_replica_local(const weft_replica *replica, weft_entity remote) {
    if (weft__check_given(NULL, replica, "replica", __func__)) return 0;
    const struct mirror *const mirror =
        find_living(&replica->mirrors, &replica->mirrors.by_remote, remote);
    return mirror ? mirror->local : 0;
}

weft_entity weft_replica_remote(const weft_replica *replica, weft_entity local) {
    if (weft__check_given(NULL, replica, "replica", __func__)) return 0;
    const struct mirror *const mirror =
        find_living(&replica->mirrors, &replica->mirrors.by_local, local);
    return mirror ? mirror->remote : 0;
}

/// Turns the change to the mirror, less what no longer applies to it.
static void redirect(const struct mirrors *mirrors, uint32_t number, struct entity_change *change) {
    change->entity = mirror_at(mirrors->state.list, number)->local;
    const struct place place = locate(mirrors->world, change->entity);
    // If the world has despawned it, it becomes a change that never appears.
    if (!place.chunk) change->spawns = change->despawns = true;
    for (struct component_change *edit = change->components; edit; edit = edit->next) {
        if (edit->action == KEEP_VALUE && column_at(place, edit->component) == NO_COLUMN) {
            edit->enabled = LEAVE_AS_IS;
        }
    }
}

static int by_remote_id(const void *a, const void *b) {
    const weft_entity left = ((const struct leaver *)a)->remote;
    const weft_entity right = ((const struct leaver *)b)->remote;
    return (left > right) - (left < right);
}

/// In the order of the sender's ids.
static bool mark_all_leaving(struct applying *applying) {
    struct mirrors *const mirrors = applying->mirrors;
    const uint32_t count = mirrors->by_remote.count;
    if (!count) return true;
    if (!VEC_RESERVE(&mirrors->world->memory, applying->leaving, count)) return false;
    for (uint32_t number = 0; number < mirror_count(mirrors->state.list); number++) {
        const weft_entity remote = mirror_at(mirrors->state.list, number)->remote;
        if (remote)
            applying->leaving.at[applying->leaving.count++] = (struct leaver){remote, number};
    }
    qsort(applying->leaving.at, count, sizeof *applying->leaving.at, by_remote_id);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t number = applying->leaving.at[i].number;
        struct entity_change *const change = weft__entity_change_add(&applying->changes, 0);
        if (!change || !weft__mirror_set_leaving(mirrors, number)) return false;
        change->despawns = true;
        redirect(mirrors, number, change);
    }
    return true;
}

static void match_mirror(struct applying *applying, struct entity_change *change) {
    struct mirrors *const mirrors = applying->mirrors;
    const weft_allocator *const memory = &mirrors->world->memory;
    struct decoder *const decoder = &applying->decoder;
    uint32_t number = weft__mirror_find(mirrors, &mirrors->by_remote, change->key);
    const bool known = number != NO_INDEX && !mirror_at(mirrors->state.list, number)->leaving;
    if (!require(decoder, known != change->spawns, "an entry does not fit its base")) return;
    if (!known) {
        number = weft__mirror_add(mirrors, change->key);
        require_memory(decoder, number != NO_INDEX && VEC_PUSH(memory, applying->entering, number));
        return;
    }
    if (change->despawns) {
        const struct leaver leaver = {change->key, number};
        require_memory(decoder, weft__mirror_set_leaving(mirrors, number) &&
                                    VEC_PUSH(memory, applying->leaving, leaver));
    }
    redirect(mirrors, number, change);
}

/// Returns the identity that the delta leads to.
static uint64_t read_delta(struct applying *applying) {
    const struct mirrors *const mirrors = applying->mirrors;
    struct decoder *const decoder = &applying->decoder;
    const uint64_t base = get_u64(decoder), result = get_u64(decoder);
    if (decoder->status) return 0;
    if (base && base != mirrors->state.identity) {
        decoder->status = weft__fail(mirrors->world, WEFT_ERR_CONFLICT,
                                     "the delta was made for another base than this replica has; "
                                     "apply every delta once and in order, or ask for a full one");
    }
    if (!base) require_memory(decoder, mark_all_leaving(applying));
    for (struct entity_change *change; (change = weft__get_entry(decoder, &applying->changes));) {
        match_mirror(applying, change);
    }
    weft__decoder_finish(decoder);
    weft__name_tags(decoder, &applying->changes, mirrors->world);
    return result;
}

static bool add_locals(const struct applying *applying) {
    const uint32_t *next = applying->entering.at;
    for (const struct entity_change *change = applying->changes.first; change;
         change = change->next) {
        if (!change->spawns || change->despawns) continue;
        if (!weft__mirror_set_local(applying->mirrors, *next++, change->entity)) return false;
    }
    return true;
}

static void install_delta(const struct applying *applying, struct commit *commit,
                          uint64_t identity) {
    applying->mirrors->state.identity = identity;
    weft__commit_install(commit);
    for (uint32_t i = 0; i < applying->leaving.count; i++) {
        weft__mirror_drop(applying->mirrors, applying->leaving.at[i].number);
    }
}

weft_status weft_replica_apply(weft_replica *replica, const void *bytes, size_t size) {
    if (!replica) return weft__check_given(NULL, replica, "replica", __func__);
    weft_world *const world = replica->mirrors.world;
    weft_status status = weft__check_idle(world, __func__);
    if (status) return status;
    const struct mirror_state before = retain_mirror_state(replica->mirrors.state);
    struct applying applying = {
        .mirrors = &replica->mirrors,
        .decoder = {.world = world, .subject = "the delta", .strict = true}};
    weft__decoder_begin(&applying.decoder, MESSAGE_DELTA, bytes, size);
    weft__change_set_begin(&applying.changes, world);
    const uint64_t result = read_delta(&applying);
    struct commit commit = {.world = world, .changes = &applying.changes, .subject = "the delta"};
    status = applying.decoder.status ? applying.decoder.status : weft__commit_prepare(&commit);
    if (!status && !add_locals(&applying)) status = weft__no_memory(world, "apply a delta");
    if (status) {
        weft__mirrors_restore(&replica->mirrors, before);
    } else {
        install_delta(&applying, &commit, result);
    }
    weft__mirror_state_release(&world->memory, before);
    VEC_FREE(&world->memory, applying.entering);
    VEC_FREE(&world->memory, applying.leaving);
    weft__commit_end(&commit);
    weft__change_set_end(&applying.changes);
    weft__decoder_free(&applying.decoder);
    return finish_change(world, status);
}

static uint64_t hash_mirror(const weft_world *world, const struct entity_selection *chosen,
                            const struct mirror *mirror, bool *failed) {
    if (!mirror) return 0;
    return weft__hash_entity(chosen, world, mirror->remote, locate(world, mirror->local), failed);
}

uint64_t weft_replica_hash_sized(const weft_replica *replica, const weft_selection *selection,
                                 size_t selection_size) {
    const char *const call = "weft_replica_hash";
    if (weft__check_given(NULL, replica, "replica", call)) return 0;
    const struct mirrors *const mirrors = &replica->mirrors;
    const weft_world *const world = mirrors->world;
    if (check_entry(world, call)) return 0;
    struct entity_selection chosen;
    const weft_status status =
        weft__selection_check(&chosen, world, selection, selection_size, call);
    uint64_t sum = 0;
    bool failed = false;
    for (uint32_t i = 0; i < chosen.entities.count; i++) {
        sum +=
            hash_mirror(world, &chosen,
                        find_living(mirrors, &mirrors->by_remote, chosen.entities.at[i]), &failed);
    }
    const struct mirror_list *const list = mirrors->state.list;
    for (uint32_t i = 0; !status && !chosen.selection.entities && i < mirror_count(list); i++) {
        sum += hash_mirror(world, &chosen, mirror_at(list, i), &failed);
    }
    selection_free(&chosen, world);
    return status ? 0 : weft__hash_finish(world, sum, failed, call);
}

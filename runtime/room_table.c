// The table from handles to rooms, and the list of rooms with notices. A thread that looks up a
// room takes its lock while it holds the runtime's, so nobody can lock a room that has left the
// table.
#include "runtime/room_table.h"
#include "runtime/assert.h"
#include "sched/private_api.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

static bool grow_table(weft_runtime *runtime) {
    const size_t old_count = runtime->entry_count, count = old_count ? old_count * 2 : 16;
    struct room_entry *entries = weft__env_allocate(&runtime->env, count * sizeof *entries);
    if (!entries) return false;
    weft__copy_versioned(entries, count * sizeof *entries, runtime->entries,
                         old_count * sizeof *entries);
    weft__env_release(&runtime->env, runtime->entries, old_count * sizeof *entries);
    runtime->entries = entries;
    runtime->entry_count = count;
    return true;
}

static weft_status take_entry(weft_runtime *runtime, struct room *room) {
    if (runtime->stopping) return WEFT_ERR_CANCELLED;
    if (runtime->rooms == WEFT_MAX_ROOMS) return WEFT_ERR_LIMIT;
    if (runtime->rooms == runtime->entry_count && !grow_table(runtime)) return WEFT_ERR_NO_MEMORY;
    const struct room_entry wanted = {.room = room,
                                      .world = weft_sched_world(room->desc.sched),
                                      .name_hash = XXH3_64bits(room->name, strlen(room->name))};
    for (size_t i = runtime->entry_count; i--;) {
        const struct room_entry *entry = &runtime->entries[i];
        if (!entry->room) room->index = i;
        if (!entry->world) continue;
        if (entry->world == wanted.world) return WEFT_ERR_BUSY;
        if (entry->name_hash == wanted.name_hash && !strcmp(entry->room->name, room->name))
            return WEFT_ERR_DUPLICATE;
    }
    // A room of another runtime may have it.
    if (weft_sched_set_held(room->desc.sched, true) != WEFT_OK) return WEFT_ERR_BUSY;
    WEFT_ASSERT(!runtime->entries[room->index].room);
    runtime->entries[room->index] = wanted;
    runtime->rooms++;
    room->handle.id = (runtime->id_salt + room->ordinal + 1) * WEFT_MAX_ROOMS + room->index;
    return WEFT_OK;
}

static weft_status explain_refusal(const struct room *room, weft_status status) {
    const struct env *env = &room->runtime->env;
    if (status == WEFT_ERR_NO_MEMORY) return weft__env_no_memory(env, "add a room");
    const char *reason = "another room has that name; choose a different one";
    if (status == WEFT_ERR_CANCELLED) reason = "the runtime is stopping";
    if (status == WEFT_ERR_LIMIT) reason = "the runtime has WEFT_MAX_ROOMS; remove one first";
    if (status == WEFT_ERR_BUSY) reason = "its world is in another room; remove that one first";
    return weft__env_fail(env, status, "cannot add room \"%s\": %s", room->name, reason);
}

weft_status weft__room_reserve(struct room *room) {
    weft_runtime *runtime = room->runtime;
    uv_mutex_lock(&runtime->lock);
    room->ordinal = runtime->rooms_added++;
    uv_mutex_unlock(&runtime->lock);
    char numbered[32];
    snprintf(numbered, sizeof numbered, "room-%llu", (unsigned long long)room->ordinal);
    room->name = weft__env_copy_text(&runtime->env, room->desc.name ? room->desc.name : numbered);
    if (!room->name) return explain_refusal(room, WEFT_ERR_NO_MEMORY);

    uv_mutex_lock(&runtime->lock);
    const weft_status status = take_entry(runtime, room);
    uv_mutex_unlock(&runtime->lock);
    return status == WEFT_OK ? WEFT_OK : explain_refusal(room, status);
}

void weft__room_publish(struct room *room) {
    weft_runtime *runtime = room->runtime;
    uv_mutex_lock(&runtime->lock);
    runtime->entries[room->index].id = room->handle.id;
    runtime->entries[room->index].serial = runtime->rooms_published++;
    weft__room_notify_locked(room);
    uv_mutex_unlock(&runtime->lock);
}

// Returns once a thread that had already locked the room has unlocked it.
static void wait_for_holders(struct room *room) {
    uv_mutex_lock(&room->lock);
    uv_mutex_unlock(&room->lock);
}

void weft__room_unreserve(struct room *room) {
    uv_mutex_lock(&room->runtime->lock);
    room->runtime->entries[room->index].world = NULL;
    uv_mutex_unlock(&room->runtime->lock);
    wait_for_holders(room); // A thread that writes metrics may be reading the world's queue names.
    weft_sched_set_held(room->desc.sched, false);
}

static void unlist(weft_runtime *runtime, struct room *room) {
    if (!room->is_notified) return;
    TAILQ_REMOVE(&runtime->notified, room, notified_link);
    WEFT_ASSERT(runtime->notified_count > 0);
    runtime->notified_count--;
    room->is_notified = false;
}

void weft__room_unregister(struct room *room) {
    weft_runtime *runtime = room->runtime;
    uv_mutex_lock(&runtime->lock);
    unlist(runtime, room);
    WEFT_ASSERT(!runtime->entries[room->index].world);
    runtime->entries[room->index] = (struct room_entry){0};
    WEFT_ASSERT(runtime->rooms > 0);
    runtime->rooms--;
    if (runtime->stopping) runtime_wake_locked(runtime);
    uv_mutex_unlock(&runtime->lock);
    wait_for_holders(room);
}

struct room *weft__room_find(weft_runtime *runtime, weft_room handle, const char *call,
                             weft_status *status) {
    if (!runtime || !handle.id) {
        *status = refuse_null(runtime, call, "a runtime and a room");
        return NULL;
    }
    const size_t index = handle.id % WEFT_MAX_ROOMS;
    uv_mutex_lock(&runtime->lock);
    *status = WEFT_OK;
    if (index < runtime->entry_count && runtime->entries[index].id == handle.id)
        return runtime->entries[index].room;
    uv_mutex_unlock(&runtime->lock);
    *status =
        weft__env_fail(&runtime->env, WEFT_ERR_STALE,
                       "%s was given a room that has been removed, or is another runtime's", call);
    return NULL;
}

struct room *weft__room_lock(weft_runtime *runtime, weft_room handle, const char *call,
                             weft_status *status) {
    struct room *room = weft__room_find(runtime, handle, call, status);
    if (!room) return NULL;
    uv_mutex_lock(&room->lock);
    uv_mutex_unlock(&runtime->lock);
    return room;
}

struct room_walk weft__room_walk_begin(weft_runtime *runtime) {
    uv_mutex_lock(&runtime->lock);
    const struct room_walk walk = {.rooms_published = runtime->rooms_published};
    uv_mutex_unlock(&runtime->lock);
    return walk;
}

struct room *weft__room_lock_next(weft_runtime *runtime, struct room_walk *walk) {
    struct room *room = NULL;
    uv_mutex_lock(&runtime->lock);
    while (!room && walk->index < runtime->entry_count) {
        const struct room_entry *entry = &runtime->entries[walk->index++];
        if (entry->id && entry->world && entry->serial < walk->rooms_published) room = entry->room;
    }
    if (room) uv_mutex_lock(&room->lock);
    uv_mutex_unlock(&runtime->lock);
    return room;
}

void weft__room_notify_locked(struct room *room) {
    if (room->is_notified) return;
    room->is_notified = true;
    TAILQ_INSERT_TAIL(&room->runtime->notified, room, notified_link);
    room->runtime->notified_count++;
    runtime_wake_locked(room->runtime);
}

void weft__room_report(struct room *room, bool *flag) {
    weft_runtime *runtime = room->runtime;
    uv_mutex_lock(&runtime->lock);
    *flag = true;
    weft__room_notify_locked(room);
    uv_mutex_unlock(&runtime->lock);
}

struct notices weft__room_take_notices(struct room *room) {
    weft_runtime *runtime = room->runtime;
    uv_mutex_lock(&runtime->lock);
    unlist(runtime, room);
    room->notices.remove |= runtime->stopping;
    const struct notices notices = room->notices;
    room->notices = (struct notices){.rate = notices.rate,
                                     .paused = notices.paused,
                                     .remove = notices.remove,
                                     .steps = notices.steps};
    uv_mutex_unlock(&runtime->lock);
    return notices;
}

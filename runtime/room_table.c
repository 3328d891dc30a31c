// The table from handles to rooms, and the list of rooms with mail. A room's lock is taken while
// the runtime's is held, so one that has left the table has no new holders.
#include "runtime/room.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

static bool grow_table(weft_runtime *runtime) {
    const size_t old_count = runtime->slot_count, count = old_count ? old_count * 2 : 16;
    Slot *slots = weft__owner_allocate(&runtime->owner, count * sizeof *slots);
    if (!slots) return false;
    weft__copy_versioned(slots, count * sizeof *slots, runtime->slots, old_count * sizeof *slots);
    weft__owner_release(&runtime->owner, runtime->slots, old_count * sizeof *slots);
    runtime->slots = slots;
    runtime->slot_count = count;
    return true;
}

static weft_status take_slot(weft_runtime *runtime, Room *room) {
    if (runtime->stopping) return WEFT_ERR_CANCELLED;
    if (runtime->rooms == WEFT_MAX_ROOMS) return WEFT_ERR_LIMIT;
    if (runtime->rooms == runtime->slot_count && !grow_table(runtime)) return WEFT_ERR_NO_MEMORY;
    const Slot wanted = {.room = room,
                         .world = weft_sched_world(room->desc.sched),
                         .name_hash = XXH3_64bits(room->name, strlen(room->name))};
    for (size_t i = runtime->slot_count; i--;) {
        const Slot *slot = &runtime->slots[i];
        if (!slot->room) room->slot = i;
        if (!slot->world) continue;
        if (slot->world == wanted.world) return WEFT_ERR_BUSY;
        if (slot->name_hash == wanted.name_hash && !strcmp(slot->room->name, room->name))
            return WEFT_ERR_DUPLICATE;
    }
    runtime->slots[room->slot] = wanted;
    runtime->rooms++;
    room->handle.id = (runtime->id_salt + room->ordinal + 1) * WEFT_MAX_ROOMS + room->slot;
    return WEFT_OK;
}

static weft_status explain_refusal(const Room *room, weft_status status) {
    const Owner *owner = &room->runtime->owner;
    if (status == WEFT_ERR_NO_MEMORY) return weft__owner_no_memory(owner, "add a room");
    const char *reason = "another room has that name; choose a different one";
    if (status == WEFT_ERR_CANCELLED) reason = "the runtime is stopping";
    if (status == WEFT_ERR_LIMIT) reason = "the runtime has WEFT_MAX_ROOMS; remove one first";
    if (status == WEFT_ERR_BUSY) reason = "its world is in another room; remove that one first";
    return weft__owner_fail(owner, status, "cannot add room \"%s\": %s", room->name, reason);
}

weft_status weft__room_reserve(Room *room) {
    weft_runtime *runtime = room->runtime;
    uv_mutex_lock(&runtime->lock);
    room->ordinal = runtime->rooms_added++;
    uv_mutex_unlock(&runtime->lock);
    char numbered[32];
    snprintf(numbered, sizeof numbered, "room-%llu", (unsigned long long)room->ordinal);
    room->name =
        weft__owner_copy_text(&runtime->owner, room->desc.name ? room->desc.name : numbered);
    if (!room->name) return explain_refusal(room, WEFT_ERR_NO_MEMORY);

    uv_mutex_lock(&runtime->lock);
    const weft_status status = take_slot(runtime, room);
    uv_mutex_unlock(&runtime->lock);
    return status == WEFT_OK ? WEFT_OK : explain_refusal(room, status);
}

void weft__room_publish(Room *room) {
    weft_runtime *runtime = room->runtime;
    uv_mutex_lock(&runtime->lock);
    runtime->slots[room->slot].id = room->handle.id;
    weft__room_mail_locked(room);
    uv_mutex_unlock(&runtime->lock);
}

// A holder of the room's lock cannot be overtaken: this takes it after them.
static void wait_for_holders(Room *room) {
    uv_mutex_lock(&room->lock);
    uv_mutex_unlock(&room->lock);
}

void weft__room_vacate(Room *room) {
    uv_mutex_lock(&room->runtime->lock);
    room->runtime->slots[room->slot].world = NULL;
    uv_mutex_unlock(&room->runtime->lock);
    wait_for_holders(room); // One that writes metrics may be reading the world's queue names.
}

static void unlist(weft_runtime *runtime, Room *room) {
    if (!room->is_mailed) return;
    TAILQ_REMOVE(&runtime->mailed, room, mail_link);
    runtime->mailed_count--;
    room->is_mailed = false;
}

void weft__room_withdraw(Room *room) {
    weft_runtime *runtime = room->runtime;
    uv_mutex_lock(&runtime->lock);
    unlist(runtime, room);
    runtime->slots[room->slot] = (Slot){0};
    runtime->rooms--;
    if (runtime->stopping) runtime_wake_locked(runtime);
    uv_mutex_unlock(&runtime->lock);
    wait_for_holders(room);
}

Room *weft__room_find(weft_runtime *runtime, weft_room handle, const char *call,
                      weft_status *status) {
    if (!runtime || !handle.id) {
        *status = refuse_null(runtime, call, "a runtime and a room");
        return NULL;
    }
    const size_t slot = handle.id % WEFT_MAX_ROOMS;
    uv_mutex_lock(&runtime->lock);
    *status = WEFT_OK;
    if (slot < runtime->slot_count && runtime->slots[slot].id == handle.id)
        return runtime->slots[slot].room;
    uv_mutex_unlock(&runtime->lock);
    *status = weft__owner_fail(&runtime->owner, WEFT_ERR_STALE,
                               "%s was given a room that has been removed, or is another runtime's",
                               call);
    return NULL;
}

Room *weft__room_lock(weft_runtime *runtime, weft_room handle, const char *call,
                      weft_status *status) {
    Room *room = weft__room_find(runtime, handle, call, status);
    if (!room) return NULL;
    uv_mutex_lock(&room->lock);
    uv_mutex_unlock(&runtime->lock);
    return room;
}

Room *weft__room_lock_next(weft_runtime *runtime, size_t *slot) {
    Room *room = NULL;
    uv_mutex_lock(&runtime->lock);
    for (; !room && *slot < runtime->slot_count; ++*slot)
        if (runtime->slots[*slot].id && runtime->slots[*slot].world)
            room = runtime->slots[*slot].room;
    if (room) uv_mutex_lock(&room->lock);
    uv_mutex_unlock(&runtime->lock);
    return room;
}

void weft__room_mail_locked(Room *room) {
    if (room->is_mailed) return;
    room->is_mailed = true;
    TAILQ_INSERT_TAIL(&room->runtime->mailed, room, mail_link);
    room->runtime->mailed_count++;
    runtime_wake_locked(room->runtime);
}

void weft__room_report(Room *room, bool *flag) {
    weft_runtime *runtime = room->runtime;
    uv_mutex_lock(&runtime->lock);
    *flag = true;
    weft__room_mail_locked(room);
    uv_mutex_unlock(&runtime->lock);
}

Mail weft__room_read_mail(Room *room) {
    weft_runtime *runtime = room->runtime;
    uv_mutex_lock(&runtime->lock);
    unlist(runtime, room);
    room->mail.remove |= runtime->stopping;
    const Mail mail = room->mail;
    room->mail = (Mail){
        .rate = mail.rate, .paused = mail.paused, .remove = mail.remove, .steps = mail.steps};
    uv_mutex_unlock(&runtime->lock);
    return mail;
}

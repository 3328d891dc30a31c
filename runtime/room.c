// Adding a room, and what any thread may ask of one. Nothing here touches a running room's world.
#include "runtime/room.h"
#include "ecs/base/utf8.h"
#include "runtime/assert.h"
#include "runtime/meters.h"
#include "runtime/recorder.h"
#include "runtime/room_table.h"

#include <stdio.h>
#include <string.h>

enum { DEFAULT_INBOX_BYTES = 64 << 10 };

static weft_status check_rate(const struct env *env, double rate) {
    if (rate >= WEFT_MIN_RATE && rate <= WEFT_MAX_RATE) return WEFT_OK;
    return weft__env_fail(env, rate > 0 ? WEFT_ERR_LIMIT : WEFT_ERR_INVALID,
                          "a room's rate is %g; give from %g to %g ticks a second", rate,
                          WEFT_MIN_RATE, WEFT_MAX_RATE);
}

static weft_status refuse_recorder(const struct env *env) {
    return weft__env_fail(env, WEFT_ERR_FOREIGN,
                          "a room's recorder must be made from the room's own scheduler");
}

static weft_status check_desc(const struct env *env, const weft_room_desc *desc) {
    if (!desc->sched) return weft__env_fail(env, WEFT_ERR_INVALID, "a room needs a .sched to tick");
    if (desc->name && strnlen(desc->name, WEFT_MAX_NAME + 1) > WEFT_MAX_NAME)
        return weft__env_fail(env, WEFT_ERR_LIMIT,
                              "room \"%.*s...\" has a name over %d bytes; shorten it",
                              weft__text_prefix(desc->name, 40), desc->name, WEFT_MAX_NAME);
    if (desc->inbox_capacity > WEFT_MAX_INBOX_CAPACITY || desc->inbox_bytes > WEFT_MAX_INBOX_BYTES)
        return weft__env_fail(env, WEFT_ERR_LIMIT,
                              "a room's .inbox_capacity is at most %d, and its .inbox_bytes %u",
                              WEFT_MAX_INBOX_CAPACITY, WEFT_MAX_INBOX_BYTES);
    if (desc->checkpoint_path ? !*desc->checkpoint_path : desc->checkpoint_every != 0)
        return weft__env_fail(env, WEFT_ERR_INVALID,
                              "a room's checkpoints need a .checkpoint_path that names a file");
    if (desc->recorder && weft__recorder_sched(desc->recorder) != desc->sched)
        return refuse_recorder(env);
    return check_rate(env, desc->rate);
}

static void resolve_defaults(weft_room_desc *desc) {
    if (desc->rate == 0) desc->rate = 60;
    if (desc->max_catch_up <= 0) desc->max_catch_up = desc->max_catch_up ? 0 : 4;
    if (!desc->overload_after) desc->overload_after = 3;
    if (!desc->recover_after) desc->recover_after = 30;
    if (!desc->inbox_capacity) desc->inbox_capacity = 1024;
}

static struct room *allocate_room(weft_runtime *runtime, const weft_room_desc *desc) {
    struct room *room = weft__env_allocate(&runtime->env, sizeof *room);
    if (!room) return NULL;
    *room = (struct room){
        .runtime = runtime,
        .desc = *desc,
        .notices = {.rate = desc->rate, .paused = desc->paused},
        .stats = {.paused = desc->paused},

        .pace = {.max_catch_up = (uint32_t)desc->max_catch_up,
                 .overload_after = desc->overload_after,
                 .recover_after = desc->recover_after},

    };
    if (uv_mutex_init(&room->lock) == 0) return room;
    weft__env_release(&runtime->env, room, sizeof *room);
    return NULL;
}

static size_t inbox_bytes(const struct room *room) {
    if (room->desc.inbox_bytes) return room->desc.inbox_bytes;
    size_t bytes = DEFAULT_INBOX_BYTES;
    for (size_t i = 0; i < room->queue_count; i++)
        if (room->queues[i].event_size > bytes) bytes = room->queues[i].event_size;
    return bytes;
}

// Reads the world, so it comes after the reservation has shown that no other room ticks it.
static bool init_room(struct room *room) {
    const struct env *env = &room->runtime->env;
    weft_room_desc *desc = &room->desc;
    if (desc->checkpoint_path) {
        room->checkpoint_path = weft__env_copy_text(env, desc->checkpoint_path);
        if (!room->checkpoint_path) return false;
    }
    desc->name = room->name;
    desc->checkpoint_path = room->checkpoint_path;
    room->state = (weft_room_state){.runtime = room->runtime,
                                    .room = room->handle,
                                    .sched = desc->sched,
                                    .user = desc->user,
                                    .tick = weft_sched_next_tick(desc->sched),
                                    .dt = 1 / desc->rate};
    return weft__meters_init(room) &&
           weft__inbox_init(&room->inbox, env, desc->inbox_capacity, inbox_bytes(room));
}

void weft__room_free(struct room *room) {
    WEFT_ASSERT(!room->working && !room->saving && !room->timer.pending);
    WEFT_ASSERT(!room->is_notified && !room->is_ready);
    const struct env *env = &room->runtime->env;
    weft__meters_free(room);
    weft__inbox_free(&room->inbox, env);
    weft__env_release_text(env, room->checkpoint_path);
    weft__env_release_text(env, room->name);
    uv_mutex_destroy(&room->lock);
    weft__env_release(env, room, sizeof *room);
}

static weft_room add(weft_runtime *runtime, const weft_room_desc *desc) {
    struct room *room = allocate_room(runtime, desc);
    if (!room) {
        weft__env_no_memory(&runtime->env, "add a room");
        return (weft_room){0};
    }
    if (weft__room_reserve(room) == WEFT_OK) {
        const weft_room handle = room->handle;
        if (init_room(room)) {
            weft__recorder_attach(&room->recorder, desc->recorder);
            weft__recorder_set_busy(room->recorder, true);
            weft__room_publish(room);
            return handle;
        }
        weft__env_no_memory(&runtime->env, "add a room");
        weft__room_unreserve(room);
        weft__room_unregister(room);
    }
    weft__room_free(room);
    return (weft_room){0};
}

weft_room weft_room_add_sized(weft_runtime *runtime, const weft_room_desc *desc, size_t desc_size) {
    weft_room_desc known;
    if (!runtime) {
        refuse_null(NULL, "weft_room_add", "a runtime");
    } else if (!weft__copy_versioned(&known, sizeof known, desc, desc_size)) {
        weft__env_fail_version(&runtime->env, "weft_room_add");
    } else {
        resolve_defaults(&known);
        if (check_desc(&runtime->env, &known) == WEFT_OK) return add(runtime, &known);
    }
    return (weft_room){0};
}

// Ends a call that found the room with weft__room_find(), and changed its notices.
static weft_status notify_and_unlock(struct room *room) {
    weft_runtime *runtime = room->runtime;
    weft__room_notify_locked(room);
    uv_mutex_unlock(&runtime->lock);
    return WEFT_OK;
}

weft_status weft_room_remove(weft_runtime *runtime, weft_room room) {
    weft_status status;
    struct room *found = weft__room_find(runtime, room, "weft_room_remove", &status);
    if (!found) return status;
    found->notices.remove = true;
    return notify_and_unlock(found);
}

weft_status weft_room_pause(weft_runtime *runtime, weft_room room) {
    weft_status status;
    struct room *found = weft__room_find(runtime, room, "weft_room_pause", &status);
    if (!found) return status;
    found->notices.paused = true;
    return notify_and_unlock(found);
}

weft_status weft_room_resume(weft_runtime *runtime, weft_room room) {
    weft_status status;
    struct room *found = weft__room_find(runtime, room, "weft_room_resume", &status);
    if (!found) return status;
    found->notices.resumed |= found->notices.paused;
    found->notices.paused = false;
    found->notices.steps = 0;
    return notify_and_unlock(found);
}

weft_status weft_room_step(weft_runtime *runtime, weft_room room) {
    weft_status status;
    struct room *found = weft__room_find(runtime, room, "weft_room_step", &status);
    if (!found) return status;
    found->notices.paused = true;
    found->notices.steps++;
    return notify_and_unlock(found);
}

weft_status weft_room_set_rate(weft_runtime *runtime, weft_room room, double rate) {
    weft_status status = check_rate(env_of(runtime), rate);
    if (status != WEFT_OK) return status;
    struct room *found = weft__room_find(runtime, room, "weft_room_set_rate", &status);
    if (!found) return status;
    found->notices.rate = rate;
    return notify_and_unlock(found);
}

weft_status weft_room_checkpoint(weft_runtime *runtime, weft_room room) {
    weft_status status;
    struct room *found = weft__room_find(runtime, room, "weft_room_checkpoint", &status);
    if (!found) return status;
    if (found->checkpoint_path) {
        found->notices.checkpoint = true;
        return notify_and_unlock(found);
    }
    uv_mutex_unlock(&runtime->lock);
    return weft__env_fail(&runtime->env, WEFT_ERR_INVALID,
                          "weft_room_checkpoint needs a room that has a .checkpoint_path");
}

weft_status weft_room_set_recorder(weft_runtime *runtime, weft_room room, weft_recorder *recorder) {
    weft_status status;
    struct room *found = weft__room_find(runtime, room, "weft_room_set_recorder", &status);
    if (!found) return status;
    const uv_thread_t self = uv_thread_self();
    const uv_thread_t in_hook = atomic_load_explicit(&found->hook_thread, memory_order_relaxed);
    uv_mutex_unlock(&runtime->lock);
    if (!uv_thread_equal(&in_hook, &self))
        return weft__env_fail(&runtime->env, WEFT_ERR_BUSY,
                              "weft_room_set_recorder was called while the room may tick; call "
                              "it from one of the room's hooks");
    // The room cannot be freed while this thread is inside its hook.
    if (recorder && weft__recorder_sched(recorder) != found->desc.sched)
        return refuse_recorder(&runtime->env);
    weft__recorder_attach(&found->recorder, recorder);
    return WEFT_OK;
}

static weft_status accept_input(struct room *room, const weft_input *input) {
    const struct queue_meter *queue = weft__meters_find_queue(room, input->queue);
    if (!queue) return input->queue.id ? WEFT_ERR_FOREIGN : WEFT_ERR_INVALID;
    if (input->size != queue->event_size) return WEFT_ERR_SIZE;
    const bool taken = weft__inbox_put(&room->inbox, input);
    ++*(taken ? &room->stats.inputs : &room->stats.inputs_refused);
    return taken ? WEFT_OK : WEFT_ERR_FULL;
}

// Unlocks the room, which may then be freed, so its name is copied first.
static weft_status explain_post(struct room *room, const weft_input *input, weft_status status) {
    const struct env *env = &room->runtime->env;
    char name[WEFT_MAX_NAME + 1];
    memcpy(name, room->name, strlen(room->name) + 1);
    char sizes[WEFT_MAX_NAME + 80];
    if (status == WEFT_ERR_SIZE) {
        const struct queue_meter *queue = weft__meters_find_queue(room, input->queue);
        (void)snprintf(sizes, sizeof sizes, "the size is %zu, but the events of %s have %zu bytes",
                       input->size, queue->name, queue->event_size);
    }
    uv_mutex_unlock(&room->lock);
    const char *reason = "the queue must be of its world, and registered before the room is added";
    if (status == WEFT_ERR_SIZE) reason = sizes;
    if (status == WEFT_ERR_FULL)
        reason = "its inbox is full; post again after its next tick, or raise .inbox_capacity and "
                 ".inbox_bytes";
    return weft__env_fail(env, status, "cannot post to room \"%s\": %s", name, reason);
}

weft_status weft_room_post(weft_runtime *runtime, weft_room room, weft_queue queue,
                           const void *event, size_t size) {
    if (size && !event) return refuse_null(runtime, "weft_room_post", "an event");
    weft_status status;
    struct room *found = weft__room_lock(runtime, room, "weft_room_post", &status);
    if (!found) return status;
    const bool was_full = found->inbox.filling.overflowed;
    const weft_input input = {queue, event, size};
    status = accept_input(found, &input);
    if (status != WEFT_OK && !(status == WEFT_ERR_FULL && was_full))
        return explain_post(found, &input, status);
    uv_mutex_unlock(&found->lock);
    return status;
}

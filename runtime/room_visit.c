// Each room remembers its visitor, so one that has been taken off still gets its last visit when
// the room is next quiet.
#include "runtime/room_visit.h"
#include "runtime/room_table.h"

static void call_visitor(struct room *room, bool paused, bool last) {
    const weft_room_visit visit = {&room->state, room->name, paused, last, &room->visitor_slot};
    room->visitor.visit(&visit, room->visitor.user);
}

void weft__room_end_visits(struct room *room) {
    if (room->visitor.visit && room->visitor_slot) call_visitor(room, false, true);
    room->visitor_slot = NULL;
}

void weft__room_visit(struct room *room, bool paused) {
    weft_runtime *runtime = room->runtime;
    if (!room->visitor.visit && room->visitor.serial == runtime->visitor_serial) return;
    uv_mutex_lock(&runtime->visit_lock);
    if (room->visitor.serial != runtime->visitor.serial) weft__room_end_visits(room);
    room->visitor = runtime->visitor;
    if (room->visitor.visit) call_visitor(room, paused, false);
    uv_mutex_unlock(&runtime->visit_lock);
}

static void notify_all(weft_runtime *runtime) {
    uv_mutex_lock(&runtime->lock);
    for (size_t i = 0; i < runtime->entry_count; i++)
        if (runtime->entries[i].id) weft__room_notify_locked(runtime->entries[i].room);
    uv_mutex_unlock(&runtime->lock);
}

weft_status weft_runtime_set_visitor(weft_runtime *runtime, weft_room_visit_fn *visit, void *user) {
    if (!runtime) return refuse_null(NULL, "weft_runtime_set_visitor", "a runtime");
    uv_mutex_lock(&runtime->visit_lock);
    const bool taken = visit && runtime->visitor.visit;
    if (!taken) runtime->visitor = (struct visitor){visit, user, ++runtime->visitor_serial};
    uv_mutex_unlock(&runtime->visit_lock);
    if (taken)
        return weft__env_fail(&runtime->env, WEFT_ERR_DUPLICATE,
                              "the runtime has a visitor already; take that one off first");
    notify_all(runtime);
    return WEFT_OK;
}

weft_status weft_room_ask_visit(weft_runtime *runtime, weft_room room) {
    weft_status status;
    struct room *found = weft__room_find(runtime, room, "weft_room_ask_visit", &status);
    if (!found) return status;
    weft__room_notify_locked(found);
    uv_mutex_unlock(&runtime->lock);
    return WEFT_OK;
}

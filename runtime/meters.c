// A room's counters. Its job copies what the scheduler and the world say into them, so that readers
// on other threads need only the room's lock.
#include "runtime/room.h"

#include <stdlib.h>
#include <string.h>

static int by_queue(const void *a, const void *b) {
    const uint64_t first = ((const QueueMeter *)a)->queue.id,
                   second = ((const QueueMeter *)b)->queue.id;
    return (first > second) - (first < second);
}

bool weft__meters_init(Room *room) {
    const weft_world *world = weft_sched_world(room->desc.sched);
    room->stats.entities = weft_world_count(world);
    size_t count = 0;
    while (weft_queue_at(world, count).id) count++;
    if (!count) return true;
    room->queues = weft__owner_allocate(&room->runtime->owner, count * sizeof *room->queues);
    if (!room->queues) return false;
    room->queue_count = count;
    for (size_t i = 0; i < count; i++) {
        const weft_queue queue = weft_queue_at(world, i);
        const weft_component_desc *type = weft_queue_describe(world, queue);
        room->queues[i] =
            (QueueMeter){.queue = queue, .name = type->name, .event_size = type->size};
    }
    qsort(room->queues, count, sizeof *room->queues, by_queue);
    return true;
}

QueueMeter *weft__meters_find_queue(const Room *room, weft_queue queue) {
    if (!room->queue_count) return NULL;
    const QueueMeter key = {.queue = queue};
    return bsearch(&key, room->queues, room->queue_count, sizeof key, by_queue);
}

// A list may have gaps.
static void free_systems(const Owner *owner, SystemMeter **systems, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!systems[i]) continue;
        weft__owner_release_text(owner, systems[i]->name);
        weft__owner_release(owner, systems[i], sizeof *systems[i]);
    }
    weft__owner_release(owner, systems, count * sizeof *systems);
}

void weft__meters_free(Room *room) {
    const Owner *owner = &room->runtime->owner;
    free_systems(owner, room->systems, room->system_count);
    weft__owner_release(owner, room->queues, room->queue_count * sizeof *room->queues);
}

static bool lists_the_plan(const Room *room) {
    weft_sched *sched = room->desc.sched;
    if (weft_sched_count(sched) != room->system_count) return false;
    for (size_t i = 0; i < room->system_count; i++)
        if (weft_sched_system_at(sched, i)->system.id != room->systems[i]->system.id) return false;
    return true;
}

static SystemMeter *make_meter(const Owner *owner, const weft_system_report *report) {
    SystemMeter *meter = weft__owner_allocate(owner, sizeof *meter);
    char *name = meter ? weft__owner_copy_text(owner, report->name) : NULL;
    if (name) {
        *meter = (SystemMeter){.system = report->system, .name = name};
        return meter;
    }
    weft__owner_release(owner, meter, sizeof *meter);
    return NULL;
}

// Plans keep most of their order, so the search starts where the last one ended.
static SystemMeter *take_meter(Room *room, weft_system system, size_t *cursor) {
    for (size_t tried = 0; tried < room->system_count; tried++) {
        SystemMeter **place = &room->systems[(*cursor)++ % room->system_count], *meter = *place;
        if (!meter || meter->system.id != system.id) continue;
        *place = NULL;
        return meter;
    }
    return NULL;
}

// Without memory the room lists no systems, and tries again after its next tick.
static bool relist_systems(Room *room) {
    const Owner *owner = &room->runtime->owner;
    const size_t count = weft_sched_count(room->desc.sched);
    SystemMeter **systems = count ? weft__owner_allocate(owner, count * sizeof *systems) : NULL;
    bool whole = systems || !count;
    for (size_t i = 0, cursor = 0; systems && i < count; i++) {
        const weft_system_report *report = weft_sched_system_at(room->desc.sched, i);
        systems[i] = take_meter(room, report->system, &cursor);
        if (!systems[i]) systems[i] = make_meter(owner, report);
        whole = whole && systems[i];
    }
    free_systems(owner, room->systems, room->system_count);
    if (!whole && systems) free_systems(owner, systems, count);
    room->systems = whole ? systems : NULL;
    room->system_count = whole ? count : 0;
    return whole;
}

static void count_system(SystemMeter *meter, const weft_system_report *report, bool timed) {
    if (report->outcome == WEFT_NOT_TICKED) return;
    const bool ran = report->outcome == WEFT_RAN || report->outcome == WEFT_FAILED;
    meter->runs += ran;
    meter->skips += !ran;
    meter->failures += report->outcome == WEFT_FAILED;
    if (ran && timed) weft__histogram_add(&meter->work, report->work_ns);
}

void weft__meters_count_tick(Room *room) {
    weft_sched *sched = room->desc.sched;
    const weft_world *world = weft_sched_world(sched);
    const weft_tick_report *tick = weft_sched_last_tick(sched);
    // A tick that was refused, as for a cycle in the plan, leaves the reports of the one before.
    const bool ran = weft_sched_next_tick(sched) != room->state.tick;
    uv_mutex_lock(&room->lock);
    room->stats.ticks++;
    room->stats.failures += room->state.status != WEFT_OK;
    room->stats.fallbacks += ran && tick->fell_back;
    room->stats.entities = weft_world_count(world);
    for (size_t i = 0; i < room->queue_count; i++)
        room->queues[i].depth = weft_queue_depth(world, room->queues[i].queue);
    const bool listed = lists_the_plan(room) || relist_systems(room);
    for (size_t i = 0; ran && i < room->system_count; i++)
        count_system(room->systems[i], weft_sched_system_at(sched, i), tick->timed);
    uv_mutex_unlock(&room->lock);
    if (!listed) weft__owner_no_memory(&room->runtime->owner, "keep metrics for a room's systems");
}

weft_room_stats weft__meters_read(const Room *room) {
    weft_room_stats stats = room->stats;
    stats.inbox_depth = room->inbox.filling.count;
    for (size_t i = 0; i < room->queue_count; i++) stats.queue_depth += room->queues[i].depth;
    stats.systems = room->system_count;
    stats.lateness = weft__histogram_read(&room->lateness);
    stats.duration = weft__histogram_read(&room->duration);
    return stats;
}

weft_status weft_room_get_stats_sized(weft_runtime *runtime, weft_room room, weft_room_stats *stats,
                                      size_t stats_size) {
    if (!stats) return refuse_null(runtime, "weft_room_get_stats", "a struct to fill");
    weft_status status;
    Room *found = weft__room_lock(runtime, room, "weft_room_get_stats", &status);
    if (!found) return status;
    const weft_room_stats known = weft__meters_read(found);
    uv_mutex_unlock(&found->lock);
    weft__copy_versioned(stats, stats_size, &known, sizeof known);
    return WEFT_OK;
}

weft_status weft_room_get_system_stats_sized(weft_runtime *runtime, weft_room room, size_t index,
                                             weft_system_stats *stats, size_t stats_size) {
    if (!stats) return refuse_null(runtime, "weft_room_get_system_stats", "a struct to fill");
    weft_status status;
    Room *found = weft__room_lock(runtime, room, "weft_room_get_system_stats", &status);
    if (!found) return status;
    const SystemMeter *meter = index < found->system_count ? found->systems[index] : NULL;
    if (meter) {
        weft_system_stats known = {.runs = meter->runs,
                                   .skips = meter->skips,
                                   .failures = meter->failures,
                                   .work = weft__histogram_read(&meter->work)};
        memcpy(known.name, meter->name, strnlen(meter->name, WEFT_MAX_NAME));
        weft__copy_versioned(stats, stats_size, &known, sizeof known);
    }
    uv_mutex_unlock(&found->lock);
    return meter ? WEFT_OK : WEFT_ERR_UNKNOWN;
}

void weft_runtime_get_stats_sized(weft_runtime *runtime, weft_runtime_stats *stats,
                                  size_t stats_size) {
    weft_runtime_stats known = {0};
    if (runtime) {
        uv_mutex_lock(&runtime->lock);
        known = (weft_runtime_stats){runtime->rooms, runtime->tasks, runtime->waits};
        uv_mutex_unlock(&runtime->lock);
    }
    if (stats) weft__copy_versioned(stats, stats_size, &known, sizeof known);
}

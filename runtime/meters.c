// A room's counters. Its job copies what the scheduler and the world say into them, so that readers
// on other threads need only the room's lock.
#include "runtime/meters.h"
#include "runtime/room_table.h"

#include <stdlib.h>
#include <string.h>

static int by_queue(const void *a, const void *b) {
    const uint64_t first = ((const struct queue_meter *)a)->queue.id,
                   second = ((const struct queue_meter *)b)->queue.id;
    return (first > second) - (first < second);
}

bool weft__meters_init(struct room *room) {
    const weft_world *world = weft_sched_world(room->desc.sched);
    room->stats.entities = weft_world_count(world);
    size_t count = 0;
    while (weft_queue_at(world, count).id) count++;
    if (!count) return true;
    room->queues = weft__env_allocate(&room->runtime->env, count * sizeof *room->queues);
    if (!room->queues) return false;
    room->queue_count = count;
    for (size_t i = 0; i < count; i++) {
        const weft_queue queue = weft_queue_at(world, i);
        const weft_component_desc *type = weft_queue_describe(world, queue);
        room->queues[i] =
            (struct queue_meter){.queue = queue, .name = type->name, .event_size = type->size};
    }
    qsort(room->queues, count, sizeof *room->queues, by_queue);
    return true;
}

struct queue_meter *weft__meters_find_queue(const struct room *room, weft_queue queue) {
    if (!room->queue_count) return NULL;
    const struct queue_meter key = {.queue = queue};
    return bsearch(&key, room->queues, room->queue_count, sizeof key, by_queue);
}

// The list may have NULL entries.
static void free_systems(const struct env *env, struct system_meter **systems, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!systems[i]) continue;
        weft__env_release_text(env, systems[i]->name);
        weft__env_release(env, systems[i], sizeof *systems[i]);
    }
    weft__env_release(env, systems, count * sizeof *systems);
}

void weft__meters_free(struct room *room) {
    const struct env *env = &room->runtime->env;
    free_systems(env, room->systems, room->system_count);
    weft__env_release(env, room->queues, room->queue_count * sizeof *room->queues);
}

static bool lists_the_plan(const struct room *room) {
    weft_sched *sched = room->desc.sched;
    if (weft_sched_count(sched) != room->system_count) return false;
    for (size_t i = 0; i < room->system_count; i++)
        if (weft_sched_system_at(sched, i)->system.id != room->systems[i]->system.id) return false;
    return true;
}

static struct system_meter *make_meter(const struct env *env, const weft_system_report *report) {
    struct system_meter *meter = weft__env_allocate(env, sizeof *meter);
    char *name = meter ? weft__env_copy_text(env, report->name) : NULL;
    if (name) {
        *meter = (struct system_meter){.system = report->system, .name = name};
        return meter;
    }
    weft__env_release(env, meter, sizeof *meter);
    return NULL;
}

// Plans keep most of their order, so the search starts where the last one ended.
static struct system_meter *take_meter(struct room *room, weft_system system, size_t *cursor) {
    for (size_t tried = 0; tried < room->system_count; tried++) {
        struct system_meter **place = &room->systems[(*cursor)++ % room->system_count],
                            *meter = *place;
        if (!meter || meter->system.id != system.id) continue;
        *place = NULL;
        return meter;
    }
    return NULL;
}

// Without memory the room lists no systems, and tries again after its next tick.
static bool relist_systems(struct room *room) {
    const struct env *env = &room->runtime->env;
    const size_t count = weft_sched_count(room->desc.sched);
    struct system_meter **systems = count ? weft__env_allocate(env, count * sizeof *systems) : NULL;
    bool whole = systems || !count;
    for (size_t i = 0, cursor = 0; systems && i < count; i++) {
        const weft_system_report *report = weft_sched_system_at(room->desc.sched, i);
        systems[i] = take_meter(room, report->system, &cursor);
        if (!systems[i]) systems[i] = make_meter(env, report);
        whole = whole && systems[i];
    }
    free_systems(env, room->systems, room->system_count);
    if (!whole && systems) free_systems(env, systems, count);
    room->systems = whole ? systems : NULL;
    room->system_count = whole ? count : 0;
    return whole;
}

static void count_system(struct system_meter *meter, const weft_system_report *report, bool timed) {
    if (report->outcome == WEFT_NOT_TICKED) return;
    const bool ran = report->outcome == WEFT_RAN || report->outcome == WEFT_FAILED;
    meter->runs += ran;
    meter->skips += !ran;
    meter->failures += report->outcome == WEFT_FAILED;
    if (ran && timed) weft__histogram_add(&meter->work, report->work_ns);
}

void weft__meters_count_tick(struct room *room) {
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
    if (!listed) weft__env_no_memory(&room->runtime->env, "keep metrics for a room's systems");
}

weft_room_stats weft__meters_read(const struct room *room) {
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
    struct room *found = weft__room_lock(runtime, room, "weft_room_get_stats", &status);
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
    struct room *found = weft__room_lock(runtime, room, "weft_room_get_system_stats", &status);
    if (!found) return status;
    const struct system_meter *meter = index < found->system_count ? found->systems[index] : NULL;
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

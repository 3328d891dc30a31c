// Planning: what one command after another would do to the order of rows, to the free ids and to
// the logs, worked out on integers. Those three, and different archetypes, do not affect each
// other.
#include "ecs/phases/plan.h"

#include "ecs/phases/pairs.h"

#define ROW_PASSING 0x80000000U

static const struct row_event *first_event(const struct piece *piece, uint32_t partition) {
    return piece->rows + (partition ? piece->row_ends[partition - 1] : 0);
}

#define EACH_ROW_EVENT(event, window, partition)                                                   \
    for (const struct piece *piece = (window)->pieces;                                             \
         piece < (window)->pieces + (window)->piece_count; piece++)                                \
        for (const struct row_event *event = first_event(piece, partition),                        \
                                    *end = piece->rows + piece->row_ends[partition];               \
             event < end; event++)

static bool start_plans(struct window *window, struct thread_state *thread, uint32_t partition) {
    size_t events = 0;
    for (const struct piece *piece = window->pieces; piece < window->pieces + window->piece_count;
         piece++)
        events +=
            (size_t)(piece->rows + piece->row_ends[partition] - first_event(piece, partition));
    struct archetype_plan *const plans = window->plans[partition] = WINDOW_NEW(
        window, thread, struct archetype_plan, min_size(events, window->world->archetypes.count));
    if (!plans) return false;
    uint32_t count = 0;
    EACH_ROW_EVENT(event, window, partition) {
        struct archetype *const archetype = event->archetype;
        if (UNLIKELY(archetype->plan_index >= count ||
                     plans[archetype->plan_index].archetype != archetype))
            plans[archetype->plan_index = count++] =
                (struct archetype_plan){.archetype = archetype};
        plans[archetype->plan_index].joins += event->joins;
        plans[archetype->plan_index].leaves += !event->joins;
    }
    window->plan_counts[partition] = count;

    for (struct archetype_plan *plan = plans; plan < plans + count; plan++) {
        plan->count = plan->lowest = plan->archetype->count;
        const uint32_t tail = (uint32_t)min_size(plan->leaves, plan->count);
        plan->low = plan->count - tail;
        plan->stays = WINDOW_NEW(window, thread, uint32_t, (size_t)tail + plan->joins);
        plan->rows = WINDOW_NEW(window, thread, uint32_t, tail);
        if (!plan->stays || !plan->rows) return false;
        for (uint32_t i = 0; i < tail; i++) plan->stays[i] = plan->rows[i] = plan->low + i;
    }
    return true;
}

/// For a stay that began at `low` or later.
static uint32_t *row_of(const struct window *window, const struct archetype_plan *plan,
                        uint32_t stay) {
    return stay & STAY_JOINED ? &window->joined_rows[stay & ~STAY_JOINED]
                              : &plan->rows[stay - plan->low];
}

/// As remove_row() does.
static void leave(const struct window *window, struct archetype_plan *plan, uint32_t stay) {
    uint32_t *const own = stay < plan->low ? NULL : row_of(window, plan, stay);
    const uint32_t hole = own ? *own : stay, last = plan->stays[--plan->count - plan->low];
    *row_of(window, plan, last) = hole;
    if (hole >= plan->low) plan->stays[hole - plan->low] = last;
    if (own) *own = stay & STAY_JOINED ? ROW_PASSING | plan->passing++ : NO_INDEX;
    if (plan->count < plan->lowest) plan->lowest = plan->count;
}

static void plan_rows(struct window *window, struct thread_state *thread, uint32_t partition) {
    if (!start_plans(window, thread, partition)) return;
    struct archetype_plan *const plans = window->plans[partition];
    bool passing = false;
    EACH_ROW_EVENT(event, window, partition) {
        struct archetype_plan *const plan = &plans[event->archetype->plan_index];
        if (event->joins) {
            plan->stays[plan->count - plan->low] = event->stay;
            window->joined_rows[event->stay & ~STAY_JOINED] = plan->count++;
        } else {
            passing |= event->stay >= STAY_JOINED;
            leave(window, plan, event->stay);
        }
    }
    if (!passing) return;
    EACH_ROW_EVENT(event, window, partition) {
        if (event->joins || !(event->stay & STAY_JOINED)) continue;
        uint32_t *const row = &window->joined_rows[event->stay & ~STAY_JOINED];
        *row = plans[event->archetype->plan_index].count + (*row & ~ROW_PASSING);
    }
}

/// As next_id() and free_id() do, with the slots that are freed here on a stack of their own.
static void plan_ids(struct window *window, struct thread_state *thread) {
    const weft_world *const world = window->world;
    size_t events = 0;
    for (uint32_t i = 0; i < window->piece_count; i++) events += window->pieces[i].id_count;
    weft_entity *const freed = window->freed = WINDOW_NEW(window, thread, weft_entity, events);
    if (!freed) return;
    struct id_cursor cursor = first_id(world);
    uint32_t count = 0, alive = world->alive, taken = 0;
    bool rare = false; // The limit is reached, or a slot retires.
    for (const struct piece *piece = window->pieces; piece < window->pieces + window->piece_count;
         piece++) {
        for (const struct id_event *event = piece->ids; event < piece->ids + piece->id_count;
             event++) {
            if (event->id) {
                const weft_entity entity = freed[count++] =
                    event->pending ? *event->pending : event->id;
                rare |= entity >> 32 == UINT32_MAX;
                alive--;
            } else {
                rare |= alive++ == world->max_entities;
                taken += !count;
                *event->pending = count ? id_after(freed[--count]) : next_id(world, &cursor);
            }
        }
    }
    window->ids = cursor;
    window->ids_taken = taken;
    window->freed_count = count;
    if (rare) share_flag(&window->failed);
}

static void plan_logs(struct window *window) {
    for (const struct piece *piece = window->pieces; piece < window->pieces + window->piece_count;
         piece++) {
        for (uint32_t i = 0; i < piece->logged_count; i++) {
            for (struct log_note *note = piece->logged_moves[i]->notes; note->log; note++)
                note->position = note->log->reserved++;
        }
    }
}

void weft__plan_item(struct window *window, struct thread_state *thread, uint32_t item) {
    if (item == 0) {
        plan_ids(window, thread);
    } else if (item == 1) {
        plan_logs(window);
    } else if (item % 2) {
        weft__reserve_pairs(window, item / 2 - 1);
    } else {
        plan_rows(window, thread, item / 2 - 1);
    }
}

// Linking: each command becomes a step, in the list of the bucket that its entity's chunk is in.
// The steps on one call's pending entities share a bucket too. Which bucket that is can differ from
// run to run, and changes no result.
#include "ecs/phases/link.h"

#include "ecs/change/cascade.h"

/// Inline, since gcc drops a call to a function that only prefetches.
ALWAYS_INLINE void fetch_slot(const weft_world *world, const struct step *step) {
    const uint32_t slot = (uint32_t)entity_of_step(step);
    if (slot >= world->records.count || !(entity_of_step(step) >> 32 & 1)) return;
    __builtin_prefetch(&world->records.at[slot]);
    for (uint32_t i = 0;
         step->command->kind == COMMAND_DESPAWN && i < count_of_kind(world, KIND_RELATION); i++) {
        if (slot < relation_at(world, i)->heads.capacity)
            __builtin_prefetch(&relation_at(world, i)->heads.at[slot]);
    }
}

enum { COMMAND_BYTES_AHEAD = 1024 };

/// Returns how many steps there are before the first of a system that failed.
static uint32_t list_steps(struct window *window, uint32_t index) {
    const struct piece *const piece = &window->pieces[index];
    struct step *const steps = window->steps + piece->first;
    struct command_cursor cursor = piece->start;
    for (uint32_t count = 0; count < piece->count;) {
        struct command *const command = next_command(&cursor);
        __builtin_prefetch((char *)command + COMMAND_BYTES_AHEAD);
        steps[count] = (struct step){
            .command = command, .output = cursor.block->output, .piece = (uint16_t)index};
        if (UNLIKELY(cursor.block->kind != OUTPUT_COMMANDS)) {
            weft__window_cut(window, &steps[count]);
            return count;
        }
        fetch_slot(window->world, &steps[count]);
        if (steps_of(command->kind) == 2) {
            steps[count + 1] = steps[count];
            steps[++count].flags = STEP_TARGET;
            fetch_slot(window->world, &steps[count]);
        }
        count++;
    }
    return piece->count;
}

static bool has_pairs(const weft_world *world, weft_entity entity) {
    for (uint32_t i = 0; i < count_of_kind(world, KIND_RELATION); i++) {
        const struct relation *const relation = relation_at(world, i);
        if (first_pair(relation, BY_SOURCE, entity) | first_pair(relation, BY_TARGET, entity))
            return true;
    }
    return false;
}

/// Whether a spawn in this window might give out the id, which is not alive.
static bool may_come_alive(const weft_world *world, weft_entity entity) {
    const uint32_t slot = (uint32_t)entity, generation = (uint32_t)(entity >> 32);
    return generation & 1 &&
           (slot >= world->records.count || generation > world->records.at[slot].generation);
}

/// Finds the step's entity, or marks the step as dropped.
static void find_entity(struct window *window, struct step *step) {
    const weft_world *const world = window->world;
    const struct command *const command = step->command;
    weft_entity entity = entity_of_step(step);
    if (UNLIKELY(is_applied_alone(world, command))) {
        step->flags |= STEP_DROPPED;
        weft__window_cut(window, step);
        return;
    }
    if (is_pending(entity, step->output)) {
        if ((uint32_t)entity >= step->output->spawns_applied) {
            step->flags |= STEP_PENDING;
            return;
        }
        entity = resolve(entity, step->output);
    }
    if (UNLIKELY(!locate(world, entity).chunk)) {
        step->flags |= STEP_DROPPED;
        // A value that owns something is attached and detached as it is dropped.
        if (may_come_alive(world, entity) ||
            (command->kind == COMMAND_SET && component_at(world, command->index)->type.owns))
            weft__window_cut(window, step);
        return;
    }
    if (command->kind == COMMAND_DESPAWN && has_pairs(world, entity)) {
        step->flags |= STEP_PAIRS;
        if (dies_alone(world, entity)) weft__window_cut(window, step);
    }
    step->place = world->records.at[(uint32_t)entity].place;
}

enum { NEIGHBOURS = 4 };

/// Whether one of the next few steps is in the same chunk, as when a system commands its own rows.
static bool begins_run(const struct step *step, const struct step *end) {
    for (const struct step *next = step + 1; next < end && next <= step + NEIGHBOURS; next++) {
        if (!(next->flags & (STEP_PENDING | STEP_DROPPED)) &&
            (next->place ^ step->place) >> ROW_BITS == 0)
            return true;
    }
    return false;
}

/// The first step to come decides. A run of steps gets a bucket in the range of the worker that has
/// their piece, so that they stay in its cache through all phases. Others are spread evenly.
static uint32_t choose_bucket(const struct window *window, const struct step *step,
                              const struct step *end) {
    const bool pending = step->flags & STEP_PENDING;
    uint8_t *const home =
        pending ? &window->homes[(mix64((uintptr_t)step->output) & window->home_mask) +
                                 window->home_mask + 1]
                : home_of(window, step->place);
    uint8_t chosen = LOAD(*home);
    if (LIKELY(chosen)) return chosen - 1U;
    const size_t bucket =
        pending || begins_run(step, end)
            ? (size_t)(step - window->steps) * window->bucket_count / window->step_count
            : step->place >> ROW_BITS & (window->bucket_count - 1);
    // Relaxed: the choice publishes nothing else.
    return __atomic_compare_exchange_n(home, &chosen, (uint8_t)(bucket + 1), false,
                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED)
               ? (uint32_t)bucket
               : chosen - 1U;
}

void weft__link_piece(struct window *window, struct thread_state *thread, uint32_t index) {
    struct piece *const piece = &window->pieces[index];
    const uint32_t buckets = window->bucket_count;
    piece->buckets = WINDOW_NEW(window, thread, struct step *, buckets);
    piece->bucket_sizes = WINDOW_NEW(window, thread, uint16_t, buckets);
    if (!piece->buckets || !piece->bucket_sizes) return;
    struct step **ends[MOST_BUCKETS];
    for (uint32_t bucket = 0; bucket < buckets; bucket++) {
        *(ends[bucket] = &piece->buckets[bucket]) = NULL;
        piece->bucket_sizes[bucket] = 0;
    }
    if (piece->first >= LOAD(window->cut)) return;

    struct step *const steps = window->steps + piece->first;
    const uint32_t count = list_steps(window, index);
    for (uint32_t i = 0; i < count; i++) find_entity(window, &steps[i]);
    for (uint32_t i = 0; i < count; i++) {
        if (steps[i].flags & STEP_DROPPED) continue;
        const uint32_t bucket = choose_bucket(window, &steps[i], steps + count);
        *ends[bucket] = &steps[i];
        ends[bucket] = &steps[i].next;
        piece->bucket_sizes[bucket]++;
    }
}

// A relation's pairs depend on the order of its own commands and of the despawns, and on nothing
// else.
#include "ecs/phases/pairs.h"

#include "ecs/storage/relation.h"

/// The relation of a step that makes or ends one pair, if it is in the partition.
static struct relation *relation_of(const weft_world *world, const struct step *step,
                                    uint32_t partition) {
    const struct command *const command = step->command;
    return command->kind != COMMAND_DESPAWN && command->index % PARTITIONS == partition
               ? relation_at(world, command->index)
               : NULL;
}

/// One more than the highest slot that the step's entity can have.
static size_t slots_for(const struct window *window, const struct step *step) {
    if (step->flags & STEP_PENDING)
        return (size_t)window->world->records.count + window->step_count;
    return (uint32_t)resolve(entity_of_step(step), step->output) + (size_t)1;
}

void weft__reserve_pairs(struct window *window, uint32_t partition) {
    weft_world *const world = window->world;
    const uint32_t relations = count_of_kind(world, KIND_RELATION);
    for (uint32_t i = partition; i < relations; i += PARTITIONS)
        relation_at(world, i)->reserved = 0;
    for (uint32_t index = 0; partition < relations && index < window->piece_count; index++) {
        const struct piece *const piece = &window->pieces[index];
        for (uint32_t i = 0; i < piece->pair_count; i++) {
            const struct step *const step = piece->pair_steps[i];
            struct relation *const relation = relation_of(world, step, partition);
            if (!relation || step->command->kind != COMMAND_RELATE) continue;
            if (weft__pairs_reserve(world, relation, ++relation->reserved,
                                    max_size(slots_for(window, step), slots_for(window, step + 1))))
                continue;
            share_flag(&window->failed);
            return;
        }
    }
}

static void change_pair(weft_world *world, const struct step *step, uint32_t partition) {
    const weft_entity source = resolve(step->command->entity, step->output);
    if (step->command->kind == COMMAND_DESPAWN) {
        for (uint32_t i = partition; i < count_of_kind(world, KIND_RELATION); i += PARTITIONS)
            weft__relation_forget(world, relation_at(world, i), source);
        return;
    }
    if (!relation_of(world, step, partition)) return;
    const weft_status status = weft__apply_pair(world, step->command, source, step->output);
    WEFT_ASSERT(!status);
    (void)status;
}

enum { PAIRS_AHEAD = 6 };

/// Asks for the heads of the lists of the step's entities or, once those are here, for their pairs.
ALWAYS_INLINE void fetch_pairs(const weft_world *world, const struct step *step, uint32_t partition,
                               bool have_heads) {
    const bool dies = step->command->kind == COMMAND_DESPAWN;
    const struct relation *const relation =
        dies ? relation_at(world, partition) : relation_of(world, step, partition);
    for (uint32_t end = 0; relation && end < (dies ? 1U : 2U); end++) {
        const uint32_t slot = (uint32_t)resolve(entity_of_step(step + end), step->output);
        if (slot >= relation->heads.capacity) continue;
        const struct pair_heads *const heads = &relation->heads.at[slot];
        if (!have_heads) {
            __builtin_prefetch(heads, 1);
            continue;
        }
        __builtin_prefetch(&relation->pairs.at[heads->first[BY_SOURCE]], 1);
        __builtin_prefetch(&relation->pairs.at[heads->first[BY_TARGET]], 1);
    }
}

void weft__change_pairs(struct window *window, uint32_t partition) {
    for (const struct piece *piece = window->pieces; piece < window->pieces + window->piece_count;
         piece++) {
        for (uint32_t i = 0; i < piece->pair_count + PAIRS_AHEAD * 2; i++) {
            if (i < piece->pair_count)
                fetch_pairs(window->world, piece->pair_steps[i], partition, false);
            if (i - PAIRS_AHEAD < piece->pair_count)
                fetch_pairs(window->world, piece->pair_steps[i - PAIRS_AHEAD], partition, true);
            if (i >= PAIRS_AHEAD * 2)
                change_pair(window->world, piece->pair_steps[i - PAIRS_AHEAD * 2], partition);
        }
    }
}

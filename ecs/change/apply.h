// Applying commands, and what their hooks queue.
#ifndef WEFT_ECS_CHANGE_APPLY_H
#define WEFT_ECS_CHANGE_APPLY_H

#include "ecs/call/command.h"
#include "ecs/change/resolve.h"
#include "ecs/storage/pair_rules.h"

/// A place in a list of commands.
struct command_cursor {
    const struct output_block *block; // NULL at the end.
    char *at;
};

static inline struct command_cursor first_command(const struct output_block *block) {
    return (struct command_cursor){block, block ? block_bytes(block) : NULL};
}

/// Returns the command at the cursor, whose block is then the cursor's, and moves past it. NULL at
/// the end.
ALWAYS_INLINE struct command *next_command(struct command_cursor *cursor) {
    while (cursor->block && cursor->at == cursor->block->next)
        *cursor = first_command(block_after(cursor->block));
    if (!cursor->block) return NULL;
    struct command *const command = (struct command *)(void *)cursor->at;
    cursor->at += command->size;
    return command;
}

/// Applies the commands of so many steps (steps_of()) one by one, and moves the cursor past them,
/// as the world's owner. Failures are reported, and kept in the status of the system that recorded
/// them, or else in the world's `pending_error`.
void weft__apply(weft_world *world, struct command_cursor *cursor, size_t steps);

/// Whether the command can be refused for the state of other entities, or reaches their rows.
static inline bool is_applied_alone(const weft_world *world, const struct command *command) {
    if (command->kind < COMMAND_RELATE) return command->kind >= COMMAND_SET_PARENT;
    const struct relation *const relation = relation_at(world, command->index);
    return relation->watchers || has_rules(world, relation);
}

/// Makes or ends a command's pair, whose entities are alive when its turn comes. Unless it
/// is_applied_alone(), it touches only that relation.
weft_status weft__apply_pair(weft_world *world, struct command *command, weft_entity source,
                             const struct output *output);

/// Applies queued changes until there are none, unless an iteration or another drain is under way.
void weft__drain(weft_world *world);

weft_status weft__finish_change(weft_world *world, weft_status status);

/// Ends a call that changed the world: applies what its hooks queued, and returns `status`, or else
/// their first failure.
static inline weft_status finish_change(weft_world *world, weft_status status) {
    if (LIKELY(!world->change.queued.first && !world->change.pending_error &&
               !world->block_pool.used))
        return status;
    return weft__finish_change(world, status);
}

/// Calls `run` as the world's owner, then applies its commands. `system` may be NULL.
weft_status weft__run_as_owner(weft_world *world, struct system_state *system, weft_run_fn *run,
                               void *user);

#endif

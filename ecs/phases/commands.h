// Applying a tick's commands, in phases where that pays.
#ifndef WEFT_ECS_PHASES_COMMANDS_H
#define WEFT_ECS_PHASES_COMMANDS_H

#include "ecs/core/state.h"

/// What a scheduler has learnt of its commands. It decides only how they are applied, never the
/// result.
struct phase_tuning {
    uint32_t workers;
    uint32_t least_steps;        // Fewer are applied one by one. UINT32_MAX: all are.
    uint32_t most_steps;         // In the next window; 0 for a full one.
    uint32_t one_by_one;         // Steps to apply that way after the next window that is too short.
    uint64_t commands_in_phases; // So far.
};

/// Applies the commands, with the result of applying them one by one, and then fires the deferred
/// hooks. `time`, unless it is NULL, gets the time of the parallel parts.
void weft__apply_commands(weft_world *world, struct output_list commands,
                          struct thread_state *thread, struct phase_tuning *tuning,
                          struct parallel_time *time);

#endif

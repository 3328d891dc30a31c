// A chosen part of a world, and its hash. `world` is always the one that the rows' types are in.
#ifndef WEFT_ECS_SNAPSHOT_ENTITY_SELECTION_H
#define WEFT_ECS_SNAPSHOT_ENTITY_SELECTION_H

#include <weft/executor.h>

#include "ecs/storage/place.h"

/// A weft_selection that has been checked.
struct entity_selection {
    weft_selection selection;
    VEC(weft_entity) entities; // Ascending and distinct; unused if the selection takes all.
};

/// Reports a failure. The selection is to be freed either way.
weft_status weft__selection_check(struct entity_selection *chosen, const weft_world *world,
                                  const weft_selection *selection, size_t selection_size,
                                  const char *call);

/// Lists the entities even if the selection takes all.
bool weft__selection_list(struct entity_selection *chosen, const weft_snapshot *snapshot);

static inline void selection_free(struct entity_selection *chosen, const weft_world *world) {
    VEC_FREE(&world->memory, chosen->entities);
}

static inline bool selects_component(const struct entity_selection *chosen, uint32_t component) {
    for (size_t i = 0; i < chosen->selection.component_count; i++) {
        if (handle_index(chosen->selection.components[i].id) == component) return true;
    }
    return !chosen->selection.component_count;
}

/// The place, or none if the entity has no chosen component.
struct place weft__selected_place(const struct entity_selection *chosen, struct place place);

/// Whether the entity is in the list.
bool weft__selection_has(const struct entity_selection *chosen, weft_entity entity);

/// One entity's share of the sum; 0 if it is left out. Sets `*failed` if a `save` hook does.
uint64_t weft__hash_entity(const struct entity_selection *chosen, const weft_world *world,
                           weft_entity id, struct place place, bool *failed);

/// Turns the sum into a hash that is never 0, or reports that a hook failed and returns 0.
uint64_t weft__hash_finish(const weft_world *world, uint64_t sum, bool failed, const char *call);

/// Stands for what a replica has when it has been sent this much of the snapshot; never 0. Its cost
/// follows the chunks that no earlier call has seen.
uint64_t weft__identity(const weft_snapshot *snapshot, const struct entity_selection *chosen,
                        const weft_executor *executor, bool *failed);

#endif

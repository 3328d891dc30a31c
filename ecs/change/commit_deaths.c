// Walking a commit's cascades without making them.
#include "ecs/change/commit_deaths.h"

#include "ecs/change/cascade.h"

bool weft__commit_list_deaths(struct commit *commit) {
    weft_world *const world = commit->world;
    world->change.cascade.count = 0;
    bool listed = true;
    for (const struct entity_change *change = commit->changes->first; listed && change;
         change = change->next) {
        if (change->despawns && !change->spawns) listed = weft__cascade_add(world, change->entity);
    }
    weft__cascade_end(world);
    for (uint32_t i = 0; listed && i < world->change.cascade.count; i++) {
        const weft_entity entity = world->change.cascade.at[i];
        listed = weft__table_reserve(&world->memory, &commit->dying) &&
                 VEC_PUSH(&world->memory, commit->deaths, entity);
        if (listed) weft__table_insert(&commit->dying, entity_hash(world, entity), commit);
    }
    return listed;
}

// A world with one of everything that the inspector shows. Ships circle a beacon, which stands
// alone at the origin.
#ifndef WEFT_TEST_INSPECT_FLEET_H
#define WEFT_TEST_INSPECT_FLEET_H

#include <weft/weft.h>

/// Names an entity, a component, a tag and a system.
#define MARKUP "<img src=x onerror=\"alert('x')\"><b>&amp;"

typedef struct fleet {
    weft_world *world;
    weft_sched *sched;
    weft_component position, stats, cargo;
    weft_entity beacon, flagship, marked;
} fleet;

/// Has the ships, and those three entities. The descriptor's world may be NULL.
fleet fleet_create(size_t ships, const weft_world_desc *world, const weft_sched_desc *sched);
void fleet_destroy(fleet *made);

#endif

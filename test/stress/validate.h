// A slow check of a world's insides.
#ifndef WEFT_STRESS_VALIDATE_H
#define WEFT_STRESS_VALIDATE_H

#include <weft/world.h>

/// Returns the first invariant that a world between calls breaks, or NULL. Allocates nothing.
const char *world_flaw(const weft_world *world);

#endif

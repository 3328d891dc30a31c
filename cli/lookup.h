// Finding an entity of a save by what a person types.
#ifndef CLI_LOOKUP_H
#define CLI_LOOKUP_H

#include <weft/describe.h>

/// Takes an id, in hex with 0x or in decimal, or a path. Complains if it returns 0.
weft_entity look_up_entity(const weft_snapshot *snapshot, const char *text);

#endif

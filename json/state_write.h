// Writing what is not an entity's: the resources, and the state that only a save restores.
#ifndef WEFT_JSON_STATE_WRITE_H
#define WEFT_JSON_STATE_WRITE_H

#include "json/output.h"

/// Each writes one object.
void weft__json_put_resources(struct output *out);
void weft__json_put_state(struct output *out);

#endif

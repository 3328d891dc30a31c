// All that one entity has.
#ifndef WEFT_INSPECT_ROUTES_ENTITY_H
#define WEFT_INSPECT_ROUTES_ENTITY_H

#include "runtime/inspect/request.h"

json_t *weft__entity_route(struct request *request);

#endif

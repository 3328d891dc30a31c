// Archetypes, resources, queues and relations, with their memory.
#ifndef WEFT_INSPECT_ROUTES_STORAGE_H
#define WEFT_INSPECT_ROUTES_STORAGE_H

#include "runtime/inspect/request.h"

json_t *weft__storage_route(struct request *request);

#endif

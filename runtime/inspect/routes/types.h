// What a world has registered.
#ifndef WEFT_INSPECT_ROUTES_TYPES_H
#define WEFT_INSPECT_ROUTES_TYPES_H

#include "runtime/inspect/request.h"

json_t *weft__types_route(struct request *request);

#endif

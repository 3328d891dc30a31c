// The differences between two ticks, or two saves.
#ifndef WEFT_INSPECT_ROUTES_CHANGES_H
#define WEFT_INSPECT_ROUTES_CHANGES_H

#include "runtime/inspect/request.h"

json_t *weft__changes_route(struct request *request);

#endif

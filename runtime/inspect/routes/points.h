// Positions, for the picture.
#ifndef WEFT_INSPECT_ROUTES_POINTS_H
#define WEFT_INSPECT_ROUTES_POINTS_H

#include "runtime/inspect/request.h"

json_t *weft__points_route(struct request *request);

#endif

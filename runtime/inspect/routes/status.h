// The inspector, its subjects, and how each is running.
#ifndef WEFT_INSPECT_ROUTES_STATUS_H
#define WEFT_INSPECT_ROUTES_STATUS_H

#include "runtime/inspect/request.h"

json_t *weft__session_route(struct request *request);
json_t *weft__rooms_route(struct request *request);
json_t *weft__status_route(struct request *request);

#endif

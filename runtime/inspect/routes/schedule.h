// The plan, and the timeline of a tick.
#ifndef WEFT_INSPECT_ROUTES_SCHEDULE_H
#define WEFT_INSPECT_ROUTES_SCHEDULE_H

#include "runtime/inspect/request.h"

json_t *weft__plan_route(struct request *request);
json_t *weft__timeline_route(struct request *request);

#endif

// Pausing and stepping, and the switches of systems and of the history.
#ifndef WEFT_INSPECT_ROUTES_CONTROL_H
#define WEFT_INSPECT_ROUTES_CONTROL_H

#include "runtime/inspect/request.h"

json_t *weft__pause_route(struct request *request);
json_t *weft__resume_route(struct request *request);
json_t *weft__step_route(struct request *request);
json_t *weft__history_route(struct request *request);
json_t *weft__system_route(struct request *request);

/// Has whoever has the world call `run` with the request, and returns the status after it.
json_t *weft__run_between_ticks(struct request *request, void (*run)(void *request));

#endif

// From a request's path to its reply.
#ifndef WEFT_INSPECT_ROUTER_H
#define WEFT_INSPECT_ROUTER_H

#include "runtime/inspect/request.h"

/// Answers a request from a site that the guard admits, or refuses it.
void weft__dispatch_request(struct request *request);

#endif

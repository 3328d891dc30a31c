// Changing an entity's fields.
#ifndef WEFT_INSPECT_ROUTES_EDIT_H
#define WEFT_INSPECT_ROUTES_EDIT_H

#include "runtime/inspect/request.h"

json_t *weft__edit_route(struct request *request);

#endif

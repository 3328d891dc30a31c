// Lists of entities, in pages.
#ifndef WEFT_INSPECT_ROUTES_SEARCH_H
#define WEFT_INSPECT_ROUTES_SEARCH_H

#include "runtime/inspect/request.h"

json_t *weft__search_route(struct request *request);

#endif

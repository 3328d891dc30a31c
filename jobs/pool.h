// Making a pool with other calls to the system, for tests.
#ifndef WEFT_JOBS_POOL_H
#define WEFT_JOBS_POOL_H

#include "jobs/state.h"

weft_pool *weft__pool_create(const weft_pool_desc *given, const struct os_calls *os_calls);

#endif

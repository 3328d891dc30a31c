// Submitting from inside the library.
#ifndef WEFT_JOBS_SUBMIT_H
#define WEFT_JOBS_SUBMIT_H

#include "jobs/state.h"

/// weft_pool_submit for valid arguments, with no diagnostic.
bool weft__pool_try_submit(weft_pool *pool, weft_group *opaque, weft_job_fn *fn, void *arg);

#endif

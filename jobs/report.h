// Diagnostics and profiler zones.
#ifndef WEFT_JOBS_REPORT_H
#define WEFT_JOBS_REPORT_H

#include "jobs/state.h"

/// Describes a failure and returns its status. `desc` may be NULL.
weft_status weft__pool_fail(const weft_pool_desc *desc, weft_status status, const char *format, ...)
    __attribute__((format(PRINTF_STYLE, 3, 4), cold));
/// Reports that one of `call`'s `arguments` is NULL.
weft_status weft__pool_refuse_null(const weft_pool *pool, const char *call, const char *arguments)
    __attribute__((cold));
/// Reports that a thread did not start, with this errno value.
weft_status weft__pool_fail_to_start(const weft_pool_desc *desc, int error);
uint64_t weft__pool_zone_begin(const struct worker *worker, weft_zone_kind kind, uint64_t detail);
void weft__pool_zone_end(const struct worker *worker, uint64_t token);

#endif

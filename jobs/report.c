// All that the pool tells its user: diagnostics and profiler zones. No lock is held meanwhile.
#include "jobs/report.h"

#include <stdarg.h>
#include <stdio.h>

weft_status weft__pool_fail(const weft_pool_desc *desc, weft_status status, const char *format,
                            ...) {
    char message[320];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (desc && desc->diagnostics.report) {
        desc->diagnostics.report(desc->diagnostics.user, status, message);
    } else {
        fprintf(stderr, "weft: %s\n", message);
    }
    return status;
}

weft_status weft__pool_refuse_null(const weft_pool *pool, const char *call, const char *arguments) {
    return weft__pool_fail(pool ? &pool->desc : NULL, WEFT_ERR_INVALID,
                           "%s was given NULL; it needs a %s", call, arguments);
}

weft_status weft__pool_fail_to_start(const weft_pool_desc *desc, int error) {
    char reason[64];
    weft__os_describe_error(error, reason, sizeof reason);
    return weft__pool_fail(desc, WEFT_ERR_OS,
                           "the pool cannot start a thread (%s); ask for fewer, or raise the "
                           "process's limits on threads and memory",
                           reason);
}

uint64_t weft__pool_zone_begin(const struct worker *worker, weft_zone_kind kind, uint64_t detail) {
    static const char *const names[] = {[WEFT_ZONE_JOB] = "job",
                                        [WEFT_ZONE_STEAL] = "steal",
                                        [WEFT_ZONE_SLEEP] = "sleep",
                                        [WEFT_ZONE_WAIT] = "wait"};
    const weft_profiler *profiler = &worker->pool->desc.profiler;
    return profiler->begin(profiler->user, &(weft_zone){kind, names[kind], detail});
}

void weft__pool_zone_end(const struct worker *worker, uint64_t token) {
    const weft_profiler *profiler = &worker->pool->desc.profiler;
    profiler->end(profiler->user, token);
}

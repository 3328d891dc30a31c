// A job of one process.
#include "perf/cluster/job.h"

const char *const job_library = NULL, *const job_launcher = NULL;

job job_join(void) {
    return (job){.ranks = 1, .ranks_here = 1};
}

void job_leave(void) {}

bool job_narrow(uint32_t ranks) {
    return ranks > 0;
}

void job_widen(void) {}

weft_transport job_transport(void) {
    return (weft_transport){0};
}

uint64_t job_sum(uint64_t own) {
    return own;
}

uint64_t job_most(uint64_t own) {
    return own;
}

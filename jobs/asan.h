// Tells AddressSanitizer and LeakSanitizer about switches between stacks.
#ifndef WEFT_JOBS_ASAN_H
#define WEFT_JOBS_ASAN_H

#include "jobs/context.h"

#ifdef WEFT_ASAN

/// Call these just before a switch, on the old stack, and just after it, on the new one.
void weft__asan_leave(struct context *from, struct context *to, bool in_use);
void weft__asan_enter(struct context *context);
/// Frees what the sanitizer keeps for a context that will not run again.
void weft__asan_free(struct context *context);

#endif

#endif

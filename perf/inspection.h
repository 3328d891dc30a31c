// `weft-bench run --inspect`: the inspector, the pace at which a person can watch, and Ctrl-C.
#ifndef PERF_INSPECTION_H
#define PERF_INSPECTION_H

#include <weft/sched.h>

#define NO_INSPECTION UINT64_MAX

/// Serves the scheduler at the port, unless that is NO_INSPECTION, and prints the address on the
/// standard error. With `paced`, ticks then keep to real time. Complains and returns false if it
/// cannot. Either way, close it. There is one at a time.
bool inspection_open(uint64_t port, weft_sched *sched, const char *title, bool paced);

/// Waits until the next tick may run. Returns false once the user has interrupted the run.
bool inspection_wait(void);

void inspection_close(void);

#endif

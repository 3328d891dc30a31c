// What libuv lacks: a timer finer than a millisecond, as a descriptor that its loop can poll.
#ifndef WEFT_RUNTIME_OS_H
#define WEFT_RUNTIME_OS_H

#include <stdint.h>

/// Returns a descriptor, or a libuv error.
int weft__alarm_open(void);

/// Makes the descriptor unreadable now, and readable after `delay_ns`; UINT64_MAX is never.
void weft__alarm_set(int alarm, uint64_t delay_ns);

void weft__alarm_close(int alarm);

#endif

// Parking on Windows, which Concurrency Kit does not serve. There, waking an address that nobody
// waits on makes no system call, so a bare counter is enough.
#include "jobs/parker.h"

#ifdef _WIN32
#include "jobs/os.h"

#include <stdatomic.h>

uint32_t weft__park_ticket(const struct parker *parker) {
    return atomic_load(&parker->count);
}

void weft__park(struct parker *parker, uint32_t ticket) {
    while (atomic_load(&parker->count) == ticket)
        weft__os_futex_wait((const uint32_t *)&parker->count, ticket);
}

void weft__unpark(struct parker *parker) {
    atomic_fetch_add(&parker->count, 1);
    weft__os_futex_wake((const uint32_t *)&parker->count);
}

#endif

// Puts one thread to sleep until any other wakes it. Take a ticket, check for a reason to stay
// awake, then park: an unpark after the ticket is never missed. Data travels by C11 atomics, since
// ThreadSanitizer cannot see into Concurrency Kit.
#ifndef WEFT_JOBS_PARKER_H
#define WEFT_JOBS_PARKER_H

#ifdef _WIN32
#include <stdint.h>

struct parker {
    _Atomic uint32_t count;
};
#else
#include "jobs/ck_ordering.h"

#include <ck_ec.h>

struct parker {
    struct ck_ec32 count;
};
#endif

uint32_t weft__park_ticket(const struct parker *parker);
void weft__park(struct parker *parker, uint32_t ticket);
void weft__unpark(struct parker *parker);

#endif

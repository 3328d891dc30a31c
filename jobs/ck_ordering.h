// Concurrency Kit's memory model is fixed when it is configured. If that is stronger than the
// CPU's, its fences compile to nothing, and a thread can sleep through its wake-up.
#ifndef WEFT_JOBS_CK_ORDERING_H
#define WEFT_JOBS_CK_ORDERING_H

#include <ck_md.h>

#if !defined(CK_MD_RMO) && !defined(__x86_64__) && !defined(__i386__) && !defined(__s390__) &&     \
    !defined(__sparc__)
#error                                                                                             \
    "Concurrency Kit is configured as TSO or PSO, but this CPU is weakly ordered; use one built for it"
#endif

#endif

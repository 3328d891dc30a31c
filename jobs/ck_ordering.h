// Concurrency Kit's memory model is fixed when it is configured. If that is stronger than the
// CPU's, its fences compile to nothing, and a thread can sleep through its wake-up.
#ifndef WEFT_JOBS_CK_ORDERING_H
#define WEFT_JOBS_CK_ORDERING_H

#include <ck_md.h>

#if !defined(CK_MD_RMO) && !defined(__x86_64__) && !defined(__i386__) && !defined(__s390__) &&     \
    !defined(__sparc__)
#error "Concurrency Kit is configured as TSO or PSO on a weakly ordered CPU; rebuild it as RMO"
#endif

#endif

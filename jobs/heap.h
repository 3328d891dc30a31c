// The C library's heap as a weft_allocator.
#ifndef WEFT_JOBS_HEAP_H
#define WEFT_JOBS_HEAP_H

#include "jobs/os.h"

static inline void *heap_allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    return weft__os_allocate(size, alignment);
}

static inline void heap_release(void *user, void *memory, size_t size) {
    (void)user;
    (void)size;
    weft__os_release(memory);
}

#endif

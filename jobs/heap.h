// The C library's heap as a weft_allocator.
#ifndef WEFT_JOBS_HEAP_H
#define WEFT_JOBS_HEAP_H

#include <stdlib.h>

static inline void *heap_allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    void *memory = NULL;
    if (alignment < sizeof memory) alignment = sizeof memory;
    return posix_memalign(&memory, alignment, size) == 0 ? memory : NULL;
}

static inline void heap_release(void *user, void *memory, size_t size) {
    (void)user;
    (void)size;
    free(memory);
}

#endif

// The counting allocator. Its atomics are relaxed, so that it hides no race from ThreadSanitizer.
#include "test/support/alloc.h"

#include <stdlib.h>
#include <string.h>

typedef struct block_header {
    void *start;
    size_t size;
} block_header;

enum { JUNK = 0xA5, MOST_JUNK = 1 << 16 };

static size_t add(atomic_size_t *counter, size_t amount) {
    return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

static size_t load(const atomic_size_t *counter) {
    return atomic_load_explicit(counter, memory_order_relaxed);
}

static void *allocate(void *user, size_t size, size_t alignment) {
    test_allocator *allocator = user;
    if (size == 0 || alignment == 0 || (alignment & (alignment - 1))) {
        add(&allocator->misuses, 1);
        return NULL;
    }
    const size_t call = add(&allocator->calls, 1);
    const size_t lead = alignment < sizeof(block_header) ? sizeof(block_header) : alignment;
    void *start = NULL;
    if ((call >= load(&allocator->refuse_from) && call < load(&allocator->refuse_until)) ||
        size > SIZE_MAX - 3 * lead || !(start = malloc(3 * lead + size))) {
        add(&allocator->refused, 1);
        return NULL;
    }
    // An odd multiple of `lead`, so that a block is no better aligned than it has to be.
    void *memory = (char *)start + (-(uintptr_t)start & (2 * lead - 1)) + lead;
    ((block_header *)memory)[-1] = (block_header){start, size};
    memset(memory, JUNK, size < MOST_JUNK ? size : MOST_JUNK);
    add(&allocator->live_blocks, 1);
    add(&allocator->live_bytes, size);
    return memory;
}

static void release(void *user, void *memory, size_t size) {
    test_allocator *allocator = user;
    if (!memory) {
        add(&allocator->misuses, 1);
        return;
    }
    const block_header header = ((const block_header *)memory)[-1];
    if (header.size != size) add(&allocator->misuses, 1);
    add(&allocator->live_blocks, SIZE_MAX);
    add(&allocator->live_bytes, 0 - header.size);
    free(header.start);
}

weft_allocator test_allocator_hooks(test_allocator *allocator) {
    return (weft_allocator){allocate, release, allocator};
}

void test_allocator_refuse(test_allocator *allocator, size_t after, size_t count) {
    const size_t from = load(&allocator->calls) + after;
    allocator->refuse_from = from;
    allocator->refuse_until = count > SIZE_MAX - from ? SIZE_MAX : from + count;
}

bool test_allocator_clean(const test_allocator *allocator) {
    return load(&allocator->live_blocks) == 0 && load(&allocator->misuses) == 0;
}

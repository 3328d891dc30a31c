// An allocator that counts and can refuse. Any thread may use it; a zeroed one is ready.
#ifndef WEFT_TEST_ALLOC_H
#define WEFT_TEST_ALLOC_H

#include <stdatomic.h>
#include <weft/base.h>

typedef struct test_allocator {
    atomic_size_t calls;   ///< To allocate, refused ones too.
    atomic_size_t refused; ///< How many of them got NULL.
    atomic_size_t live_blocks, live_bytes;
    atomic_size_t misuses; ///< Calls that broke weft_allocator's contract, such as a wrong size.
    atomic_size_t refuse_from, refuse_until; ///< The numbers of the calls to refuse, from 0.
} test_allocator;

/// Its memory starts as junk, and is aligned no further than was asked (above 16).
weft_allocator test_allocator_hooks(test_allocator *allocator);

/// Grants the next `after` calls, then refuses `count` of them. SIZE_MAX refuses all; 0, none.
void test_allocator_refuse(test_allocator *allocator, size_t after, size_t count);

/// Whether everything was given back, with the right sizes.
bool test_allocator_clean(const test_allocator *allocator);

#endif

// The default allocator.
#include "ecs/base/os.h"
#include "test/support/fixture.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

Test(heap, blocks_are_aligned_and_whole) {
    for (size_t alignment = 1; alignment <= 8192; alignment *= 2) {
        for (size_t size = 1; size < 20000; size = size * 3 + 1) {
            void *const block = weft__heap_allocate(size, alignment);
            cr_assert(block && (uintptr_t)block % alignment == 0);
            memset(block, 0xff, size);
            weft__heap_release(block);
        }
    }
}

// The sanitizers have heaps of their own.
#if defined(__GLIBC__) && !HAS_ADDRESS_SANITIZER && !UNDER_TSAN
#include <malloc.h>

Test(heap, a_size_that_padding_would_wrap_is_refused) {
    cr_assert_null(weft__heap_allocate(SIZE_MAX - 8, 8));
    cr_assert_null(weft__heap_allocate(SIZE_MAX - 100, 64));
}

Test(heap, freed_aligned_blocks_are_used_again) {
    enum { BLOCKS = 512, SIZE = 12 << 10, SMALL = 4 };
    static void *blocks[BLOCKS], *small[BLOCKS * SMALL];
    for (int i = 0; i < BLOCKS; i++) blocks[i] = weft__heap_allocate(SIZE, 64);
    // These take whatever gaps the aligning has left between the blocks.
    for (int i = 0; i < BLOCKS * SMALL; i++) small[i] = weft__heap_allocate(8, 8);
    const size_t before = mallinfo2().arena;
    for (int i = 0; i < BLOCKS; i += 2) weft__heap_release(blocks[i]);
    for (int i = 0; i < BLOCKS; i += 2) blocks[i] = weft__heap_allocate(SIZE, 64);
    cr_expect_leq(mallinfo2().arena, before);
    for (int i = 0; i < BLOCKS; i++) weft__heap_release(blocks[i]);
    for (int i = 0; i < BLOCKS * SMALL; i++) weft__heap_release(small[i]);
}
#endif

// Any take from a bump allocator may be the one that needs a new block, though few ever are. So
// here each first asks its allocator for a byte.
#include "ecs/base/bump.h"

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names.
void *__real_weft__bump_take(struct bump *bump, size_t size, size_t alignment);
void *__wrap_weft__bump_take(struct bump *bump, size_t size, size_t alignment);

void *__wrap_weft__bump_take(struct bump *bump, size_t size, size_t alignment) {
    void *const byte = weft__allocate(bump->block_pool->memory, 1, 1);
    weft__release(bump->block_pool->memory, byte, 1);
    return byte ? __real_weft__bump_take(bump, size, alignment) : NULL;
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

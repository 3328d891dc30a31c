// Allocation through a weft_allocator, which never sees a size of 0.
#include "ecs/base/memory.h"

#include "ecs/base/os.h"

static void *default_allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    return weft__heap_allocate(size, alignment);
}

static void default_release(void *user, void *memory, size_t size) {
    (void)user, (void)size;
    weft__heap_release(memory);
}

weft_allocator weft__allocator_or_default(weft_allocator allocator) {
    if (allocator.allocate && allocator.release) return allocator;
    return (weft_allocator){default_allocate, default_release, NULL};
}

void *weft__allocate(const weft_allocator *memory, size_t size, size_t alignment) {
    if (size > PTRDIFF_MAX) return NULL;
    return memory->allocate(memory->user, max_size(size, 1), alignment);
}

void *weft__allocate_zeroed(const weft_allocator *memory, size_t size, size_t alignment) {
    void *const block = weft__allocate(memory, size, alignment);
    return block ? memset(block, 0, size) : NULL;
}

void weft__release(const weft_allocator *memory, const void *block, size_t size) {
    if (block) memory->release(memory->user, (void *)block, max_size(size, 1));
}

char *weft__copy_string(const weft_allocator *memory, const char *string) {
    const size_t size = strlen(string) + 1;
    char *const copy = weft__allocate(memory, size, 1);
    return copy ? memcpy(copy, string, size) : NULL;
}

void weft__release_string(const weft_allocator *memory, const char *string) {
    if (string) weft__release(memory, string, strlen(string) + 1);
}

bool weft__vec_grow(const weft_allocator *memory, void *at, uint32_t *capacity, size_t needed,
                    size_t element_size) {
    if (needed > UINT32_MAX) return false;
    // Large arrays grow by a quarter, to keep the memory per entity low.
    const size_t old = *capacity;
    const size_t grown =
        min_size(max_size(needed, old + (old < 65536 ? old : old / 4)), UINT32_MAX);
    char *const fresh = weft__allocate(memory, grown * element_size, _Alignof(max_align_t));
    if (!fresh) return false;
    void *stale;
    memcpy(&stale, at, sizeof stale);
    if (stale) memcpy(fresh, stale, old * element_size);
    memset(fresh + old * element_size, 0, (grown - old) * element_size);
    weft__release(memory, stale, old * element_size);
    memcpy(at, &fresh, sizeof fresh);
    *capacity = (uint32_t)grown;
    return true;
}

void weft__vec_shrink(const weft_allocator *memory, void *at, uint32_t *capacity, size_t needed,
                      size_t element_size) {
    if (*capacity <= needed * 2) return;
    void *const fresh =
        needed ? weft__allocate(memory, needed * element_size, _Alignof(max_align_t)) : NULL;
    if (needed && !fresh) return;
    void *stale;
    memcpy(&stale, at, sizeof stale);
    if (fresh) memcpy(fresh, stale, needed * element_size);
    weft__release(memory, stale, *capacity * element_size);
    memcpy(at, &fresh, sizeof fresh);
    *capacity = (uint32_t)needed;
}

void weft__pointers_insert(void *at, uint32_t *count, uint32_t index, const void *item) {
    char *const place = (char *)at + index * sizeof item;
    memmove(place + sizeof item, place, (*count - index) * sizeof item);
    memcpy(place, &item, sizeof item);
    ++*count;
}

void weft__pointers_erase(void *at, uint32_t *count, const void *item) {
    // From the back, since things mostly go in the reverse of the order that they came in.
    for (uint32_t i = *count; i--;) {
        char *const place = (char *)at + i * sizeof item;
        if (memcmp(place, &item, sizeof item) != 0) continue;
        memmove(place, place + sizeof item, (--*count - i) * sizeof item);
        return;
    }
}

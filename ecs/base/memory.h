// Allocation through a weft_allocator, and growable arrays. A failed call leaves its input intact.
#ifndef WEFT_ECS_BASE_MEMORY_H
#define WEFT_ECS_BASE_MEMORY_H

#include <string.h>
#include <weft/base.h>

#include "ecs/base/os.h"

/// Fills in the C library's functions where the allocator has none.
weft_allocator weft__allocator_or_default(weft_allocator allocator);

void *weft__allocate(const weft_allocator *memory, size_t size, size_t alignment);
void *weft__allocate_zeroed(const weft_allocator *memory, size_t size, size_t alignment);

/// NULL is ignored.
void weft__release(const weft_allocator *memory, const void *block, size_t size);

char *weft__copy_string(const weft_allocator *memory, const char *string);
void weft__release_string(const weft_allocator *memory, const char *string);

#define NEW(memory, Type, count)                                                                   \
    ((Type *)weft__allocate_zeroed(memory, sizeof(Type) * (count), _Alignof(Type)))
#define DELETE(memory, pointer, count) weft__release(memory, pointer, sizeof *(pointer) * (count))

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *at;                                                                                  \
        uint32_t count, capacity;                                                                  \
    }

/// `at` points to the array's pointer. New elements are zeroed.
bool weft__vec_grow(const weft_allocator *memory, void *at, uint32_t *capacity, size_t needed,
                    size_t element_size);

#define VEC_RESERVE(memory, vec, needed)                                                           \
    ((size_t)(needed) <= (vec).capacity ||                                                         \
     weft__vec_grow(memory, &(vec).at, &(vec).capacity, needed, sizeof *(vec).at))
#define VEC_ROOM(memory, vec) VEC_RESERVE(memory, vec, (size_t)(vec).count + 1)
#define VEC_PUSH(memory, vec, ...)                                                                 \
    (VEC_ROOM(memory, vec) && ((vec).at[(vec).count++] = __VA_ARGS__, true))
#define VEC_FREE(memory, vec)                                                                      \
    (DELETE(memory, (vec).at, (vec).capacity), (vec).at = NULL, (vec).count = (vec).capacity = 0)

/// Gives back the room of an array that is less than half full. Without memory for that, it stays
/// as it is.
void weft__vec_shrink(const weft_allocator *memory, void *at, uint32_t *capacity, size_t needed,
                      size_t element_size);
#define VEC_SHRINK_TO(memory, vec, needed)                                                         \
    weft__vec_shrink(memory, &(vec).at, &(vec).capacity, needed, sizeof *(vec).at)
#define VEC_SHRINK(memory, vec) VEC_SHRINK_TO(memory, vec, (vec).count)

/// For arrays of pointers; both keep the order. Inserting needs room, and a missing item is
/// ignored.
void weft__pointers_insert(void *at, uint32_t *count, uint32_t index, const void *item);
void weft__pointers_erase(void *at, uint32_t *count, const void *item);
#define VEC_INSERT(vec, index, item) weft__pointers_insert((vec).at, &(vec).count, index, item)
#define VEC_ERASE(vec, item) weft__pointers_erase((vec).at, &(vec).count, item)

static inline size_t align_up(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

/// A bijective scramble (the SplitMix64 finaliser).
static inline uint64_t mix64(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static inline uint64_t hash_combine(uint64_t hash, uint64_t more) {
    return mix64(mix64(hash + 0x9e3779b97f4a7c15U) ^ more);
}

/// memcpy without the call, for the sizes that most components have.
ALWAYS_INLINE void copy_value(char *to, const char *from, size_t size) {
    if (size - 8 <= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size - 4 < 4) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else if (size - 17 < 16) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else if (size - 1 < 3) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    } else if (size) {
        memcpy(to, from, size);
    }
}

#endif

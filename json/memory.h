// Working memory, from the C library as Jansson's is. A failed call leaves its input intact.
#ifndef WEFT_JSON_MEMORY_H
#define WEFT_JSON_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/// Start it zeroed, and free() its `at`.
#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *at;                                                                                  \
        size_t count, capacity;                                                                    \
    }

/// `at` points to the array's pointer.
bool weft__json_grow(void *at, size_t *capacity, size_t needed, size_t element_size);

#define ARRAY_ROOM(array, more)                                                                    \
    ((array).count + (more) <= (array).capacity ||                                                 \
     weft__json_grow(&(array).at, &(array).capacity, (array).count + (more), sizeof *(array).at))
#define ARRAY_PUSH(array, ...)                                                                     \
    (ARRAY_ROOM(array, 1) && ((array).at[(array).count++] = __VA_ARGS__, true))
#define ARRAY_SORT(array, compare)                                                                 \
    ((array).count ? qsort((array).at, (array).count, sizeof *(array).at, compare) : (void)0)

/// For comparison functions.
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/// Memory that never moves, and is freed all at once. Start it zeroed.
struct arena {
    void *blocks;
    char *next, *end;
};

/// Returns zeroed memory, or NULL. The alignment is a power of two.
void *weft__json_take(struct arena *arena, size_t size, size_t alignment);
void weft__json_arena_free(struct arena *arena);

/// Copies a caller's descriptor of any version, zeroing what it lacks. Returns false if it sets
/// something that `to` lacks.
bool weft__json_read_desc(void *to, size_t to_size, const void *desc, size_t desc_size);

#endif

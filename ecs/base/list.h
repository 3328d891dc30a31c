// Arrays of pointers that keep their order. Erasing moves the shorter side, so emptying a list from
// either end takes linear time.
#ifndef WEFT_ECS_BASE_LIST_H
#define WEFT_ECS_BASE_LIST_H

#include "ecs/base/memory.h"

/// `at` is `front` entries into its allocation, and `capacity` counts from `at`.
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *at;                                                                                  \
        uint32_t count, capacity, front;                                                           \
    }

/// Moves the items back to the start of the allocation, where the VEC_ macros need them.
#define LIST_REWIND(list)                                                                          \
    ((list).front ? (void)((list).at = memmove((list).at - (list).front, (list).at,                \
                                               (list).count * sizeof *(list).at),                  \
                           (list).capacity += (list).front, (list).front = 0)                      \
                  : (void)0)
#define LIST_ROOM(memory, list)                                                                    \
    ((list).count < (list).capacity || (LIST_REWIND(list), VEC_ROOM(memory, list)))
#define LIST_PUSH(memory, list, item)                                                              \
    (LIST_ROOM(memory, list) && ((list).at[(list).count++] = (item), true))
#define LIST_FREE(memory, list) (LIST_REWIND(list), VEC_FREE(memory, list))

/// Returns 1 if the items before it moved up, and 0 if those after it moved down or it is missing.
uint32_t weft__list_erase(void *at, uint32_t *count, const void *item);
#define LIST_ERASE(list, item)                                                                     \
    (weft__list_erase((list).at, &(list).count, item)                                              \
         ? (void)((list).at++, (list).front++, (list).capacity--)                                  \
         : (void)0)

#endif

// A buffer's memory: the row, or a block that its copies share.
#ifndef WEFT_ECS_CORE_BUFFER_H
#define WEFT_ECS_CORE_BUFFER_H

#include <weft/buffer.h>

#include "ecs/core/state.h"

/// How WEFT_BUFFER starts. Where `capacity` is not 0, a pointer to the elements lies at the offset.
struct buffer_head {
    uint32_t count, capacity;
};

struct elements {
    char *at;
    uint32_t count;
};

static inline struct elements elements_in(const void *buffer, weft_shape shape) {
    const struct buffer_head *const head = buffer;
    struct elements elements = {(char *)buffer + shape.offset, head->count};
    if (head->capacity) memcpy((void *)&elements.at, elements.at, sizeof(void *));
    return elements;
}

struct element_block {
    atomic_size_t references;
    size_t size;
    void (*release)(void *user, void *memory, size_t size);
    void *user;
    _Alignas(WEFT_MAX_ELEMENT_ALIGNMENT) char elements[];
};

static inline struct element_block *block_of(const void *buffer, weft_shape shape) {
    if (!((const struct buffer_head *)buffer)->capacity) return NULL;
    return (struct element_block *)(void *)(elements_in(buffer, shape).at -
                                            offsetof(struct element_block, elements));
}

/// Whether the elements lie in a block that is the buffer's alone, and has room for `count`.
static inline bool has_own_block(const void *buffer, weft_shape shape, size_t count) {
    struct element_block *const block = block_of(buffer, shape);
    // Acquire: pairs with the release of the other references.
    return block && count <= ((const struct buffer_head *)buffer)->capacity &&
           atomic_load_explicit(&block->references, memory_order_acquire) == 1;
}

static inline weft_shape shape_of(const struct type *type) {
    return weft_shape_of(&type->desc);
}

static inline struct elements elements_of(const struct type *type, const void *buffer) {
    return elements_in(buffer, shape_of(type));
}

/// Whether the value is a buffer with no block, for which no hook has anything to do.
static inline bool lies_in_row(const struct type *type, const void *value) {
    return type->element && !((const struct buffer_head *)value)->capacity;
}

/// Gives a buffer's type the hooks that count references.
void weft__buffer_hooks(struct type *type);

/// Whether the descriptor's hooks are just those, or it has none.
bool weft__has_only_buffer_hooks(const weft_component_desc *desc);

// These return a status without a report, and after a failure the buffer is as it was.

/// Makes the elements the buffer's alone, with room for `count`.
weft_status weft__buffer_reserve(const weft_allocator *memory, void *buffer, weft_shape shape,
                                 size_t count);
weft_status weft__buffer_splice(const weft_allocator *memory, void *buffer, weft_shape shape,
                                size_t index, size_t removed, const void *elements, size_t count);

/// Turns a bitwise copy of a buffer into an attached duplicate, on which weft__map_entities()
/// cannot fail. Without memory it becomes empty, and the result is false.
bool weft__buffer_retain(const struct type *type, void *buffer);

/// Whether two values are buffers that have one block. `other` may be NULL.
bool weft__same_block(const struct type *type, const void *value, const void *other);

#endif

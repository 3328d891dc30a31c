// A block is written only while it has one reference, so whoever holds one sees it unchanged, on
// any thread. It knows its allocator, because snapshots may hold it after its world has gone.
#include "ecs/core/buffer.h"

static void release_block(struct element_block *block) {
    // Release, and acquire for the last: its reads come before a write in place, or the free.
    if (block && atomic_fetch_sub_explicit(&block->references, 1, memory_order_acq_rel) == 1)
        block->release(block->user, block, block->size);
}

static size_t room_in_row(weft_shape shape) {
    return (shape.size - shape.offset) / shape.element_size;
}

/// How many elements can be written where they are now; -1 if they are shared.
static int64_t own_room(const void *buffer, weft_shape shape) {
    const uint32_t capacity = ((const struct buffer_head *)buffer)->capacity;
    if (!capacity) return (int64_t)room_in_row(shape);
    return has_own_block(buffer, shape, 0) ? (int64_t)capacity : -1;
}

/// What a splice makes of a buffer. `inserted` NULL is zeros.
struct splice {
    size_t index, removed;
    const char *inserted;
    size_t count;
};

static void fill(char *to, const char *from, size_t size) {
    from ? memcpy(to, from, size) : memset(to, 0, size);
}

/// Moves the spliced elements to a new block with room for `room`, or from a block back to the row
/// if that has it. The old block is the caller's to release.
static bool move_elements(const weft_allocator *memory, void *buffer, weft_shape shape,
                          struct splice splice, size_t room) {
    struct buffer_head *const head = buffer;
    const struct elements old = elements_in(buffer, shape);
    const size_t size = shape.element_size;
    char *const row = (char *)buffer + shape.offset;
    const bool inserts_own = (uintptr_t)splice.inserted - (uintptr_t)buffer < shape.size;
    const bool to_row = head->capacity && room <= room_in_row(shape) && !inserts_own;
    char *to = row;
    if (!to_row) {
        room = max_size(room, 1);
        const size_t bytes = sizeof(struct element_block) + room * size;
        struct element_block *const block =
            weft__allocate(memory, bytes, _Alignof(struct element_block));
        if (!block) return false;
        atomic_init(&block->references, 1);
        block->size = bytes;
        block->release = memory->release;
        block->user = memory->user;
        to = block->elements;
    }
    const size_t rest = splice.index + splice.removed;
    memcpy(to, old.at, splice.index * size);
    fill(to + splice.index * size, splice.inserted, splice.count * size);
    memcpy(to + (splice.index + splice.count) * size, old.at + rest * size,
           (old.count - rest) * size);
    if (!to_row) memcpy(row, (const void *)&to, sizeof to);
    head->count = (uint32_t)(old.count - splice.removed + splice.count);
    head->capacity = to_row ? 0 : (uint32_t)room;
    return true;
}

/// Growing at least doubles, so a push takes constant time on average.
static weft_status regrow(const weft_allocator *memory, void *buffer, weft_shape shape,
                          struct splice splice, size_t needed) {
    const size_t most = WEFT_MAX_BUFFER_SIZE / shape.element_size;
    const size_t count = ((struct buffer_head *)buffer)->count;
    if (needed > most) return WEFT_ERR_LIMIT;
    if (needed > count && needed > room_in_row(shape))
        needed = max_size(needed, min_size(2 * count, most));
    struct element_block *const old = block_of(buffer, shape);
    if (!move_elements(memory, buffer, shape, splice, needed)) return WEFT_ERR_NO_MEMORY;
    release_block(old);
    return WEFT_OK;
}

weft_status weft__buffer_reserve(const weft_allocator *memory, void *buffer, weft_shape shape,
                                 size_t count) {
    const size_t needed = max_size(count, ((struct buffer_head *)buffer)->count);
    if (LIKELY(needed <= WEFT_MAX_BUFFER_SIZE && (int64_t)needed <= own_room(buffer, shape)))
        return WEFT_OK;
    return regrow(memory, buffer, shape, (struct splice){0}, needed);
}

weft_status weft__buffer_splice(const weft_allocator *memory, void *buffer, weft_shape shape,
                                size_t index, size_t removed, const void *elements, size_t count) {
    const struct elements old = elements_in(buffer, shape);
    const size_t size = shape.element_size;
    if (index > old.count || removed > old.count - index) return WEFT_ERR_INVALID;
    if (count > WEFT_MAX_BUFFER_SIZE) return WEFT_ERR_LIMIT;
    const size_t needed = old.count - removed + count;
    const bool inserts_own = (uintptr_t)elements - (uintptr_t)old.at < old.count * size;
    if (inserts_own || (int64_t)needed > own_room(buffer, shape))
        return regrow(memory, buffer, shape, (struct splice){index, removed, elements, count},
                      needed);
    memmove(old.at + (index + count) * size, old.at + (index + removed) * size,
            (old.count - index - removed) * size);
    fill(old.at + index * size, elements, count * size);
    ((struct buffer_head *)buffer)->count = (uint32_t)needed;
    return WEFT_OK;
}

void weft_elements_clear(void *buffer, weft_shape shape) {
    if (!buffer) return;
    release_block(block_of(buffer, shape));
    memset(buffer, 0, shape.size);
}

const void *weft_elements_of(const void *buffer, weft_shape shape, size_t *count) {
    const struct elements elements = buffer ? elements_in(buffer, shape) : (struct elements){0};
    if (count) *count = elements.count;
    return elements.at;
}

// The hooks' `user` is the type.

static void add_reference(void *value, weft_entity entity, void *user) {
    (void)entity;
    struct element_block *const block = block_of(value, shape_of(user));
    if (block) atomic_fetch_add_explicit(&block->references, 1, memory_order_relaxed);
}

static void drop_reference(void *value, weft_entity entity, void *user) {
    (void)entity;
    release_block(block_of(value, shape_of(user)));
}

/// A block of another allocator's is never shared, since that may end first.
static bool retain(const struct type *type, void *buffer, bool alone) {
    const struct element_block *const block = block_of(buffer, shape_of(type));
    if (!block) return true;
    if (!alone && block->release == type->memory->release && block->user == type->memory->user) {
        add_reference(buffer, 0, (void *)type);
        return true;
    }
    if (move_elements(type->memory, buffer, shape_of(type), (struct splice){0},
                      ((struct buffer_head *)buffer)->count)) {
        return true;
    }
    memset(buffer, 0, type->size);
    return false;
}

static bool copy_buffer(void *to, const void *from, void *user) {
    const struct type *const type = user;
    copy_value(to, from, type->size);
    return retain(type, to, false);
}

bool weft__buffer_retain(const struct type *type, void *buffer) {
    return retain(type, buffer, type->has_entities);
}

void weft__buffer_hooks(struct type *type) {
    type->desc.on_attach = add_reference;
    type->desc.on_detach = drop_reference;
    type->desc.copy = copy_buffer;
    type->desc.user = type;
}

bool weft__has_only_buffer_hooks(const weft_component_desc *desc) {
    return (!desc->on_attach || desc->on_attach == add_reference) &&
           (!desc->on_detach || desc->on_detach == drop_reference) &&
           (!desc->copy || desc->copy == copy_buffer) && !desc->save;
}

bool weft__same_block(const struct type *type, const void *value, const void *other) {
    return type->element && other &&
           block_of(value, shape_of(type)) == block_of(other, shape_of(type));
}

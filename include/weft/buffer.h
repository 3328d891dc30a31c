// Buffers: components and resources that are growable arrays of plain elements (docs/buffers.md).
//
//     typedef WEFT_BUFFER(Item, 4) Inventory; // Up to 4 items lie in the row.
//
// All zeros is an empty buffer. Get one as any other value. Whoever may write it may use the calls
// below, in a parallel system too; their `owner` is a ctx, or outside a system the world.
//
// Never copy a buffer by assignment. Give it to a set, a spawn, a command or a transaction, which
// take a copy; one that you made yourself stays yours, and ends with WEFT_CLEAR. Copies share their
// memory until one is written. The macros evaluate `buffer`, a pointer, more than once.
//
// The functions are weft_elements_*. The weft_buffer of save.h is another thing: a sink for bytes.
#ifndef WEFT_BUFFER_H
#define WEFT_BUFFER_H

#include <weft/world.h>

WEFT_BEGIN_C

#define WEFT_MAX_BUFFER_SIZE 0x40000000u ///< Bytes of one buffer's elements.
#define WEFT_MAX_ELEMENT_ALIGNMENT 16

/// The type of a buffer. Read `count`, and lower it to drop the last elements; the rest is Weft's.
#define WEFT_BUFFER(Element, in_row)                                                               \
    struct {                                                                                       \
        uint32_t count, capacity;                                                                  \
        union {                                                                                    \
            Element row[in_row];                                                                   \
            Element *block;                                                                        \
            Element const *shared;                                                                 \
            uint64_t bits;                                                                         \
        } at;                                                                                      \
    }

/// A descriptor's `.element_size`. Its `.fields` and `.details` are then those of an element.
#define WEFT_ELEMENT_SIZE(Type) sizeof(((Type *)0)->at.row[0])
#define WEFT_BUFFER_LAYOUT(Type) WEFT_LAYOUT(Type), .element_size = WEFT_ELEMENT_SIZE(Type)

/// The elements, to read. They last until the buffer is next changed or moved.
#define WEFT_ELEMENTS(buffer) ((buffer)->capacity ? (buffer)->at.shared : (buffer)->at.row)

// After a failure these four leave the buffer as it was, and give NULL or false. With a ctx, that
// fails the system.

/// The elements, to write. Ask again once the buffer has been changed, moved or copied.
#define WEFT_EDIT_ELEMENTS(owner, buffer)                                                          \
    (!(buffer)->capacity                      ? (buffer)->at.row                                   \
     : WEFT_RESERVE(owner, buffer, (size_t)0) ? WEFT_OWN_ELEMENTS(buffer)                          \
                                              : NULL)

/// Appends an element.
#define WEFT_PUSH(owner, buffer, ...)                                                              \
    (((!(buffer)->capacity &&                                                                      \
       (buffer)->count < sizeof(buffer)->at.row / sizeof(buffer)->at.row[0]) ||                    \
      WEFT_RESERVE(owner, buffer, (size_t)(buffer)->count + 1))                                    \
         ? (WEFT_OWN_ELEMENTS(buffer)[(buffer)->count] = (__VA_ARGS__), (buffer)->count++, true)   \
         : false)

/// Replaces `removed` elements from `index` on with `count` others, or with zeros if `elements` is
/// NULL. So it inserts, erases, assigns and resizes. The elements may be the buffer's own.
#define WEFT_SPLICE(owner, buffer, index, removed, elements, count)                                \
    weft_is_ok(WEFT_FOR_OWNER(owner, splice)(owner, buffer, WEFT_SHAPE_OF(buffer), index, removed, \
                                             1 ? (elements) : WEFT_ELEMENTS(buffer), count))

/// Makes room for `count` elements in all, so that pushes up to it cannot fail until it is copied.
#define WEFT_RESERVE(owner, buffer, count)                                                         \
    weft_is_ok(WEFT_FOR_OWNER(owner, reserve)(owner, buffer, WEFT_SHAPE_OF(buffer), count))

/// Empties the buffer, and lets go of its memory.
#define WEFT_CLEAR(buffer) weft_elements_clear(buffer, WEFT_SHAPE_OF(buffer))

// What the macros stand on. Use it directly where the type is known only at run time.

typedef struct weft_shape {
    uint32_t size;   ///< Of the buffer in its row.
    uint32_t offset; ///< Of `at`.
    uint32_t element_size;
} weft_shape;

WEFT_INLINE weft_shape weft_shape_make(size_t size, size_t offset, size_t element_size) {
    const weft_shape shape = {(uint32_t)size, (uint32_t)offset, (uint32_t)element_size};
    return shape;
}

#define WEFT_SHAPE_OF(buffer)                                                                      \
    weft_shape_make(sizeof *(buffer), sizeof *(buffer) - sizeof(buffer)->at,                       \
                    sizeof(buffer)->at.row[0])

/// The shape of a buffer that weft_component_describe() has described.
WEFT_INLINE weft_shape weft_shape_of(const weft_component_desc *described) {
    return weft_shape_make(described->size, described->alignment > 8 ? described->alignment : 8,
                           described->element_size);
}

/// Returns the elements and their count. They may be written just after a reserve or a splice.
WEFT_API const void *weft_elements_of(const void *buffer, weft_shape shape, size_t *count);

/// Any thread may call these with the world, of which they use only the allocator and diagnostics.
WEFT_API weft_status weft_elements_reserve(const weft_world *world, void *buffer, weft_shape shape,
                                           size_t count);
WEFT_API weft_status weft_elements_splice(const weft_world *world, void *buffer, weft_shape shape,
                                          size_t index, size_t removed, const void *elements,
                                          size_t count);
WEFT_API weft_status weft_ctx_elements_reserve(weft_ctx *ctx, void *buffer, weft_shape shape,
                                               size_t count);
WEFT_API weft_status weft_ctx_elements_splice(weft_ctx *ctx, void *buffer, weft_shape shape,
                                              size_t index, size_t removed, const void *elements,
                                              size_t count);
WEFT_API void weft_elements_clear(void *buffer, weft_shape shape);

/// For the macros alone. Unlike a comparison, its result may be ignored without a warning.
WEFT_INLINE bool weft_is_ok(weft_status status) {
    return status == WEFT_OK;
}

#define WEFT_OWN_ELEMENTS(buffer) ((buffer)->capacity ? (buffer)->at.block : (buffer)->at.row)

WEFT_END_C

#ifdef __cplusplus
extern "C++" {
template <class ForWorld, class ForCtx>
inline ForWorld weft_for_owner(const weft_world *, ForWorld call, ForCtx) {
    return call;
}
template <class ForWorld, class ForCtx>
inline ForCtx weft_for_owner(weft_ctx *, ForWorld, ForCtx call) {
    return call;
}
}
#define WEFT_FOR_OWNER(owner, verb)                                                                \
    weft_for_owner(owner, weft_elements_##verb, weft_ctx_elements_##verb)
#else
#define WEFT_FOR_OWNER(owner, verb)                                                                \
    _Generic(owner, weft_ctx * : weft_ctx_elements_##verb, default : weft_elements_##verb)
#endif

#endif

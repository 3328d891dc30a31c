// Worlds, and what is registered in them: components, tags and resources.
//
// A world is used by one thread at a time. While it ticks, calls that take it fail with
// WEFT_ERR_BUSY, except from an exclusive phase or a hook; ordinary systems use their ctx. The
// first few such refusals in a tick are reported at once, on the calling thread. All are counted in
// the tick's report, and none fails the system or the tick. Registering is refused inside a hook or
// an iteration, and nothing is ever unregistered. Handles name things in one world for its
// lifetime. Their bits differ between worlds, so keep them out of hashed or saved data.
#ifndef WEFT_WORLD_H
#define WEFT_WORLD_H

#include <weft/field.h>

#ifdef __cplusplus
#define WEFT_ALIGNOF(Type) alignof(Type)
#else
#define WEFT_ALIGNOF(Type) _Alignof(Type)
#endif

WEFT_BEGIN_C

#define WEFT_MAX_ENTITIES 0x40000000u      ///< Alive at once; the default of `max_entities`.
#define WEFT_MAX_COMPONENTS 32768          ///< In a world; also resources, queues and relations.
#define WEFT_MAX_ENTITY_COMPONENTS 1024    ///< On one entity.
#define WEFT_MAX_TAGS 0x100000             ///< In a world.
#define WEFT_MAX_VALUE_SIZE 0x100000       ///< Bytes of a component, an event or a payload.
#define WEFT_MAX_RESOURCE_SIZE 0x40000000u ///< Bytes of a resource or of a system's locals.
#define WEFT_MAX_ALIGNMENT 4096
#define WEFT_MAX_NAME 1023 ///< Bytes, without the terminator.
#define WEFT_MAX_CHUNK_ROWS 4096
#define WEFT_MAX_CASCADE_DEPTH 65536 ///< Rounds of hooks whose changes fire more hooks.
/// Changes in a cascade after its first round. It is 16 times that round's, if that is more.
#define WEFT_MAX_CASCADE_CHANGES 0x100000

typedef struct weft_world weft_world;

/// What one call of a system, hook or iteration may do. It lasts for that call, on its thread.
typedef struct weft_ctx weft_ctx;

/// A slot and its generation; 0 is no entity. A dead entity's id is never used again.
typedef uint64_t weft_entity;

// A handle whose `id` is 0 is null.
typedef struct weft_component {
    uint64_t id;
} weft_component;
typedef struct weft_tag {
    uint64_t id;
} weft_tag;
typedef struct weft_resource {
    uint64_t id;
} weft_resource;
typedef struct weft_queue {
    uint64_t id;
} weft_queue;
typedef struct weft_relation {
    uint64_t id;
} weft_relation;

/// Takes bytes in order. `write` returns false to stop with a failure.
typedef struct weft_sink {
    bool (*write)(void *user, const void *bytes, size_t size);
    void *user;
} weft_sink;

typedef struct weft_world_desc {
    weft_allocator allocator;
    weft_diagnostics diagnostics; ///< Also gets the failures of the world's schedulers.
    uint64_t seed;                ///< Keys weft_ctx_random().
    /// Bytes of components in a chunk; default 32 KiB, at most 256 MiB. It decides where views
    /// begin and end, so worlds that must agree need the same value.
    size_t chunk_size;
    uint32_t max_entities; ///< Alive at once; the default and the most is WEFT_MAX_ENTITIES.
    /// Where stamps and new slots' generations start, for testing what a long uptime does.
    uint64_t first_stamp;
    uint32_t first_generation;
} weft_world_desc;

WEFT_API weft_world *weft_world_create_sized(const weft_world_desc *desc, size_t desc_size);

/// Returns an empty world, or NULL.
WEFT_INLINE weft_world *weft_world_create(const weft_world_desc *desc) {
    return weft_world_create_sized(desc, sizeof *desc);
}

/// Destroys the world. Its queries go first, the newest first, with their exits; then its readers,
/// with their logged values. Then it detaches the components, by archetype, row and name, and last
/// the resources, in the order of their registration. Refused inside a callback, and while it has
/// a scheduler: destroy those first. NULL is ignored.
WEFT_API void weft_world_destroy(weft_world *world);

/// Counts the living entities, inactive ones too.
WEFT_API size_t weft_world_count(const weft_world *world);

/// Hashes all that a system could observe in the world, except stamps: values, enable bits, tags,
/// row order, the ids to come, resources, relations, the seed, and events that systems have yet to
/// read. Registration order and compaction do not affect it. Returns 0 on failure.
WEFT_API uint64_t weft_world_hash(const weft_world *world);

/// Frees empty archetypes and spare memory. Systems see no difference, but plans may get shorter.
/// Refused inside a tick or a callback.
WEFT_API weft_status weft_world_compact(weft_world *world);

typedef struct weft_world_stats {
    size_t entities, archetypes, chunks;
    uint64_t commands_applied; ///< Since the world was made.
    uint64_t commands_dropped; ///< Those whose entity was dead.
} weft_world_stats;

/// The result belongs to the world, and is refreshed by this call. NULL on failure.
WEFT_API const weft_world_stats *weft_world_get_stats(weft_world *world);

/// Fills the first three members of a component, resource, queue or relation descriptor. C++17 has
/// no designators, so there the members that follow it are given in order.
#if defined(__cplusplus) && __cplusplus < 202002L
#define WEFT_LAYOUT(Type) #Type, sizeof(Type), WEFT_ALIGNOF(Type)
#else
#define WEFT_LAYOUT(Type) .name = #Type, .size = sizeof(Type), .alignment = WEFT_ALIGNOF(Type)
#endif

/// Describes relocatable bytes. Hashes and files cover what `save` writes, else the fields, else
/// all bytes, so a type with padding or pointers must declare its fields. A type with a hook but
/// neither fields nor `save` hashes by presence only. Hooks must not call into the world.
typedef struct weft_component_desc {
    const char *name;
    size_t size;      ///< 0 makes a marker.
    size_t alignment; ///< Default: the largest power of two that divides the size, up to 16.
    weft_field fields[WEFT_MAX_FIELDS];
    /// Called when the world has taken a supplied value, and before it lets one go. Replacing a
    /// value calls both. So does dropping a command's value, with entity 0, so that nothing leaks.
    void (*on_attach)(void *value, weft_entity entity, void *user);
    void (*on_detach)(void *value, weft_entity entity, void *user);
    /// Makes an attached duplicate in raw memory, for snapshots and removal logs; `on_detach` ends
    /// it, maybe on another thread. Returns false if it cannot.
    bool (*copy)(void *to, const void *from, void *user);
    bool (*save)(const void *value, const weft_sink *sink, void *user);
    /// Makes an attached value in zeroed memory from what `save` wrote, or returns false.
    bool (*load)(void *value, const void *bytes, size_t size, void *user);
    void *user;
    /// Never hashed or saved: a restore keeps presence and the enable bit, and zeroes the value.
    bool transient;
    const weft_detail *details; ///< More about the fields and the type (field.h); may be NULL.
    /// Makes it a buffer (buffer.h) of elements of this size, which `fields` then describe.
    size_t element_size;
    /// For a component that comes and goes often: removing it leaves the row where it is, and only
    /// marks the value absent. It cannot be disabled, have hooks or be a buffer.
    bool resident;
} weft_component_desc;

WEFT_API weft_component weft_component_register_sized(weft_world *world,
                                                      const weft_component_desc *desc,
                                                      size_t desc_size);

/// Returns a null handle if the descriptor is bad or its name is taken.
WEFT_INLINE weft_component weft_component_register(weft_world *world,
                                                   const weft_component_desc *desc) {
    return weft_component_register_sized(world, desc, sizeof *desc);
}

/// Registers a component with no fields and no hooks, so the type should have no padding.
/// WEFT_COMPONENT names it after its type.
WEFT_API weft_component weft_component_register_plain(weft_world *world, const char *name,
                                                      size_t size, size_t alignment);
#define WEFT_COMPONENT(world, Type)                                                                \
    weft_component_register_plain(WEFT_PLAIN_TYPE(Type, world), #Type, sizeof(Type),               \
                                  WEFT_ALIGNOF(Type))

/// Registers a struct whose members have one type, in C:
/// WEFT_COMPONENT_OF(world, Position, WEFT_F32, x, y).
#define WEFT_COMPONENT_OF(world, Type, type, ...)                                                  \
    weft_component_register(world, WEFT_DESC_OF(Type, type, __VA_ARGS__))
#define WEFT_DESC_OF(Type, type, ...)                                                              \
    (&(weft_component_desc){WEFT_LAYOUT(Type), .fields = {WEFT_FIELDS(Type, type, __VA_ARGS__)}})

/// Returns a null handle, quietly, if there is none of that name, now or formerly.
WEFT_API weft_component weft_component_find(const weft_world *world, const char *name);

/// Lists components in registration order; null past the last.
WEFT_API weft_component weft_component_at(const weft_world *world, size_t index);

/// Returns the descriptor with its defaults resolved. It lasts as long as the world. Systems may
/// call this while the world ticks. Nested structs have become their members, with names such as
/// "at.x" and "slots[2].item". `details` is NULL, or has an entry for each field, in their order,
/// and then one for WEFT_TYPE_ITSELF.
WEFT_API const weft_component_desc *weft_component_describe(const weft_world *world,
                                                            weft_component component);

/// Interns a copy of a string: the same name always gives the same tag. Null on failure.
WEFT_API weft_tag weft_tag_named(weft_world *world, const char *name);

/// Gives a tag a name that it had in older files. weft_tag_named() then takes that too.
WEFT_API weft_status weft_tag_formerly(weft_world *world, weft_tag tag, const char *name);

/// Says that the types and tags of this name, or the field "Type.field", are gone for good, so that
/// a load leaves them out, even with `strict`. One that is registered is loaded all the same.
WEFT_API weft_status weft_declare_dropped(weft_world *world, const char *name);

/// Lists tags in the order they were first named; null past the last.
WEFT_API weft_tag weft_tag_at(const weft_world *world, size_t index);

/// The name lasts as long as the world.
WEFT_API const char *weft_tag_name(const weft_world *world, weft_tag tag);

/// A resource is a singleton that starts zeroed and attached. One of size 0 stands in for something
/// outside the world, such as a socket, so that the systems which declare it are ordered.
typedef weft_component_desc weft_resource_desc;

WEFT_API weft_resource weft_resource_register_sized(weft_world *world,
                                                    const weft_resource_desc *desc,
                                                    size_t desc_size);

/// This and the next two act as their namesakes for components.
WEFT_INLINE weft_resource weft_resource_register(weft_world *world,
                                                 const weft_resource_desc *desc) {
    return weft_resource_register_sized(world, desc, sizeof *desc);
}

WEFT_API weft_resource weft_resource_register_plain(weft_world *world, const char *name,
                                                    size_t size, size_t alignment);
#define WEFT_RESOURCE(world, Type)                                                                 \
    weft_resource_register_plain(WEFT_PLAIN_TYPE(Type, world), #Type, sizeof(Type),                \
                                 WEFT_ALIGNOF(Type))
#define WEFT_RESOURCE_OF(world, Type, type, ...)                                                   \
    weft_resource_register(world, WEFT_DESC_OF(Type, type, __VA_ARGS__))

WEFT_API weft_resource weft_resource_find(const weft_world *world, const char *name);
WEFT_API weft_resource weft_resource_at(const weft_world *world, size_t index);
WEFT_API const weft_resource_desc *weft_resource_describe(const weft_world *world,
                                                          weft_resource resource);

/// Returns the resource, to read or write, or NULL on failure. It never moves, but the pointer is
/// under the world's thread rules: systems use weft_ctx_resource().
WEFT_API void *weft_edit_resource(weft_world *world, weft_resource resource, size_t size);
#define WEFT_EDIT_RESOURCE(world, Type, resource)                                                  \
    ((Type *)weft_edit_resource(world, resource, sizeof(Type)))

WEFT_END_C

#endif

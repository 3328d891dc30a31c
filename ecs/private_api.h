// What Weft's other libraries and programs need of ecs/ beyond its public API.
// It is exported, but this header is not installed, and any release may change it.
#ifndef WEFT_ECS_PRIVATE_API_H
#define WEFT_ECS_PRIVATE_API_H

#include <weft/describe.h>

/// Tells whether this thread may read the contents now.
WEFT_API weft_status weft_contents_check(weft_contents contents);

/// Sends the caller's own failure to the diagnostic callback, and returns its status.
WEFT_API weft_status weft_contents_fail(weft_contents contents, weft_status status,
                                        const char *message);

/// Bytes in one element of a field; 0 for WEFT_STRUCT and for an unknown type.
WEFT_API uint32_t weft_type_size(weft_type type);

/// Returns a static name, such as "u8", or "?". Clusters' manifests keep these.
WEFT_API const char *weft_type_name(weft_type type);

/// Writes a value, or a buffer's element, of a described type: zeros, and its fields' defaults.
WEFT_API void weft_write_defaults(const weft_component_desc *described, void *value);

/// The index of the field of a described type that has or had this name, or -1.
WEFT_API int weft_field_index(const weft_component_desc *described, const char *name);

/// Whether weft_declare_dropped() was given the name.
WEFT_API bool weft_is_dropped(const weft_world *world, const char *name);

/// About how many bytes the snapshot holds that `base`, which may be NULL, does not share with it.
/// What `copy` hooks allocate is not counted.
WEFT_API size_t weft_snapshot_bytes(const weft_snapshot *snapshot, const weft_snapshot *base);

/// Creates or replaces a file as weft_snapshot_save_file() does. Any thread may call it. Unless
/// `descriptor` is NULL, it gets the new file, open for writing at its end, which the caller must
/// close; or -1 after a failure.
WEFT_API weft_status weft_file_replace(const char *path, const void *bytes, size_t size,
                                       weft_diagnostics diagnostics, int *descriptor);

// Loading a scene: new entities that refer to each other, given as a list of parts.

/// Stands for the nth new entity, in the parts and in their WEFT_ENTITY fields. Anywhere else it is
/// dead.
#define WEFT_NEW_ENTITY(nth) ((weft_entity)0xfffffffeu << 32 | (uint32_t)(nth))

typedef enum weft_part_form {
    /// As for weft_set(). A resource is overwritten as by an edit, with no hooks.
    WEFT_PART_VALUE,
    WEFT_PART_COPY,     ///< A value for the type's `copy` hook.
    WEFT_PART_SAVED,    ///< Bytes for its `load` hook.
    WEFT_PART_ELEMENTS, ///< The only form for a buffer: its elements.
} weft_part_form;

/// A component or a tag of a new entity, a pair of which one is the source, or the new value of a
/// resource. An entity may be given a component once, and so may a resource a value.
typedef struct weft_part {
    weft_kind kind;
    weft_part_form form;
    uint64_t id;        ///< That of the handle.
    weft_entity entity; ///< A WEFT_NEW_ENTITY; 0 for a resource.
    weft_entity target; ///< A pair's: one of those, or a living entity.
    const void *data;   ///< NULL, with size 0, is zeros.
    size_t size;        ///< In bytes.
    bool disabled;
} weft_part;

typedef struct weft_parts_desc {
    size_t count;           ///< Of entities, which get their ids in order.
    const bool *inactive;   ///< One for each; NULL: none is.
    const weft_part *parts; ///< Pairs are made in this order.
    size_t part_count;
    weft_entity *entities; ///< Gets the ids, unless it is NULL or nothing is spawned.
    /// Translates the WEFT_ENTITY fields of what a `load` hook has made, maybe to the new
    /// entities; default: they stay. It must not change the world.
    weft_entity (*resolve)(weft_entity saved, void *user);
    void *user;
} weft_parts_desc;

/// Call it between ticks. Entry hooks fire once all is in place; their failure is returned, but
/// undoes nothing. After any other failure nothing has changed.
WEFT_API weft_status weft_spawn_parts(weft_world *world, const weft_parts_desc *desc);

#endif

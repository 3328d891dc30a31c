// Snapshots as bytes and files (docs/formats.md). The same state always gives the same bytes.
//
// A value with hooks needs `copy`, `save` and `load`, unless it is transient.
#ifndef WEFT_SAVE_H
#define WEFT_SAVE_H

#include <weft/snapshot.h>

WEFT_BEGIN_C

/// The newest that this library writes and reads. A world that needs no more writes format 1.
#define WEFT_FORMAT_VERSION 2
#define WEFT_MAX_FILE_SIZE ((uint64_t)1 << 40) ///< The default of `max_size`.

/// Bytes that grow, in the C library's memory. Start it zeroed; set `size` to 0 to reuse it.
typedef struct weft_buffer {
    unsigned char *bytes;
    size_t size, capacity;
} weft_buffer;

/// A sink that appends to the buffer.
WEFT_API weft_sink weft_buffer_sink(weft_buffer *buffer);

/// Frees the bytes, and zeroes the buffer.
WEFT_API void weft_buffer_free(weft_buffer *buffer);

/// Any thread may save. After a failure the sink may hold a part, which no load accepts.
WEFT_API weft_status weft_snapshot_save(const weft_snapshot *snapshot, weft_sink sink);

/// Creates or replaces a file, so that `path` names the old one or the whole new one whenever the
/// process or the machine stops. It blocks until the disk has the bytes.
///
/// The file keeps its mode. A symbolic link stays, and its target is written even if that does not
/// exist yet. A FIFO, a device or a folder is refused. A failure means that the old file is still
/// there: if only the folder cannot be synced, that is reported and the result is WEFT_OK. A killed
/// process may leave "weft-draft-N.tmp" in the folder, which a later call deletes.
WEFT_API weft_status weft_snapshot_save_file(const weft_snapshot *snapshot, const char *path);

/// Take a snapshot and save it.
WEFT_API weft_status weft_world_save(weft_world *world, weft_sink sink);
WEFT_API weft_status weft_world_save_file(weft_world *world, const char *path);

/// Gives bytes in order. `read` fills up to `size` bytes and returns how many, 0 at the end, or a
/// negative number to stop with a failure.
typedef struct weft_source {
    ptrdiff_t (*read)(void *user, void *bytes, size_t size);
    void *user;
} weft_source;

typedef enum weft_load_change_kind {
    WEFT_LOAD_RENAMED,   ///< A type, field, tag or system was saved under its name `former`.
    WEFT_LOAD_CONVERTED, ///< A field or a type has another type, length or enumerators.
    WEFT_LOAD_ADDED,     ///< The file lacks the field, which gets its default.
    WEFT_LOAD_UPGRADED,  ///< The type's values go through its `upgrade`.
    WEFT_LOAD_DROPPED,   ///< It is left out, as weft_declare_dropped() says.
    // These two are losses.
    WEFT_LOAD_LOST,  ///< The world has no place for it, or for all of it.
    WEFT_LOAD_UNFIT, ///< One saved value does not fit its field, which gets its default.
} weft_load_change_kind;

/// One way in which a load's result differs from the file. Its strings last for the call. Members
/// may be added at the end.
typedef struct weft_load_change {
    weft_load_change_kind kind;
    const char *name;   ///< Of the type, tag, system or scheduler; NULL for the chunk size.
    const char *field;  ///< NULL unless it concerns one.
    const char *former; ///< For WEFT_LOAD_RENAMED.
    weft_entity entity; ///< For WEFT_LOAD_UNFIT: whose value it is, or a pair's source; else 0.
    const char *text;   ///< All of that as a sentence.
} weft_load_change;

/// Give one of `bytes`, `source` and `path`.
typedef struct weft_load_desc {
    const void *bytes;
    size_t size;
    weft_source source; ///< Read to its end.
    const char *path;
    uint64_t max_size; ///< Longer input is WEFT_ERR_LIMIT.
    /// Losses are reported to the diagnostic callback, and the load goes on: a saved field that the
    /// world lacks, a value that does not fit, a scheduler that weft_world_load() finds no match
    /// for, and a system's locals that would be dropped. This refuses such a file instead.
    bool strict;
    /// Gets each change as it is found, losses too, so the load may yet fail. It must not call into
    /// the world.
    void (*on_change)(const weft_load_change *change, void *user);
    void *user;
    /// Reads and converts all, but leaves the world as it is, and makes no snapshot.
    bool dry_run;
} weft_load_desc;

WEFT_API weft_status weft_snapshot_load_sized(weft_world *world, weft_snapshot **snapshot,
                                              const weft_load_desc *desc, size_t desc_size);

/// Makes a snapshot with this world's handles, and changes nothing in the world but to name its
/// tags. Types and fields match by name, present or former, and values convert (docs/types.md). A
/// type that is neither registered nor declared dropped is WEFT_ERR_UNKNOWN.
WEFT_INLINE weft_status weft_snapshot_load(weft_world *world, const weft_load_desc *desc,
                                           weft_snapshot **snapshot) {
    return weft_snapshot_load_sized(world, snapshot, desc, sizeof *desc);
}

WEFT_API weft_status weft_world_load_sized(weft_world *world, const weft_load_desc *desc,
                                           size_t desc_size);

/// Loads a snapshot and restores it. Register the types and add the systems first.
WEFT_INLINE weft_status weft_world_load(weft_world *world, const weft_load_desc *desc) {
    return weft_world_load_sized(world, desc, sizeof *desc);
}

WEFT_END_C

#endif

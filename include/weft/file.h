// Opening a save, a delta or a transfer without the program that wrote it: files describe their own
// types (docs/describing.md). weft_replay_scan() does the same for a log.
#ifndef WEFT_FILE_H
#define WEFT_FILE_H

#include <weft/describe.h>

WEFT_BEGIN_C

typedef struct weft_file weft_file;

typedef struct weft_file_desc {
    const void *bytes; ///< Needed only during the call.
    size_t size;
    const char *name; ///< What messages call it; default: "the file".
    weft_allocator allocator;
    weft_diagnostics diagnostics;
} weft_file_desc;

WEFT_API weft_file *weft_file_open_sized(const weft_file_desc *desc, size_t desc_size);

/// Reads and checks all of the bytes, or returns NULL. The file never changes, so any thread may
/// read it.
WEFT_INLINE weft_file *weft_file_open(const weft_file_desc *desc) {
    return weft_file_open_sized(desc, sizeof *desc);
}

/// NULL is ignored.
WEFT_API void weft_file_close(weft_file *file);

typedef enum weft_file_kind { WEFT_FILE_SAVE, WEFT_FILE_DELTA, WEFT_FILE_TRANSFER } weft_file_kind;

/// Members may be added at the end.
typedef struct weft_file_report {
    weft_file_kind kind;
    uint32_t version;
    size_t entities;          ///< Alive in a save; else those that have an entry.
    size_t entering, leaving; ///< Among those entries.
    bool full;                ///< It is a delta that any replica accepts.
    /// A save's state, or else NULL; retain it to outlast the file. Its values are laid out as in
    /// the file, packed and not aligned. What a `save` hook wrote is a buffer of bytes.
    const weft_snapshot *snapshot;
} weft_file_report;

/// The report lasts as long as the file, as parts do. NULL for NULL.
WEFT_API const weft_file_report *weft_file_get_report(const weft_file *file);

/// Something that takes space in a file. Members may be added at the end.
typedef struct weft_file_part {
    weft_item item;   ///< A type or a tag; else null, and then
    const char *what; ///< this says what it is: "entity ids", say.
    uint64_t count;   ///< Of a type's values or pairs.
    uint64_t bytes;   ///< Those of all parts add up to the file's size. A tag has none of its own.
} weft_file_part;

/// Lists the types and tags as the file defines them, and then the rest; NULL past the last.
WEFT_API const weft_file_part *weft_file_part_at(const weft_file *file, size_t index);

WEFT_END_C

#endif

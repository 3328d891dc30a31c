// Between snapshots and their bytes.
#ifndef WEFT_ECS_FORMAT_SAVE_H
#define WEFT_ECS_FORMAT_SAVE_H

#include "ecs/snapshot/image.h"

/// One bit for each row: a mask, by column, or a half of the nth marks.
struct bitmap {
    enum { BITMAP_MASK, BITMAP_SEEN, BITMAP_WRITTEN } kind;
    uint32_t nth;
};

static inline uint64_t *bitmap_words(const struct snapshot_chunk *stored, struct bitmap bitmap) {
    if (bitmap.kind == BITMAP_MASK) return mask_of(&stored->chunk, bitmap.nth);
    return stored->marks.at[bitmap.nth].words +
           (bitmap.kind == BITMAP_WRITTEN ? words_for(stored->chunk.count) : 0);
}

/// With a null `call`, the sink's failure is WEFT_ERR_OS, and the caller's to report.
weft_status weft__save(const weft_snapshot *snapshot, weft_sink sink, const char *call);

/// Makes a snapshot from `desc`'s `bytes`, `size` and `strict` (parse.c).
weft_status weft__parse(weft_world *world, const weft_load_desc *desc, const char *subject,
                        weft_snapshot **snapshot);

/// Bytes in the world's memory.
struct input {
    char *bytes;
    size_t size, capacity;
};

/// Reads to the end, or until it is past `most` bytes, or plainly not Weft's (load.c). The source's
/// failure is WEFT_ERR_FAILED, and the caller's to report.
weft_status weft__read_source(const weft_world *world, weft_source source, uint64_t most,
                              struct input *input);

COLD weft_status weft__too_long(const weft_world *world, uint64_t most);

/// weft__read_source() from a file, and it reports every failure (file.c).
weft_status weft__read_file(const weft_world *world, const char *path, uint64_t most,
                            struct input *input);

#endif

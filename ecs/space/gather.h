// The first half of building an index: copying the rows, and listing the points that they make.
#ifndef WEFT_ECS_SPACE_GATHER_H
#define WEFT_ECS_SPACE_GATHER_H

#include "ecs/pass/sort.h"
#include "ecs/space/space.h"

/// A copy of a row, or a ghost. Its carried values follow it, and its key, each padded to 8 bytes.
struct source {
    double at[AXES];
    weft_entity entity;
    uint32_t cell[AXES];
    uint32_t shifts; // Bit 2a: it has an image in axis a's lower halo; bit 2a + 1: in its upper.
};

enum {
    STRAY = 1 << 2 * AXES, // As its `shifts`: its position cannot be indexed.
    /// Shifted left by an axis, a bit of its `shifts`: along that axis, a tile sees only its
    /// images.
    UNSEEN = STRAY << 1,
};

/// A point in a halo.
struct image {
    uint32_t source, cell[AXES];
};

/// What some rows hold.
struct survey {
    size_t points, images; // The images are among the points.
    size_t strays;         // Rows whose positions cannot be indexed.
    weft_entity first_stray;
    struct cell_box occupied;
    weft_key first_key, last_key;
    weft_key varying_key_bits; // Those in which some key differs from the first.
    bool keys_unsorted;
};

/// An item of the sorter is a source, or else `source_count` more than an image.
struct gathered {
    const struct space *space;
    char *sources;
    size_t source_count, stride;
    uint32_t offsets[WEFT_MAX_SPACE_TERMS + 1]; // Of the carried values and the key, in a source.
    struct image *images;
    struct survey *blocks; // For each block of sources.
    struct survey all;
    struct sorter sorter; // The points' items, in query order.
};

/// Returns false after failing the ctx.
bool weft__gather_points(weft_ctx *ctx, const struct space *space, struct gathered *gathered);

static inline struct source *source_at(const struct gathered *gathered, size_t index) {
    return (struct source *)(void *)(gathered->sources + index * gathered->stride);
}

/// NULL if the item is a source.
static inline const struct image *image_of(const struct gathered *gathered, uint32_t item) {
    return item < gathered->source_count ? NULL : &gathered->images[item - gathered->source_count];
}

static inline const struct source *source_of(const struct gathered *gathered, uint32_t item) {
    const struct image *const image = image_of(gathered, item);
    return source_at(gathered, image ? image->source : item);
}

/// For a keyed space.
static inline weft_key key_in(const struct gathered *gathered, const struct source *source) {
    weft_key key;
    memcpy(&key, (const char *)source + gathered->stride - sizeof key, sizeof key);
    return key;
}

#endif

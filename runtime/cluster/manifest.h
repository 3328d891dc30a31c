// A checkpoint's manifest (docs/formats.md). It is written last, and makes the checkpoint count.
#ifndef WEFT_CLUSTER_MANIFEST_H
#define WEFT_CLUSTER_MANIFEST_H

#include "runtime/cluster/build.h"
#include "runtime/cluster/bytes.h"
#include "runtime/cluster/failure.h"

#define MANIFEST_NAME "weft-manifest"
#define SUBFOLDER_PREFIX "tiles-"

/// Its readers point into the bytes that it was read from, or is to be written from.
struct manifest {
    uint32_t tiles[3];
    uint32_t subfolder; // The number in its name.
    uint64_t seed, chunk_size, next_tick;
    struct build build;
    struct reader description;
    struct reader enabled; // A byte for each system, in plan order.
    struct reader hashes;  // 8 bytes for each tile.
};

void weft__manifest_write(const struct manifest *manifest, struct bytes *to);

/// Reads a folder's into `bytes`, or notes why not, and returns false.
bool weft__manifest_read(const char *folder, struct bytes *bytes, struct manifest *manifest,
                         struct failure *failure);

/// Notes a folder's name that is missing, or too long to add a tile's to.
bool weft__check_folder_name(const char *folder, struct failure *failure);

#endif

// Finding what has become of a tile's keys, for the directory.
#ifndef WEFT_CLUSTER_KEY_SCAN_H
#define WEFT_CLUSTER_KEY_SCAN_H

#include "runtime/cluster/tile.h"

// Those that return false have broken the cluster.

/// Gives a key to each entity that has a position in some space and no key, or a key of 0. Then it
/// lists the changes since the last scan.
bool weft__scan_keys(struct tile *tile);

/// Sets the key that the directory has for a slot, without telling it. It is told of one that the
/// slot had before.
bool weft__know_key(struct tile *tile, uint32_t slot, weft_key key);

/// For a tile that moves to another rank: all that the scans remember.
void weft__key_scan_write(const struct tile *tile, struct bytes *to);
/// Returns false, without a report, if there is no memory.
bool weft__key_scan_read(struct tile *tile, struct reader *from);

static inline void tell_directory(struct tile *tile, weft_key key, uint32_t from, uint32_t to) {
    if (key) PUT_ITEM(&tile->key_changes, struct key_change, key, from, to);
}

#endif

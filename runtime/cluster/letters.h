// A tile's letters: those that stay, those that it forwards, and those that come.
#ifndef WEFT_CLUSTER_LETTERS_H
#define WEFT_CLUSTER_LETTERS_H

#include "runtime/cluster/tile.h"

// All return false after breaking the cluster.

/// Follows emigration. It takes a mailbox's waiting letters, and forwards those whose keys the tile
/// lacks. `place` is the sync's.
bool weft__sort_letters(struct tile *tile, uint32_t mailbox, uint32_t place);

/// Follows immigration. It joins the received letters with those that stayed, by sending tile.
bool weft__merge_letters(struct tile *tile, uint32_t mailbox);

/// Lets the letters of a sync that did not run wait again.
bool weft__return_letters(struct tile *tile, uint32_t mailbox);

#endif

// Writing the parts of a track that a client lacks.
#ifndef WEFT_ECS_NET_RECORD_WRITER_H
#define WEFT_ECS_NET_RECORD_WRITER_H

#include "ecs/net/sender_state.h"

/// Which parts a record has.
struct excerpt {
    uint32_t first, end; // Items.
    uint32_t since;      // What changed after this frame; with 0, all that is present.
    bool owned;          // For the owner: with its own items, and without rounding.
    // Writing narrows these to the values of `since` that give the same bits.
    uint32_t from, until;
};

/// The most bits that the part can take.
uint64_t weft__part_most_bits(const struct parts *parts, const struct part *part,
                              const struct item *item);

/// Puts the parts, and the bit that ends them. Returns whether there were any.
bool weft__parts_put(struct bit_writer *writer, const struct item *items, const struct parts *parts,
                     struct excerpt *excerpt);

/// Writes the track's shared record for clients at the frame `since`, if it is short.
void weft__track_share(const weft_sender *sender, struct lane *lane, struct track *track,
                       uint32_t since);

#endif

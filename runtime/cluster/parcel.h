// Parcels. Each is a list of sections: a number of 4 bytes, and a block.
#ifndef WEFT_CLUSTER_PARCEL_H
#define WEFT_CLUSTER_PARCEL_H

#include "runtime/cluster/state.h"

/// A section's number is this, or else the index of the space whose ghosts it has.
enum { SECTION_MIGRANTS = WEFT_MAX_COMPONENTS };

/// Empties the parcels, and frees those that have long been so.
void weft__outbox_clear(const weft_allocator *memory, struct outbox *outbox);
void weft__outbox_free(const weft_allocator *memory, struct outbox *outbox);

struct bytes *weft__section_open(const weft_allocator *memory, struct outbox *outbox, uint32_t to,
                                 uint32_t section);

/// Where more of a section for a tile goes; NULL if there is no memory.
static inline struct bytes *section_for(const weft_allocator *memory, struct outbox *outbox,
                                        uint32_t to, uint32_t section) {
    uint32_t probe = 0;
    struct parcel *const parcel = table_next(&outbox->by_tile, mix64(to), &probe);
    if (LIKELY(parcel && parcel->section_start && parcel->section == section))
        return &parcel->bytes;
    return weft__section_open(memory, outbox, to, section);
}

/// Ends each parcel's last section. Returns false if some had no memory.
bool weft__outbox_close(struct outbox *outbox);

#endif

// A row outside its chunk: its id, values, mask bits, marks and tags, in plain bytes. A worker that
// has a chunk to itself may pack and unpack its rows while others do the same elsewhere.
#ifndef WEFT_ECS_STORAGE_PACKED_ROW_H
#define WEFT_ECS_STORAGE_PACKED_ROW_H

#include "ecs/storage/place.h"

/// Bytes for a row of the archetype with at most so many tags.
size_t weft__packed_size(const struct archetype *archetype, uint32_t tags);

/// Copies a row to `packed`, which is aligned to 8, and clears its masks, marks and tags. With
/// `packed` NULL, it only clears them. No exit is scheduled.
void weft__row_pack(struct place place, char *packed);

/// Fills a row that has no masks, marks or tags from one of the archetype `from`. Its archetype is
/// `from`, or has one column more or fewer at `odd`; a new column's value is left unset. There must
/// be room for the tags.
void weft__row_unpack(struct place place, const char *packed, const struct archetype *from,
                      uint32_t odd);

static inline weft_entity packed_entity(const char *packed) {
    return *(const weft_entity *)(const void *)packed;
}

#endif

// Entries: what deltas and transfers say of each entity.
#ifndef WEFT_ECS_REPLICATION_ENTRY_H
#define WEFT_ECS_REPLICATION_ENTRY_H

#include "ecs/change/change_set.h"
#include "ecs/format/decoder.h"
#include "ecs/format/encoder.h"
#include "ecs/snapshot/entity_selection.h"

/// Writes what takes the entity from one place to the other, if they differ. Either may be none.
/// The encoder's schema world has the types of both.
void weft__put_entry(struct encoder *encoder, const struct entity_selection *chosen,
                     weft_entity entity, struct place from, struct place to);

/// weft__put_entry() for a row that has the same entity in both chunks, and can differ only in the
/// values of these chosen columns, which ascend.
void weft__put_written(struct encoder *encoder, struct place from, struct place to,
                       const uint16_t *columns, uint32_t column_count);

/// Adds the next entry's change, keyed by the sender's id, or returns NULL after the last. Its tags
/// are numbers of definitions until weft__name_tags().
struct entity_change *weft__get_entry(struct decoder *decoder, struct change_set *changes);

void weft__name_tags(struct decoder *decoder, const struct change_set *changes, weft_world *world);

#endif

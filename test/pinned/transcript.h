// A world whose hooks and systems write what they see into a text, the transcript.
//
// An entity is written as slot.generation, and each view is in brackets.
#ifndef WEFT_TEST_PINNED_TRANSCRIPT_H
#define WEFT_TEST_PINNED_TRANSCRIPT_H

#include "test/support/fixture.h"

typedef struct Link {
    weft_entity to;
} Link;

/// It must not move while it is open.
typedef struct noted_world {
    weft_world *world;
    weft_pool *pool;
    weft_sched *sched;
    weft_component number, owned; ///< Each an int64_t. Owned has value hooks.
    weft_component link, mark;    ///< A Link, and a marker that a hook adds where Owned arrives.
    weft_tag red, blue;
    weft_relation likes, child_of; ///< With an int64_t; and one that despawns its sources.
    weft_queue hits;               ///< Of entities.
    weft_query *all, *numbered;    ///< Every entity; and the changes to Number.
    uint64_t last_stamp;           ///< Of the last note_state().
} noted_world;

/// All open worlds write here. The test frees it.
extern weft_buffer transcript;

void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void note_entity(const char *prefix, weft_entity entity);

/// Ends a step of the script: notes the hash, the stamp, the views, what changed and each entity.
void note_state(noted_world *w);

/// 0 workers is linear mode. Its ticks note the changed rows, the removed values and the hits.
void noted_world_open(noted_world *w, uint32_t workers);
void noted_world_close(noted_world *w);

#endif

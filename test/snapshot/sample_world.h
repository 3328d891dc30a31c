// A world that has some of everything that a snapshot must keep. The fuzzers use it too, and
// format1.weft was saved from it, so its types and systems keep their names.
#ifndef WEFT_TEST_SNAPSHOT_SAMPLE_WORLD_H
#define WEFT_TEST_SNAPSHOT_SAMPLE_WORLD_H

#include <stdatomic.h>
#include <weft/weft.h>

/// Has padding, and an entity field.
typedef struct Body {
    uint8_t kind;
    float position[2];
    weft_entity buddy;
} Body;

/// Owns its text, which may be NULL.
typedef struct Name {
    char *text;
} Name;

typedef struct sample_world_desc {
    weft_world_desc world; ///< The chunk size defaults to a few rows.
    uint32_t workers;      ///< 0 is linear mode.
    bool reversed;         ///< Registers everything in the opposite order.
    bool no_systems;
} sample_world_desc;

/// It must not move while it is open.
typedef struct sample_world {
    weft_world *world;
    weft_pool *pool;
    weft_sched *sched;
    weft_component body, name, count; ///< Count is an int64_t with no fields.
    weft_component cache, mark;       ///< A transient int64_t, and a marker.
    weft_tag tags[3];
    weft_resource ledger, motto;     ///< A uint64_t that the systems fold all into, and a Name.
    weft_queue hits, pings;          ///< Of uint64_t, with little room; and of nothing.
    weft_relation follows, child_of; ///< With an int32_t; and one that despawns its sources.
    int64_t members;                 ///< Entries less exits, of active entities with a Body.
    int64_t hook_calls, restores;
} sample_world;

extern atomic_long sample_world_names; ///< Names that are attached, anywhere.
extern atomic_long
    sample_world_hook_fails; ///< The copy, save or load that counts this down to 0 fails.

void sample_world_open(sample_world *sw, sample_world_desc desc);
void sample_world_close(sample_world *sw);

/// A Name for the world to take.
Name sample_world_name(const char *text);
weft_entity sample_world_spawn(sample_world *sw, int64_t number);
void sample_world_populate(sample_world *sw, int64_t count);

/// Makes the small state that format1.weft holds, and gives its first six entities.
void sample_world_make_saved_state(sample_world *sw, weft_entity entities[6]);

/// Makes the checksum right again.
void sample_world_reseal(unsigned char *bytes, size_t size);

#endif

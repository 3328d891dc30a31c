// A model that uses all that crosses tiles: searches, jumps, births, deaths, letters of every kind,
// buffers, hooks, bits and tags. Each animal stirs all that it meets into its mind.
#ifndef WEFT_TEST_CLUSTER_HERD_H
#define WEFT_TEST_CLUSTER_HERD_H

#include <weft/cluster.h>

#define HERD_SIDE 24.0
#define HERD_REACH 3.0

typedef struct herd_place {
    double at[3];
} herd_place;

typedef struct herd {
    const struct herd_options *options;
    weft_component place, shadow, mind, trail, note, mood, burden, key;
    weft_tag marked;
    weft_resource counted, census;
    weft_queue rumours;
    weft_space animals, shadows;
    weft_mailbox pokes, reminders;
} herd;

typedef struct herd_options {
    uint64_t seed;
    uint32_t animals;
    uint32_t tiles[3];
    bool solid;  ///< Three dimensions, and not two.
    bool walled; ///< No axis wraps, and animals stray beyond the box.
    /// It also feeds back what depends on the tiling: given keys, ids, the order of rows and
    /// letters, events, locals, changes and hooks.
    bool local;
    /// May be NULL. It ends the setup.
    bool (*more)(herd *handles, weft_sched *sched);
    const void *user;
} herd_options;

/// With `setup`, `populate` and the options' grid and seed. The options must outlast the cluster.
weft_cluster_desc herd_desc(const herd_options *options);

/// Collective. Hashes the animals by key, on rank 0.
uint64_t herd_by_key(weft_cluster *cluster);

/// The same after so many ticks of a lone world; 0 if one failed.
uint64_t herd_alone(const herd_options *options, uint32_t ticks);

#endif

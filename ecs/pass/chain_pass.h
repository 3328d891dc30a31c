// Several passes made as one: a worker takes a chunk through all of them while it is in cache.
#ifndef WEFT_ECS_PASS_CHAIN_PASS_H
#define WEFT_ECS_PASS_CHAIN_PASS_H

#include "ecs/pass/pass.h"

struct chain_member {
    struct system_state *system;
    bool running;     // In this tick; `ctx` and `pass` are set only then.
    bool captured;    // It has had rows to visit, or has no `.changed`.
    uint64_t work_ns; // On the chunks that were sampled.
    weft_ctx ctx;
    struct pass pass;
};

/// Parallel query systems that depend on each other only through their own rows.
struct chain {
    struct job job; // Its items are chunks.
    uint32_t number;
    char *name; // Its members' names, if there is a profiler.
    uint32_t tile_chunks;
    uint32_t turns;  // Moves the trials, and turns the order round, from one tick to the next.
    int fetch_votes; // Above 0 while the trials favour prefetching.
    VEC(struct chain_member) members;
    uint64_t active_epochs; // The sum of the members' queries', when the lists below were made.
    VEC(const struct archetype *) archetypes; // The active ones that any member matches.
    VEC(uint32_t) matches;                    // By archetype, then member: an index, or NO_INDEX.
    VEC(size_t) first_chunks;                 // By archetype, and one more.
};

/// Makes room for the archetypes of a chain whose members' systems are set. False if there is no
/// memory.
bool weft__chain_reserve(const weft_allocator *memory, struct chain *chain);
/// Makes the chain's job anew, for the chunks that there are now.
void weft__chain_divide(struct chain *chain);
void weft__chain_free(const weft_allocator *memory, struct chain *chain);

#endif

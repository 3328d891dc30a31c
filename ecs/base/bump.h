// Memory that lasts a tick. Each worker bumps through a block of its own, and all blocks return to
// the shared block pool at once, so a steady tick allocates nothing however its work is divided.
#ifndef WEFT_ECS_BASE_BUMP_H
#define WEFT_ECS_BASE_BUMP_H

#include "ecs/base/memory.h"

enum { BLOCK_CLASSES = 32, BLOCK_HOMES = 32 };

struct link;
struct pool_block;

struct block_pool {
    const weft_allocator *memory;
    spin_lock lock;
    bool grew;      // It has allocated since it was last rewound.
    uint64_t epoch; // Counts rewinds, which makes every bump allocator's block stale.
    struct pool_block *used;
    struct link *cleanups; // Of `struct cleanup`.
    // First the smallest blocks, by the worker that last had them, in whose cache they may still
    // be. Then the larger ones by size, in powers of two.
    struct pool_block *spare[BLOCK_HOMES + BLOCK_CLASSES];
};

struct bump {
    struct block_pool *block_pool;
    char *next, *end;
    uint64_t epoch;
    uint32_t worker;
};

/// Returns uninitialised memory, or NULL.
void *weft__bump_take(struct bump *bump, size_t size, size_t alignment);
#define BUMP_NEW(bump, Type, count)                                                                \
    ((Type *)weft__bump_take(bump, sizeof(Type) * (count), _Alignof(Type)))

/// Takes back the unused end of an allocation, if it was the bump allocator's latest.
static inline void bump_give_back(struct bump *bump, char *from, const char *end) {
    if (bump->next == end) bump->next = from;
}

/// Ends the life of all that was taken. `bumps` is how many may be in use at once.
void weft__block_pool_rewind(struct block_pool *block_pool, uint32_t bumps);

/// Frees the spare blocks.
void weft__block_pool_trim(struct block_pool *block_pool);

/// A node of a list that is put in order once it is complete.
struct link {
    struct link *next;
    uint64_t key;
};

/// Lies in a block pool's memory, and is run just before that is rewound.
struct cleanup {
    struct link link;
    void (*run)(struct cleanup *cleanup);
};

/// Any number of threads may push at once. The list is read only after they have been joined.
static inline void link_push(struct link **head, struct link *link) {
    link->next = LOAD(*head);
    while (!__atomic_compare_exchange_n(head, &link->next, link, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED)) {
    }
}

struct link *weft__links_sort(struct link *list);

#endif

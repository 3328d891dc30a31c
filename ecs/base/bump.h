// Memory that lasts a tick. Each worker bumps through a block of its own, and all blocks return to
// the shared spool at once, so a steady tick allocates nothing however its work is divided.
#ifndef WEFT_ECS_BASE_BUMP_H
#define WEFT_ECS_BASE_BUMP_H

#include "ecs/base/memory.h"

enum { BLOCK_CLASSES = 32 };

struct block;

struct spool {
    const weft_allocator *memory;
    spin_lock lock;
    bool grew;      // It has allocated since it was last rewound.
    uint64_t epoch; // Counts rewinds, which makes every tape's block stale.
    struct block *used;
    struct block *spare[BLOCK_CLASSES]; // By size, in powers of two.
};

struct tape {
    struct spool *spool;
    char *next, *end;
    uint64_t epoch;
};

/// Returns uninitialised memory, or NULL.
void *weft__tape_take(struct tape *tape, size_t size, size_t alignment);
#define TAPE_NEW(tape, Type, count)                                                                \
    ((Type *)weft__tape_take(tape, sizeof(Type) * (count), _Alignof(Type)))

/// Takes back the unused end of an allocation, if it was the tape's latest.
static inline void tape_give_back(struct tape *tape, char *from, const char *end) {
    if (tape->next == end) tape->next = from;
}

/// Ends the life of all that was taken. `tapes` is how many may be in use at once.
void weft__spool_rewind(struct spool *spool, uint32_t tapes);

/// Frees the spare blocks.
void weft__spool_trim(struct spool *spool);

/// A node of a list that is put in order once it is complete.
struct link {
    struct link *next;
    uint64_t key;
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

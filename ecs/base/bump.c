// Tapes and their spool. The spool's lock is taken once a block, never once an allocation.
#include "ecs/base/bump.h"

enum { BLOCK_SIZE = 32768, SHARED_BLOCK_LIMIT = BLOCK_SIZE / 3 };

struct block {
    _Alignas(CACHE_LINE) struct block *next;
    uint32_t size_class;
};

static size_t class_size(uint32_t size_class) {
    return (size_t)BLOCK_SIZE << size_class;
}

static struct block *block_create(const struct spool *spool, uint32_t size_class) {
    struct block *const block = weft__allocate(spool->memory, class_size(size_class), CACHE_LINE);
    if (block) block->size_class = size_class;
    return block;
}

static struct block *spool_take(struct spool *spool, uint32_t size_class) {
    spin_acquire(&spool->lock);
    struct block *block = spool->spare[size_class];
    if (block) {
        spool->spare[size_class] = block->next;
    } else {
        spool->grew = true;
        spin_release(&spool->lock);
        block = block_create(spool, size_class);
        if (!block) return NULL;
        spin_acquire(&spool->lock);
    }
    block->next = spool->used;
    spool->used = block;
    spin_release(&spool->lock);
    return block;
}

static char *align_pointer(char *pointer, size_t alignment) {
    return pointer + (-(uintptr_t)pointer & (alignment - 1));
}

void *weft__tape_take(struct tape *tape, size_t size, size_t alignment) {
    if (size > class_size(BLOCK_CLASSES - 2)) return NULL;
    if (tape->next && tape->epoch == tape->spool->epoch &&
        size + alignment <= (size_t)(tape->end - tape->next)) {
        char *const start = align_pointer(tape->next, alignment);
        tape->next = start + size;
        return start;
    }
    uint32_t size_class = 0;
    while (class_size(size_class) < sizeof(struct block) + size + alignment) size_class++;
    struct block *const block = spool_take(tape->spool, size_class);
    if (!block) return NULL;
    char *const start = align_pointer((char *)(block + 1), alignment);
    if (size_class == 0 && size <= SHARED_BLOCK_LIMIT) {
        *tape = (struct tape){tape->spool, start + size, (char *)block + BLOCK_SIZE,
                              tape->spool->epoch};
    }
    return start;
}

static void shelve(struct spool *spool, struct block *block) {
    block->next = spool->spare[block->size_class];
    spool->spare[block->size_class] = block;
}

void weft__spool_rewind(struct spool *spool, uint32_t tapes) {
    if (!spool->used) return;
    size_t small_blocks = 0;
    while (spool->used) {
        struct block *const block = spool->used;
        spool->used = block->next;
        small_blocks += block->size_class == 0;
        shelve(spool, block);
    }
    spool->epoch++;
    // The same work leaves more blocks part-filled when more workers share it. Provide for that
    // now.
    for (size_t extra = spool->grew ? tapes - 1 + small_blocks / 4 : 0; extra; extra--) {
        struct block *const block = block_create(spool, 0);
        if (!block) break;
        shelve(spool, block);
    }
    spool->grew = false;
}

void weft__spool_trim(struct spool *spool) {
    for (uint32_t size_class = 0; size_class < BLOCK_CLASSES; size_class++) {
        while (spool->spare[size_class]) {
            struct block *const block = spool->spare[size_class];
            spool->spare[size_class] = block->next;
            weft__release(spool->memory, block, class_size(size_class));
        }
    }
}

static struct link *merge(struct link *a, struct link *b) {
    struct link *head = NULL, **tail = &head;
    while (a && b) {
        struct link **const least = a->key <= b->key ? &a : &b;
        *tail = *least;
        tail = &(*least)->next;
        *least = *tail;
    }
    *tail = a ? a : b;
    return head;
}

struct link *weft__links_sort(struct link *list) {
    if (!list || !list->next) return list;
    struct link *sorted[64] = {0}; // sorted[n] is empty, or holds 2^n links.
    size_t height = 0;
    while (list) {
        struct link *run = list;
        list = list->next;
        run->next = NULL;
        size_t n = 0;
        for (; sorted[n]; n++) {
            run = merge(sorted[n], run);
            sorted[n] = NULL;
        }
        sorted[n] = run;
        height = max_size(height, n + 1);
    }
    for (size_t n = 0; n < height; n++) list = merge(sorted[n], list);
    return list;
}

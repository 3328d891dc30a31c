// Bump allocators and their block pool. The block pool's lock is taken once a block, never once an
// allocation.
#include "ecs/base/bump.h"

#include "ecs/base/assert.h"

enum { BLOCK_SIZE = 32768, SHARED_BLOCK_LIMIT = BLOCK_SIZE / 3 };

struct pool_block {
    _Alignas(CACHE_LINE) struct pool_block *next;
    uint32_t size_class, home;
};

static size_t class_size(uint32_t size_class) {
    return (size_t)BLOCK_SIZE << size_class;
}

static struct pool_block *block_create(const struct block_pool *block_pool, uint32_t size_class) {
    struct pool_block *const block =
        weft__allocate(block_pool->memory, class_size(size_class), CACHE_LINE);
    if (block) *block = (struct pool_block){.size_class = size_class};
    return block;
}

static struct pool_block **spares_of(struct block_pool *block_pool, uint32_t size_class,
                                     uint32_t home) {
    return &block_pool->spare[size_class ? BLOCK_HOMES + size_class : home % BLOCK_HOMES];
}

static struct pool_block *take_block(struct block_pool *block_pool, uint32_t size_class,
                                     uint32_t home) {
    spin_acquire(&block_pool->lock);
    struct pool_block **spares = spares_of(block_pool, size_class, home);
    for (uint32_t i = 1; !size_class && !*spares && i < BLOCK_HOMES; i++)
        spares = spares_of(block_pool, 0, home + i);
    struct pool_block *block = *spares;
    if (block) {
        *spares = block->next;
    } else {
        block_pool->grew = true;
        spin_release(&block_pool->lock);
        block = block_create(block_pool, size_class);
        if (!block) return NULL;
        spin_acquire(&block_pool->lock);
    }
    block->home = home;
    block->next = block_pool->used;
    block_pool->used = block;
    spin_release(&block_pool->lock);
    return block;
}

static char *align_pointer(char *pointer, size_t alignment) {
    return pointer + (-(uintptr_t)pointer & (alignment - 1));
}

void *weft__bump_take(struct bump *bump, size_t size, size_t alignment) {
    WEFT_ASSERT(alignment && !(alignment & (alignment - 1)));
    if (size > class_size(BLOCK_CLASSES - 2)) return NULL;
    if (bump->next && bump->epoch == bump->block_pool->epoch &&
        size + alignment <= (size_t)(bump->end - bump->next)) {
        char *const start = align_pointer(bump->next, alignment);
        bump->next = start + size;
        return start;
    }
    uint32_t size_class = 0;
    while (class_size(size_class) < sizeof(struct pool_block) + size + alignment) size_class++;
    struct pool_block *const block = take_block(bump->block_pool, size_class, bump->worker);
    if (!block) return NULL;
    char *const start = align_pointer((char *)(block + 1), alignment);
    if (size_class == 0 && size <= SHARED_BLOCK_LIMIT) {
        *bump = (struct bump){bump->block_pool, start + size, (char *)block + BLOCK_SIZE,
                              bump->block_pool->epoch, bump->worker};
    }
    return start;
}

static void add_spare(struct block_pool *block_pool, struct pool_block *block) {
    struct pool_block **const spares = spares_of(block_pool, block->size_class, block->home);
    block->next = *spares;
    *spares = block;
}

void weft__block_pool_rewind(struct block_pool *block_pool, uint32_t bumps) {
    if (!block_pool->used) return;
    for (struct link *link; (link = block_pool->cleanups);) {
        block_pool->cleanups = link->next;
        ((struct cleanup *)link)->run((struct cleanup *)link);
    }
    size_t small_blocks = 0;
    while (block_pool->used) {
        struct pool_block *const block = block_pool->used;
        block_pool->used = block->next;
        small_blocks += block->size_class == 0;
        add_spare(block_pool, block);
    }
    block_pool->epoch++;
    // The same work leaves more blocks part-filled when more workers share it. Provide for that
    // now.
    for (size_t extra = block_pool->grew ? bumps - 1 + small_blocks / 4 : 0; extra; extra--) {
        struct pool_block *const block = block_create(block_pool, 0);
        if (!block) break;
        block->home = (uint32_t)(extra % bumps);
        add_spare(block_pool, block);
    }
    block_pool->grew = false;
}

void weft__block_pool_trim(struct block_pool *block_pool) {
    for (uint32_t list = 0; list < BLOCK_HOMES + BLOCK_CLASSES; list++) {
        while (block_pool->spare[list]) {
            struct pool_block *const block = block_pool->spare[list];
            block_pool->spare[list] = block->next;
            weft__release(block_pool->memory, block, class_size(block->size_class));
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

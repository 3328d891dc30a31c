// An image holds the pairs with their links, so that neither taking nor restoring it walks a list.
// Among one relation's pages, equal versions mean equal contents.
#include "ecs/storage/relation_image.h"

#include "ecs/storage/depth_order.h"
#include "ecs/storage/relation.h"

enum { PAGE_PAIRS = 1 << PAIR_PAGE_BITS, PAGE_HEADS = 1 << HEAD_PAGE_BITS };

#define ZEROS UINT64_MAX // The version of a page of heads that a restore has cleared.

/// Pairs or heads follow it, and after pairs their payloads.
struct image_page {
    atomic_size_t references;
    uint64_t version;
    size_t bytes, count;
    char *payloads;
};

struct relation_image {
    uint32_t pairs, slots; // The lengths of the two arrays.
    uint32_t oldest, free_pair, count;
    uint32_t pair_pages, head_pages;
    uint64_t order_version;
    struct image_page *pages[]; // Those of the pairs, then those of the heads.
};

static size_t image_size(size_t pages) {
    return sizeof(struct relation_image) + pages * sizeof(struct image_page *);
}

/// Part of one of a relation's two arrays.
struct slice {
    const void *items;
    size_t count, item_size;
    const char *payloads; // May be NULL.
};

static struct image_page *copy_page(const weft_world *world, const struct type *type,
                                    struct slice slice) {
    const size_t size = slice.payloads ? type->size : 0;
    const size_t payloads =
        align_up(sizeof(struct image_page) + slice.count * slice.item_size, type->alignment);
    const size_t bytes = payloads + slice.count * size;
    struct image_page *const page =
        weft__allocate(&world->memory, bytes, max_size(type->alignment, sizeof(uint64_t)));
    if (!page) return NULL;
    *page = (struct image_page){1, 0, bytes, slice.count, (char *)page + payloads};
    memcpy(page + 1, slice.items, slice.count * slice.item_size);
    if (size) memcpy(page->payloads, slice.payloads, slice.count * size);
    return page;
}

static struct image_page *take_page(const weft_world *world, struct relation *relation,
                                    uint64_t *version, struct image_page *base,
                                    struct slice slice) {
    if (!*version) *version = ++relation->last_version;
    if (base && base->version == *version) {
        atomic_fetch_add_explicit(&base->references, 1, memory_order_relaxed);
        return base;
    }
    struct image_page *const page = copy_page(world, &relation->type, slice);
    if (page) page->version = *version;
    return page;
}

static bool take_pages(const weft_world *world, struct relation *relation,
                       const struct relation_image *base, struct relation_image *image) {
    struct image_page **page = image->pages;
    for (uint32_t i = 0, first = 0; i < image->pair_pages; i++, first += PAGE_PAIRS) {
        *page = take_page(world, relation, &relation->pair_versions.at[i],
                          base && i < base->pair_pages ? base->pages[i] : NULL,
                          (struct slice){relation->pairs.at + first,
                                         min_size(PAGE_PAIRS, image->pairs - first),
                                         sizeof(struct pair), payload_of(relation, first)});
        if (!*page++) return false;
    }
    for (uint32_t i = 0, first = 0; i < image->head_pages; i++, first += PAGE_HEADS) {
        *page = take_page(world, relation, &relation->head_versions.at[i],
                          base && i < base->head_pages ? base->pages[base->pair_pages + i] : NULL,
                          (struct slice){relation->heads.at + first,
                                         min_size(PAGE_HEADS, image->slots - first),
                                         sizeof(struct pair_heads), NULL});
        if (!*page++) return false;
    }
    return true;
}

struct relation_image *weft__relation_image_take(const weft_world *world, struct relation *relation,
                                                 const struct relation_image *base) {
    const uint32_t slots = (uint32_t)min_size(relation->heads.capacity, world->records.count);
    const uint32_t pair_pages = (relation->pairs.count + PAGE_PAIRS - 1) / PAGE_PAIRS;
    const uint32_t head_pages = (slots + PAGE_HEADS - 1) / PAGE_HEADS;
    struct relation_image *const image = weft__allocate_zeroed(
        &world->memory, image_size(pair_pages + head_pages), _Alignof(struct relation_image));
    if (!image) return NULL;
    *image = (struct relation_image){.pairs = relation->pairs.count,
                                     .slots = slots,
                                     .oldest = relation->oldest,
                                     .free_pair = relation->free_pair,
                                     .count = relation->count,
                                     .pair_pages = pair_pages,
                                     .head_pages = head_pages,
                                     .order_version = weft__depth_order_version(relation)};
    if (take_pages(world, relation, base, image)) return image;
    weft__relation_image_free(&world->memory, image);
    return NULL;
}

void weft__relation_image_free(const weft_allocator *memory, struct relation_image *image) {
    if (!image) return;
    const uint32_t count = image->pair_pages + image->head_pages;
    for (uint32_t i = 0; i < count && image->pages[i]; i++) {
        struct image_page *const page = image->pages[i];
        // Whoever drops the last reference must see that all the others have done reading.
        if (atomic_fetch_sub_explicit(&page->references, 1, memory_order_acq_rel) == 1)
            weft__release(memory, page, page->bytes);
    }
    weft__release(memory, image, image_size(count));
}

bool weft__relation_image_reserve(weft_world *world, struct relation *relation,
                                  const struct relation_image *image) {
    const uint32_t more = image->pairs > relation->count ? image->pairs - relation->count - 1 : 0;
    return weft__pairs_reserve(world, relation, more, image->slots);
}

/// Leaves the version of each page that it copies 0.
static void restore_pairs(struct relation *relation, const struct relation_image *image) {
    for (uint32_t i = 0; i < relation->pair_versions.capacity; i++) {
        const struct image_page *const page = i < image->pair_pages ? image->pages[i] : NULL;
        if (page && page->version == relation->pair_versions.at[i]) continue;
        relation->pair_versions.at[i] = 0;
        if (!page) continue;
        memcpy(relation->pairs.at + (size_t)i * PAGE_PAIRS, page + 1,
               page->count * sizeof(struct pair));
        copy_value(payload_of(relation, i * PAGE_PAIRS), page->payloads,
                   page->count * relation->type.size);
    }
}

/// The heads past an image's are all zeros.
static void restore_heads(weft_world *world, struct relation *relation,
                          const struct relation_image *image) {
    for (size_t i = 0, first = 0; first < relation->heads.capacity; i++, first += PAGE_HEADS) {
        const struct image_page *const page =
            i < image->head_pages ? image->pages[image->pair_pages + i] : NULL;
        const uint64_t version = page ? page->version : ZEROS;
        if (version == relation->head_versions.at[i]) continue;
        relation->head_versions.at[i] = version;
        const size_t count = min_size(PAGE_HEADS, relation->heads.capacity - first);
        const size_t kept = page ? page->count : 0;
        for (size_t n = 0; n < count; n++) {
            struct pair_heads *const heads = &relation->heads.at[first + n];
            const uint32_t before = heads->first[BY_SOURCE];
            *heads = n < kept ? ((const struct pair_heads *)(const void *)(page + 1))[n]
                              : (struct pair_heads){0};
            if (heads->first[BY_SOURCE] == before) continue;
            weft__source_restored(world, relation, (uint32_t)(first + n));
        }
    }
}

void weft__relation_image_restore(weft_world *world, struct relation *relation,
                                  const struct relation_image *image) {
    relation->pairs.count = image->pairs;
    relation->oldest = image->oldest;
    relation->free_pair = image->free_pair;
    relation->count = image->count;
    restore_pairs(relation, image);
    restore_heads(world, relation, image);
    for (uint32_t i = 0; i < image->pair_pages; i++) {
        if (relation->pair_versions.at[i]) continue;
        relation->pair_versions.at[i] = image->pages[i]->version;
        for (uint32_t n = 0, pair = i * PAGE_PAIRS; n < image->pages[i]->count; n++, pair++) {
            const weft_entity source = relation->pairs.at[pair].source;
            if (pair && first_pair(relation, BY_SOURCE, source) == pair)
                weft__source_restored(world, relation, (uint32_t)source);
        }
    }
    weft__depth_orders_restore(relation, image->order_version);
}

void weft__relation_image_step(struct entry_walk *walk) {
    const uint32_t index = walk->next ? walk->next : walk->image->oldest;
    const struct image_page *const page = walk->image->pages[index / PAGE_PAIRS];
    const struct pair *const pair =
        (const struct pair *)(const void *)(page + 1) + index % PAGE_PAIRS;
    walk->entities = (const weft_entity *)(const void *)pair;
    walk->value = page->payloads + index % PAGE_PAIRS * walk->size;
    walk->next = pair->next[BY_AGE];
}

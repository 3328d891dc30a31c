// A relation's pairs at one moment, in pages that images of the same relation share.
#ifndef WEFT_ECS_STORAGE_RELATION_IMAGE_H
#define WEFT_ECS_STORAGE_RELATION_IMAGE_H

#include "ecs/storage/pair_lists.h"

struct relation_image;

/// Copies the pages that have changed since `base`, which may be NULL. NULL if there is no memory.
struct relation_image *weft__relation_image_take(const weft_world *world, struct relation *relation,
                                                 const struct relation_image *base);

/// Any thread may call this. NULL is ignored.
void weft__relation_image_free(const weft_allocator *memory, struct relation_image *image);

/// Putting back an image of the same relation: the first may fail, and the second copies only the
/// pages that differ.
bool weft__relation_image_reserve(weft_world *world, struct relation *relation,
                                  const struct relation_image *image);
void weft__relation_image_restore(weft_world *world, struct relation *relation,
                                  const struct relation_image *image);

/// A walk over entries, oldest first, that lie in an image or else in two arrays. After
/// next_entry(), the first two members are those of the entry.
struct entry_walk {
    const weft_entity *entities;
    const char *value;
    size_t left, width, size; // Entries to come; the entities and the bytes in each.
    const struct relation_image *image;
    uint32_t next; // In the image. In arrays, 0 before the first entry.
};

void weft__relation_image_step(struct entry_walk *walk);

static inline bool next_entry(struct entry_walk *walk) {
    if (!walk->left) return false;
    walk->left--;
    if (walk->image) {
        weft__relation_image_step(walk);
    } else if (walk->next) {
        walk->entities += walk->width;
        walk->value += walk->size;
    } else {
        walk->next = 1;
    }
    return true;
}

#endif

// Finding entities by key, for the length of one sync.
#ifndef WEFT_ECS_MAIL_DIRECTORY_H
#define WEFT_ECS_MAIL_DIRECTORY_H

#include "ecs/pass/sort.h"

struct holder {
    weft_key key;
    weft_entity entity;
};

/// All zero is one with no keys.
struct directory {
    const weft_world *world;
    struct holder *holders; // In row order.
    size_t count;
    // A hash table, unless `starts` is NULL: the holders by bucket, and where each bucket starts.
    const struct sort_entry *entries;
    const uint32_t *starts;
};

/// Gives out keys, and lists them all. A repeated one fails the ctx, and names the first entity in
/// row order that has it. Without `for_finding`, the result may have no table. Returns false if
/// there was no memory.
bool weft__directory_build(weft_ctx *ctx, struct directory *directory, bool for_finding);

/// 0 if no entity has the key.
weft_entity weft__directory_find(const struct directory *directory, weft_key key);

#endif

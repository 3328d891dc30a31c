#include "runtime/inspect/routes/family.h"

#include <stdlib.h>
#include <string.h>
#include <weft/hierarchy.h>

#include "runtime/inspect/text.h"

/// The pointer lasts until the next call. Once there is no memory, it is NULL.
static struct member *add_member(struct family *family, weft_entity entity) {
    const size_t slot = (uint32_t)entity, capacity = 2 * slot + 64;
    if (slot >= family->capacity && !family->failed) {
        struct member *const members = realloc(family->members, capacity * sizeof *members);
        family->failed = !members;
        if (!members) return NULL;
        memset(members + family->capacity, 0, (capacity - family->capacity) * sizeof *members);
        family->members = members;
        family->capacity = capacity;
    }
    if (family->failed) return NULL;
    family->members[slot].entity = entity;
    return &family->members[slot];
}

static void add_name(const weft_entry *pair, void *user) {
    struct family *const family = user;
    struct member *const member = add_member(family, pair->entity);
    // A file's may have any size, and no terminator.
    if (member && family->name_size && memchr(pair->value, 0, family->name_size))
        member->name = pair->value;
}

static void add_parent(const weft_entry *pair, void *family) {
    struct member *const child = add_member(family, pair->entity);
    if (child) child->parent = pair->target;
    struct member *const parent = add_member(family, pair->target);
    if (parent) parent->children++;
}

struct family weft__family_of(struct request *request) {
    const weft_contents contents = request->contents;
    const weft_item names = weft_item_find(contents, WEFT_KIND_RELATION, WEFT_NAME_RELATION);
    const weft_item parents = weft_item_find(contents, WEFT_KIND_RELATION, WEFT_PARENT_RELATION);
    struct family family = {.name_size = names.id ? names.type->size : 0};
    if (names.id) (void)weft_item_each_entry(contents, names, 0, add_name, &family);
    if (parents.id) (void)weft_item_each_entry(contents, parents, 0, add_parent, &family);
    if (family.failed) weft__reject_no_memory(request);
    return family;
}

struct member weft__family_member(const struct family *family, weft_entity entity) {
    const size_t slot = (uint32_t)entity;
    return slot < family->capacity && family->members[slot].entity == entity ? family->members[slot]
                                                                             : (struct member){0};
}

json_t *weft__link_json(const struct family *family, weft_entity entity) {
    return json_pack("{so so}", "id", weft__entity_json(entity), "name",
                     weft__text_json(weft__family_member(family, entity).name));
}

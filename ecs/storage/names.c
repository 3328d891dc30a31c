// The index of names is made by the first search, and nothing is taken out. A search checks what it
// finds against the pairs, so entries that are out of date do no harm; a full index is made afresh.
#include "ecs/storage/names.h"

#include "ecs/core/check.h"

#include <inttypes.h>

weft_status weft__name_from(struct entity_name *name, const char *text, const char **fault) {
    *name = (struct entity_name){0};
    const size_t length = text ? strlen(text) : 0;
    if (length > WEFT_MAX_ENTITY_NAME) {
        *fault = "is longer than WEFT_MAX_ENTITY_NAME, 63 bytes; shorten it";
        return WEFT_ERR_LIMIT;
    }
    if (length) memcpy(name->text, text, length);
    *fault = "has a '/', which joins the names in a path; leave it out";
    return strchr(name->text, '/') ? WEFT_ERR_INVALID : WEFT_OK;
}

bool weft__is_name(const char *payload) {
    struct entity_name name;
    const char *fault;
    return payload && *payload && !payload[WEFT_MAX_ENTITY_NAME] &&
           !weft__name_from(&name, payload, &fault) && memcmp(&name, payload, sizeof name) == 0;
}

static uint32_t hash_of(weft_entity parent, const char *name) {
    return (uint32_t)hash_combine(weft__hash_name(name), parent);
}

static bool is_out_of_date(const weft_world *world, struct name_entry entry) {
    const char *const name = entity_name(world, entry.slot - 1);
    return !name || hash_of(target_of(world->hierarchy.parent, entry.slot - 1), name) != entry.hash;
}

/// Entities that have one name in turn share an entry, or their entries would pile up in one run.
void weft__name_index_add(const weft_world *world, uint32_t slot) {
    struct relation *const names = world->hierarchy.name;
    const char *const name = entity_name(world, slot);
    if (!name) return;
    const uint32_t hash = hash_of(target_of(world->hierarchy.parent, slot), name);
    const uint32_t capacity = names->name_index.capacity;
    struct name_entry *const entries = names->name_index.at;
    uint32_t at = hash % capacity;
    for (; entries[at].slot; at = (at + 1) % capacity) {
        if (entries[at].hash != hash) continue;
        if (is_out_of_date(world, entries[at])) entries[at].slot = slot + 1;
        if (entries[at].slot == slot + 1) return;
    }
    entries[at] = (struct name_entry){hash, slot + 1};
    if (++names->name_index.count > capacity / 2)
        atomic_store_explicit(&names->names_indexed, false, memory_order_relaxed);
}

/// Returns false if there is no memory.
static bool make_index(const weft_world *world, struct relation *names) {
    spin_acquire(&names->lock);
    bool indexed = atomic_load_explicit(&names->names_indexed, memory_order_relaxed);
    if (!indexed && VEC_RESERVE(&world->memory, names->name_index, names->count * (size_t)4)) {
        memset(names->name_index.at, 0, names->name_index.capacity * sizeof(struct name_entry));
        names->name_index.count = 0;
        const uint32_t oldest = names->oldest;
        for (uint32_t pair = oldest; pair; pair = next_pair(names, BY_AGE, pair, oldest))
            weft__name_index_add(world, (uint32_t)names->pairs.at[pair].source);
        // Release: pairs with the acquire of a reader that takes no lock.
        atomic_store_explicit(&names->names_indexed, indexed = true, memory_order_release);
    }
    spin_release(&names->lock);
    return indexed;
}

/// The entity of a name's pair if it is the one sought, and else 0.
static weft_entity entity_if(const weft_world *world, uint32_t pair, weft_entity parent,
                             const char *name) {
    const struct relation *const names = world->hierarchy.name;
    if (!pair || strcmp(payload_of(names, pair), name) != 0) return 0;
    const weft_entity entity = names->pairs.at[pair].source;
    return target_of(world->hierarchy.parent, entity) == parent ? entity : 0;
}

weft_entity weft__named_child(const weft_world *world, weft_entity parent, const char *name) {
    struct relation *const names = world->hierarchy.name;
    if (!names || !names->count) return 0;
    weft_entity found = 0;
    if (!atomic_load_explicit(&names->names_indexed, memory_order_acquire) &&
        !make_index(world, names)) {
        const uint32_t oldest = names->oldest;
        for (uint32_t pair = oldest; pair && !found; pair = next_pair(names, BY_AGE, pair, oldest))
            found = entity_if(world, pair, parent, name);
        return found;
    }
    const uint32_t hash = hash_of(parent, name), capacity = names->name_index.capacity;
    const struct name_entry *const entries = names->name_index.at;
    for (uint32_t at = hash % capacity; entries[at].slot && !found; at = (at + 1) % capacity) {
        if (entries[at].hash != hash) continue;
        found = entity_if(world, first_pair(names, BY_SOURCE, entries[at].slot - 1), parent, name);
    }
    return found;
}

weft_entity weft__follow_path(const weft_world *world, weft_entity from, const char *path) {
    for (bool more = path && *path; more; path++) {
        const size_t length = strcspn(path, "/");
        struct entity_name name = {0};
        if (length > WEFT_MAX_ENTITY_NAME) return 0;
        memcpy(name.text, path, length);
        from = weft__named_child(world, from, name.text);
        path += length;
        more = from && *path;
    }
    return from;
}

weft_status weft__check_name_free(const weft_world *world, weft_entity entity, weft_entity parent,
                                  const char *name) {
    const weft_entity holder = name ? weft__named_child(world, parent, name) : 0;
    if (!holder || holder == entity) return WEFT_OK;
    return weft__fail(world, WEFT_ERR_DUPLICATE,
                      "the name \"%s\" is taken by entity 0x%" PRIx64
                      ", which has %s; rename one of the two",
                      name, holder, parent ? "the same parent" : "no parent either");
}

// Staging changes. Everything lies on the change set's bump allocator, so nothing in it ever moves.
#include "ecs/change/change_set.h"

#include "ecs/core/registry.h"

void weft__change_set_begin(struct change_set *changes, const weft_world *types) {
    *changes = (struct change_set){.types = types, .block_pool.memory = &types->memory};
    changes->bump.block_pool = &changes->block_pool;
}

void weft__component_change_drop(const struct change_set *changes, struct component_change *edit) {
    if (edit->action != SET_VALUE) return;
    const struct type *const type = type_at(changes->types, KIND_COMPONENT, edit->component);
    if (!edit->attached) attach(type, edit->value, 0);
    detach(type, edit->value, 0);
    edit->action = KEEP_VALUE;
}

void weft__change_set_end(struct change_set *changes) {
    for (const struct entity_change *change = changes->first; change; change = change->next) {
        for (struct component_change *edit = change->components; edit; edit = edit->next) {
            weft__component_change_drop(changes, edit);
        }
    }
    weft__table_free(&changes->types->memory, &changes->by_key);
    changes->block_pool.grew = false; // It needs no spares for a next time.
    weft__block_pool_rewind(&changes->block_pool, 1);
    weft__block_pool_trim(&changes->block_pool);
}

struct entity_change *weft__entity_change_find(const struct change_set *changes, weft_entity key) {
    uint32_t probe = 0;
    return table_next(&changes->by_key, entity_hash(changes->types, key), &probe);
}

struct entity_change *weft__entity_change_add(struct change_set *changes, weft_entity key) {
    struct entity_change *const change =
        weft__table_reserve(&changes->types->memory, &changes->by_key)
            ? BUMP_NEW(&changes->bump, struct entity_change, 1)
            : NULL;
    if (!change) return NULL;
    *change = (struct entity_change){.key = key, .entity = key, .serial = changes->count++};
    *(changes->last ? &changes->last->next : &changes->first) = change;
    changes->last = change;
    if (key) weft__table_insert(&changes->by_key, entity_hash(changes->types, key), change);
    return change;
}

struct component_change *weft__component_change_find(const struct entity_change *change,
                                                     uint32_t component) {
    struct component_change *edit = change ? change->components : NULL;
    while (edit && edit->component != component) edit = edit->next;
    return edit;
}

struct component_change *weft__component_change_of(struct change_set *changes,
                                                   struct entity_change *change, uint32_t component,
                                                   bool with_value) {
    struct component_change **link = &change->components;
    while (*link && (*link)->component != component) link = &(*link)->next;
    if (!*link) {
        if (!(*link = BUMP_NEW(&changes->bump, struct component_change, 1))) return NULL;
        **link = (struct component_change){.component = component};
    }
    struct component_change *const edit = *link;
    if (!with_value || edit->value) return edit;
    const struct type *const type = type_at(changes->types, KIND_COMPONENT, component);
    edit->value = weft__bump_take(&changes->bump, type->size, type->alignment);
    return edit->value ? edit : NULL;
}

struct tag_change *weft__tag_change_find(const struct entity_change *change, uint32_t tag) {
    struct tag_change *tagging = change ? change->tags : NULL;
    while (tagging && tagging->tag != tag) tagging = tagging->next;
    return tagging;
}

bool weft__entity_change_tag(struct change_set *changes, struct entity_change *change, uint32_t tag,
                             bool present) {
    struct tag_change *tagging = weft__tag_change_find(change, tag);
    if (!tagging) {
        if (!(tagging = BUMP_NEW(&changes->bump, struct tag_change, 1))) return false;
        *tagging = (struct tag_change){.next = change->tags, .tag = tag};
        change->tags = tagging;
    }
    tagging->present = present;
    return true;
}

void weft__change_set_map(const struct change_set *changes,
                          weft_entity (*map)(weft_entity, const void *), const void *arg) {
    for (const struct entity_change *change = changes->first; change; change = change->next) {
        for (const struct component_change *edit = change->components; edit; edit = edit->next) {
            const struct type *const type =
                type_at(changes->types, KIND_COMPONENT, edit->component);
            if (edit->action == SET_VALUE && type->has_entities) {
                weft__map_entities(type, edit->value, map, arg);
            }
        }
    }
}

bool weft__is_dying(const struct commit *commit, weft_entity entity) {
    uint32_t probe = 0;
    return table_next(&commit->dying, entity_hash(commit->world, entity), &probe) != NULL;
}

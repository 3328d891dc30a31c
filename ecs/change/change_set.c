// Staging changes. Everything lies on the batch's tape, so nothing in it ever moves.
#include "ecs/change/change_set.h"

void weft__batch_begin(struct batch *batch, const weft_world *types) {
    *batch = (struct batch){.types = types, .spool.memory = &types->memory};
    batch->tape.spool = &batch->spool;
}

void weft__part_drop(const struct batch *batch, struct part *part) {
    if (part->change != SUPPLY_VALUE) return;
    const struct type *const type = type_at(batch->types, KIND_COMPONENT, part->component);
    if (!part->attached) attach(type, part->value, 0);
    detach(type, part->value, 0);
    part->change = KEEP_VALUE;
}

void weft__batch_end(struct batch *batch) {
    for (const struct draft *draft = batch->first; draft; draft = draft->next) {
        for (struct part *part = draft->parts; part; part = part->next) {
            weft__part_drop(batch, part);
        }
    }
    weft__table_free(&batch->types->memory, &batch->by_key);
    batch->spool.grew = false; // It needs no spares for a next time.
    weft__spool_rewind(&batch->spool, 1);
    weft__spool_trim(&batch->spool);
}

struct draft *weft__draft_find(const struct batch *batch, weft_entity key) {
    uint32_t probe = 0;
    return table_next(&batch->by_key, entity_hash(batch->types, key), &probe);
}

struct draft *weft__draft_add(struct batch *batch, weft_entity key) {
    struct draft *const draft = weft__table_reserve(&batch->types->memory, &batch->by_key)
                                    ? TAPE_NEW(&batch->tape, struct draft, 1)
                                    : NULL;
    if (!draft) return NULL;
    *draft = (struct draft){.key = key, .entity = key, .serial = batch->count++};
    *(batch->last ? &batch->last->next : &batch->first) = draft;
    batch->last = draft;
    if (key) weft__table_insert(&batch->by_key, entity_hash(batch->types, key), draft);
    return draft;
}

struct part *weft__part_find(const struct draft *draft, uint32_t component) {
    struct part *part = draft ? draft->parts : NULL;
    while (part && part->component != component) part = part->next;
    return part;
}

struct part *weft__part_of(struct batch *batch, struct draft *draft, uint32_t component,
                           bool with_value) {
    struct part **link = &draft->parts;
    while (*link && (*link)->component != component) link = &(*link)->next;
    if (!*link) {
        if (!(*link = TAPE_NEW(&batch->tape, struct part, 1))) return NULL;
        **link = (struct part){.component = component};
    }
    struct part *const part = *link;
    if (!with_value || part->value) return part;
    const struct type *const type = type_at(batch->types, KIND_COMPONENT, component);
    part->value = weft__tape_take(&batch->tape, type->size, type->alignment);
    return part->value ? part : NULL;
}

struct tag_change *weft__tag_change_find(const struct draft *draft, uint32_t tag) {
    struct tag_change *change = draft ? draft->tags : NULL;
    while (change && change->tag != tag) change = change->next;
    return change;
}

bool weft__draft_tag(struct batch *batch, struct draft *draft, uint32_t tag, bool present) {
    struct tag_change *change = weft__tag_change_find(draft, tag);
    if (!change) {
        if (!(change = TAPE_NEW(&batch->tape, struct tag_change, 1))) return false;
        *change = (struct tag_change){.next = draft->tags, .tag = tag};
        draft->tags = change;
    }
    change->present = present;
    return true;
}

void weft__batch_map(const struct batch *batch, weft_entity (*map)(weft_entity, const void *),
                     const void *arg) {
    for (const struct draft *draft = batch->first; draft; draft = draft->next) {
        for (const struct part *part = draft->parts; part; part = part->next) {
            const struct type *const type = type_at(batch->types, KIND_COMPONENT, part->component);
            if (part->change == SUPPLY_VALUE && type->has_entities) {
                weft__map_entities(type, part->value, map, arg);
            }
        }
    }
}

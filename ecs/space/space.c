// Registering a space: checking its descriptor, and making the query of what it indexes.
#include "ecs/space/space.h"

#include <stdio.h>

#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/mail/keys.h"
#include "ecs/storage/query.h"

/// The type of a component that a space copies, or NULL after reporting why it cannot.
static const struct type *copied_type(const weft_world *world, const weft_space_desc *desc,
                                      weft_component component, const char *member) {
    if (!is_handle(world, KIND_COMPONENT, component.id)) {
        char phrase[64];
        const weft_status status = weft__explain_handle(KIND_COMPONENT, component.id, phrase);
        weft__fail(world, status,
                   "space \"%s\" has %s as its %s; use a handle that this world returned",
                   desc->name, phrase, member);
        return NULL;
    }
    return type_at(world, KIND_COMPONENT, handle_index(component.id));
}

static bool read_position_type(const weft_world *world, struct space *space,
                               const weft_space_desc *desc) {
    const struct type *const type = copied_type(world, desc, desc->position, ".position");
    if (!type) return false;
    space->position_size = type->size;
    const size_t needed = desc->dimensions * number_size(&space->grid);
    if (type->size >= needed) return true;
    weft__fail(world, WEFT_ERR_SIZE,
               "space \"%s\" needs %zu bytes of position, but %s has %u; check its .dimensions "
               "and .type",
               desc->name, needed, type->named.name, type->size);
    return false;
}

static bool read_carried_types(const weft_world *world, struct space *space,
                               const weft_space_desc *desc) {
    space->carried_count = WEFT_MAX_SPACE_TERMS;
    while (space->carried_count && !desc->carry[space->carried_count - 1].id)
        space->carried_count--;
    for (uint32_t i = 0; i < space->carried_count; i++) {
        space->carried[i] = copied_type(world, desc, desc->carry[i], ".carry");
        if (!space->carried[i]) return false;
        if (!space->carried[i]->owns) continue;
        weft__fail(world, WEFT_ERR_INVALID,
                   "space \"%s\" carries %s, which has hooks; carry only plain values", desc->name,
                   space->carried[i]->named.name);
        return false;
    }
    return true;
}

static bool check_filter(const weft_world *world, const weft_space_desc *desc) {
    for (uint32_t i = 0; i < WEFT_MAX_SPACE_TERMS; i++) {
        const weft_term_kind kind = desc->filter[i].kind;
        const bool filters = (unsigned)kind <= WEFT_TERM_NOT_TAGGED &&
                             !(weft__term_rights(kind) & (MAY_WRITE | MAY_TOGGLE));
        if (filters && !(kind && i && !desc->filter[i - 1].kind)) continue;
        weft__fail(world, WEFT_ERR_INVALID, "space \"%s\" has a .filter term %u that %s",
                   desc->name, i,
                   filters ? "follows an empty one; close the gap"
                           : "does more than test a component or a tag; take it out");
        return false;
    }
    return true;
}

static bool make_query(weft_world *world, struct space *space, const weft_space_desc *desc) {
    weft_query_desc query = {.terms = {[POSITION_TERM] = weft_reads(desc->position)}};
    weft_term *next = query.terms + FIRST_CARRIED_TERM;
    for (uint32_t i = 0; i < space->carried_count; i++)
        *next++ = weft_optional_reads(desc->carry[i]);
    if (desc->keyed) {
        *next = weft_optional_reads(weft__key_type(world));
        if (!next++->id) return false;
    }
    memcpy(next, desc->filter, sizeof desc->filter);
    char subject[WEFT_MAX_NAME + 16];
    (void)snprintf(subject, sizeof subject, "space \"%s\"", desc->name);
    space->query = weft__query_create(world, &query, WATCH_SINCE, subject);
    if (!space->query) return false;
    if (!desc->keyed || weft_key_component(world).id) return true;
    weft__query_destroy(space->query);
    return false;
}

static bool fill(weft_world *world, struct space *space, const weft_space_desc *desc) {
    const char *const fault = weft__grid_init(&space->grid, desc);
    if (fault) {
        weft__fail(world, WEFT_ERR_INVALID, "space \"%s\" %s", desc->name, fault);
        return false;
    }
    space->scan = weft__fastest_scan(&space->grid);
    space->keyed = desc->keyed;
    space->desc = *desc;
    space->desc.name = space->type.named.name;
    if (desc->cell == 0) space->desc.cell = desc->reach;
    return read_position_type(world, space, desc) && read_carried_types(world, space, desc) &&
           check_filter(world, desc) && make_query(world, space, desc);
}

weft_space weft_space_register_sized(weft_world *world, const weft_space_desc *given,
                                     size_t desc_size) {
    const char *const call = "weft_space_register";
    weft_space_desc desc;
    if (weft__check_idle(world, call) ||
        weft__read_desc(world, &desc, sizeof desc, given, desc_size, call)) {
        return (weft_space){0};
    }
    struct type *const type =
        weft__type_create(world, KIND_SPACE, &(weft_component_desc){.name = desc.name});
    if (!type) return (weft_space){0};
    if (fill(world, (struct space *)type, &desc))
        return (weft_space){weft__register(world, KIND_SPACE, &type->named)};
    weft__type_destroy(world, KIND_SPACE, type);
    return (weft_space){0};
}

weft_space weft_space_find(const weft_world *world, const char *name) {
    return (weft_space){weft__find(world, KIND_SPACE, name, __func__)};
}

const struct kind_info weft__space_kind = {
    .name = "space",
    .item_size = sizeof(struct space),
    .max_items = WEFT_MAX_COMPONENTS,
    .typed = true,
    .terms =
        {
            {WEFT_TERM_SEARCHES, .rights = MAY_READ},
            {WEFT_TERM_BUILDS, .rights = MAY_WRITE},
        },
    .read_term = "searches",
    .write_verb = "builds",
    .read_verb = "searches",
};

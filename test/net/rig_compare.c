// What a client should have, worked out from the server's world by brute force.
#include "ecs/core/number.h"
#include "test/net/rig.h"
#include <math.h>
#include <stdio.h>

static bool owns(const rig *r, const rig_client *one, weft_entity entity) {
    const uint32_t *const owner = WEFT_GET(r->server.world, entity, uint32_t, r->server.c[OWNER]);
    return owner && *owner == one->number;
}

static bool is_near(const rig *r, const Spot *at, weft_entity centre, double radius) {
    const Spot *const other = WEFT_GET_RAW(r->server.world, centre, Spot, r->server.c[SPOT]);
    if (!other) return false;
    double dx = fabs((double)at->x - other->x);
    if (r->desc.wraps && dx > RIG_SIDE / 2.0) dx = RIG_SIDE - dx;
    const double dy = (double)at->y - other->y;
    return dx * dx + dy * dy < radius * radius;
}

bool rig_sees(const rig *r, const rig_client *one, weft_entity entity) {
    weft_world *const world = r->server.world;
    const weft_interest *const interest = &one->interest;
    bool seen = owns(r, one, entity);
    for (size_t i = 0; i < interest->entities.count; i++)
        seen |= interest->entities.entities[i] == entity;
    for (int i = 0; interest->everything && i < SECRET; i++)
        seen |= weft_presence_of(world, entity, r->server.c[i]) != WEFT_ABSENT;
    const Spot *const at = WEFT_GET(world, entity, Spot, r->server.c[SPOT]);
    if (seen || interest->radius == 0 || !at || !weft_active(world, entity) ||
        weft_presence_of(world, entity, r->server.c[LOCAL])) {
        return seen;
    }
    if (interest->around) return is_near(r, at, interest->around, interest->radius);
    static weft_entity all[RIG_ENTITIES];
    for (size_t i = rig_entities(r, all); i-- && !seen;)
        seen = owns(r, one, all[i]) && is_near(r, at, all[i], interest->radius);
    return seen;
}

static bool same_element(const rig_client *one, weft_type type, double precision,
                         const char *theirs, const char *ours) {
    if (type == WEFT_ENTITY) {
        weft_entity remote, local;
        memcpy(&remote, theirs, sizeof remote);
        memcpy(&local, ours, sizeof local);
        return weft_client_local(one->client, remote) == local;
    }
    if (!memcmp(theirs, ours, weft_type_size(type))) return true;
    if (precision == 0) return false;
    const double a = weft__number_read(type, theirs).real, b = weft__number_read(type, ours).real;
    return fabs(a - b) <= precision * 0.501;
}

bool rig_same_struct(const rig_client *one, const weft_component_desc *type, const void *theirs,
                     const void *ours, bool exact) {
    if (!type->fields[0].name) return !memcmp(theirs, ours, type->size);
    for (const weft_field *field = type->fields; field->name; field++) {
        const double precision =
            type->details && !exact ? type->details[field - type->fields].precision : 0;
        for (uint32_t at = field->offset; at < field->offset + field->size;
             at += weft_type_size(field->type)) {
            if (!same_element(one, field->type, precision, (const char *)theirs + at,
                              (const char *)ours + at))
                return false;
        }
    }
    return true;
}

static bool same_value(const rig_client *one, const weft_component_desc *type, const void *theirs,
                       const void *ours, bool exact) {
    if (!type->element_size) {
        return type->save ? !strcmp(*(char *const *)theirs, *(char *const *)ours)
                          : rig_same_struct(one, type, theirs, ours, exact);
    }
    const Links *const a = theirs, *const b = ours;
    bool same = a->count == b->count;
    for (uint32_t i = 0; same && i < a->count; i++)
        same = rig_same_struct(one, type, &WEFT_ELEMENTS(a)[i], &WEFT_ELEMENTS(b)[i], exact);
    return same;
}

static bool same_pairs(const rig *r, const rig_client *one, int relation, weft_entity remote,
                       weft_entity local) {
    weft_pairs theirs = weft_pairs_of(r->server.world, r->server.relations[relation], remote, 0);
    weft_pairs ours = weft_pairs_of(one->side.world, one->side.relations[relation], local, 0);
    const weft_component_desc *const link =
        weft_component_describe(r->server.world, r->server.c[LINKS]);
    while (weft_pairs_next(&theirs)) {
        const weft_entity target = weft_client_local(one->client, theirs.target);
        if (!target) continue;
        if (!weft_pairs_next(&ours) || ours.target != target ||
            (!relation &&
             !rig_same_struct(one, link, theirs.payload, ours.payload, owns(r, one, remote)))) {
            return false;
        }
    }
    return !weft_pairs_next(&ours);
}

static const char *entity_difference(const rig *r, const rig_client *one, weft_entity remote,
                                     weft_entity local) {
    const weft_world *const server = r->server.world, *const world = one->side.world;
    const bool owned = owns(r, one, remote);
    if (weft_client_remote(one->client, local) != remote) return "its id";
    if (weft_active(server, remote) != weft_active(world, local)) return "activity";
    if (weft_has_tag(server, remote, r->server.red) != weft_has_tag(world, local, one->side.red))
        return "red";
    if (owned != weft_has_tag(world, local, one->side.mine)) return "mine";
    for (int i = 0; i <= OWNER; i++) {
        const weft_component_desc *const type = weft_component_describe(server, r->server.c[i]);
        const bool sent = i < SECRET || (owned && i != OWNER);
        const weft_presence presence =
            sent ? weft_presence_of(server, remote, r->server.c[i]) : WEFT_ABSENT;
        if (presence != weft_presence_of(world, local, one->side.c[i]) ||
            (presence && type->size &&
             !same_value(one, type, weft_get_raw(server, remote, r->server.c[i], type->size),
                         weft_get_raw(world, local, one->side.c[i], type->size), owned))) {
            return type->name;
        }
    }
    return !same_pairs(r, one, 0, remote, local)   ? "Likes"
           : !same_pairs(r, one, 1, remote, local) ? "its parent"
                                                   : NULL;
}

const char *rig_difference(const rig *r, const rig_client *one) {
    static char text[100];
    static weft_entity all[RIG_ENTITIES];
    size_t seen = 0;
    for (size_t i = rig_entities(r, all); i--;) {
        const weft_entity local = weft_client_local(one->client, all[i]);
        const char *const what = rig_sees(r, one, all[i]) != (local != 0) ? "being seen"
                                 : local ? entity_difference(r, one, all[i], local)
                                         : NULL;
        seen += local != 0;
        if (!what) continue;
        snprintf(text, sizeof text, "client %u, entity %llx: %s", one->number,
                 (unsigned long long)all[i], what);
        return text;
    }
    for (int i = 0; i < 2; i++) {
        const weft_resource_desc *const type =
            weft_resource_describe(r->server.world, r->server.resources[i]);
        if (!same_value(
                one, type, weft_edit_resource(r->server.world, r->server.resources[i], type->size),
                weft_edit_resource(one->side.world, one->side.resources[i], type->size), false)) {
            return type->name;
        }
    }
    return seen == weft_world_count(one->side.world) ? NULL : "a mirror of nothing";
}

const char *rig_settle(rig *r, uint32_t most) {
    enum { STRIDE = 8 };
    const char *difference = NULL;
    // Twice in a row, since a state on its way may undo one that happens to be right.
    for (uint32_t right = 0; right < 2 && most >= STRIDE; most -= STRIDE) {
        rig_step(r, STRIDE);
        difference = NULL;
        for (uint32_t i = 0; !difference && i < r->desc.clients; i++)
            difference = rig_difference(r, &r->clients[i]);
        right = difference ? 0 : right + 1;
    }
    return difference;
}

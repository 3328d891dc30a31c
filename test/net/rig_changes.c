// Random changes to the rig's server, with values outside their ranges and values too large for a
// packet among them.
#include "perf/scenes/dice.h"
#include "test/net/rig.h"
#include <math.h>
#include <stdlib.h>

enum { MOST_ALIVE = 120 };

typedef struct changing {
    rig *r;
    weft_entity entities[RIG_ENTITIES];
    size_t count;
} changing;

static uint32_t roll(changing *c, uint32_t sides) {
    return (uint32_t)(dice_roll(&c->r->dice) % sides);
}

static weft_entity pick(changing *c) {
    return c->count ? c->entities[roll(c, (uint32_t)c->count)] : 0;
}

static float odd_float(changing *c, float most) {
    static const float odd[] = {0, -0.0f, NAN, INFINITY, -1e30f, 1e-40f, -3.21f, 1e9f};
    return roll(c, 8) ? dice_fraction(&c->r->dice) * most : odd[roll(c, 8)];
}

static void change_mixed(changing *c, Mixed *mixed) {
    const uint32_t shift = roll(c, 64);
    const uint64_t bits = dice_roll(&c->r->dice) >> shift;
    switch (roll(c, 8)) {
    case 0: mixed->tiny = (int8_t)bits, mixed->flag = !mixed->flag; break;
    case 1: mixed->level = (uint16_t)(shift % 4 ? 10 + bits % 11 : bits); break;
    case 2: mixed->count = (int32_t)bits; break;
    case 3: mixed->wide = bits; break;
    case 4: mixed->exact[shift % 2] = odd_float(c, 1); break;
    case 5: mixed->rounded = odd_float(c, 1000) - 500.0 * (shift % 2); break;
    case 6: mixed->label[shift % 8] = (char)bits; break;
    default: mixed->target = shift % 5 ? pick(c) : 0;
    }
}

static Link random_link(changing *c) {
    Link link = {pick(c), 0};
    link.weight = odd_float(c, 10);
    return link;
}

static void change_links(changing *c, Links *links) {
    if (!roll(c, 4)) links->count = roll(c, links->count + 1);
    for (uint32_t more = roll(c, 30) ? roll(c, 3) : 150; more; more--) {
        const Link link = random_link(c);
        if (!WEFT_PUSH(c->r->server.world, links, link)) abort();
    }
}

static char *random_text(changing *c) {
    const size_t length = roll(c, 20) ? roll(c, 12) : 1500;
    char *const text = calloc(length + 1, 1);
    return memset(text, 'a' + (int)roll(c, 26), length);
}

/// Quarters, so that distances are exact, and some of them equal a radius. Half are short steps.
static void change_coordinate(changing *c, float *coordinate) {
    const uint32_t quarters = roll(c, 2) ? roll(c, 4 * RIG_SIDE) : (uint32_t)(*coordinate * 4) + 1;
    *coordinate = (float)(quarters % (4 * RIG_SIDE)) / 4;
}

static void write_component(changing *c, weft_entity entity, uint32_t which) {
    weft_world *const world = c->r->server.world;
    const weft_component component = c->r->server.c[which];
    if (which == TEXT) {
        char *const text = random_text(c);
        weft_set(world, entity, WEFT_VALUE(component, text));
        return;
    }
    if (which == SLAB && !weft_presence_of(world, entity, component) && roll(c, 4)) return;
    weft_add(world, entity, component);
    void *const value =
        weft_edit(world, entity, component, weft_component_describe(world, component)->size);
    if (!value) return;
    switch (which) {
    case SPOT: change_coordinate(c, (float *)value + roll(c, 2)); break;
    case MIXED: change_mixed(c, value); break;
    case MARKER: break;
    case LINKS:
    case STASH: change_links(c, value); break;
    case SLAB: ++*(roll(c, 4) ? (uint8_t *)value : &((Slab *)value)->bytes[roll(c, 2500)]); break;
    case OWNER: *(uint32_t *)value = roll(c, RIG_CLIENTS + 2); break;
    default: *(uint32_t *)value = roll(c, 1000);
    }
}

static void change_pair(changing *c, weft_entity source, weft_entity target) {
    weft_world *const world = c->r->server.world;
    const weft_relation *const relations = c->r->server.relations;
    const uint32_t how = roll(c, 5);
    weft_pairs pairs = weft_pairs_of(world, relations[how % 2], source, 0);
    if (how < 2) {
        if (weft_pairs_next(&pairs)) weft_unrelate(world, relations[how], source, pairs.target);
    } else if (how < 4) {
        const Link payload = random_link(c);
        weft_relate(world, relations[0], source, target, &payload, sizeof payload);
    } else {
        weft_entity above = target;
        while (above && above != source) above = weft_parent_of(world, above);
        if (!above) weft_relate(world, relations[1], source, target, NULL, 0);
    }
}

static void spawn(changing *c) {
    const weft_entity entity = weft_spawn(c->r->server.world, NULL, 0);
    for (uint32_t i = 0; i < 3; i++) write_component(c, entity, SPOT);
    for (uint32_t more = roll(c, 4); more; more--) write_component(c, entity, roll(c, COMPONENTS));
}

void rig_change(rig *r) {
    changing c;
    c.r = r;
    c.count = rig_entities(r, c.entities);
    weft_world *const world = r->server.world;
    const weft_entity entity = pick(&c);
    const uint32_t which = roll(&c, COMPONENTS), how = entity ? roll(&c, 24) : 0;
    const weft_component component = r->server.c[which];
    switch (how) {
    case 0:
    case 1:
    case 2: c.count < MOST_ALIVE ? spawn(&c) : (void)0; break;
    case 3: weft_despawn(world, entity); break;
    case 4:
    case 5: weft_remove(world, entity, component); break;
    case 6:
        if (which == RESIDENT || !weft_presence_of(world, entity, component)) break;
        (roll(&c, 2) ? weft_enable : weft_disable)(world, entity, component);
        break;
    case 7: weft_set_active(world, entity, roll(&c, 3)); break;
    case 8: (roll(&c, 2) ? weft_tag_add : weft_tag_remove)(world, entity, r->server.red); break;
    case 9:
    case 10: change_pair(&c, entity, pick(&c)); break;
    case 11: change_mixed(&c, WEFT_EDIT_RESOURCE(world, Mixed, r->server.resources[0])); break;
    case 12:
        if (!roll(&c, 3))
            change_links(&c, WEFT_EDIT_RESOURCE(world, Links, r->server.resources[1]));
        break;
    case 13: write_component(&c, entity, OWNER); break;
    case 14:
    case 15: write_component(&c, entity, SPOT); break;
    case 16:
    case 17: write_component(&c, entity, MIXED); break;
    default: write_component(&c, entity, which);
    }
}

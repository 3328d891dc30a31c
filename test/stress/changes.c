// Random changes to a world, at once or by commands.
#include "test/stress/trial.h"

enum change {
    SPAWN,
    DESPAWN,
    SET,
    ADD,
    REMOVE,
    ENABLE,
    DISABLE,
    ACTIVATE,
    TAG,
    UNTAG,
    RELATE,
    UNRELATE
};

/// All that any kind of change needs.
struct order {
    enum change change;
    weft_entity other;
    weft_component component;
    weft_tag tag;
    weft_relation relation;
    struct linked payload;
    bool active;
    weft_value values[3];
    uint32_t value_count;
    struct value_buffer value_buffers[3];
};

weft_entity some_entity(const struct trial *trial, uint64_t *dice) {
    if (!trial->known_count) return 0;
    const weft_entity entity = trial->known[roll(dice, trial->known_count)];
    return one_in(dice, 30) ? entity + ((weft_entity)2 << 32) : entity; // Its slot's next.
}

weft_value some_value(const struct trial *trial, uint64_t dice, uint32_t component,
                      weft_entity target, struct value_buffer *value_buffer) {
    const struct layout *const layout = &trial->program->components[component];
    if (one_in(&dice, 10)) return weft_zeroed(trial->components[component]);
    // Padding holds what differs from run to run, so a hash that covered it would too.
    memset(value_buffer, layout->value_kind == PLAIN ? 0 : (int)trial->manner.driver, layout->size);
    if (layout->value_kind == LINKED) memcpy(value_buffer, &target, sizeof target);
    poke(layout, value_buffer, dice);
    return weft_value_of(trial->components[component], value_buffer, layout->size);
}

static void make_order(const struct trial *trial, uint64_t *dice, weft_entity link,
                       struct order *order) {
    static const enum change changes[] = {SPAWN, SPAWN,  DESPAWN, DESPAWN, SET,     SET,      SET,
                                          ADD,   REMOVE, REMOVE,  ENABLE,  DISABLE, ACTIVATE, TAG,
                                          TAG,   UNTAG,  RELATE,  RELATE,  UNRELATE};
    const uint32_t count = trial->program->component_count, first = roll(dice, count);
    order->change = PICK(dice, changes);
    order->other = link && one_in(dice, 2) ? link : some_entity(trial, dice);
    order->component = trial->components[first];
    order->tag = trial->tags[roll(dice, TAGS)];
    order->relation = trial->relations[roll(dice, RELATIONS)];
    order->payload = (struct linked){link, 1, (uint32_t)*dice};
    order->active = one_in(dice, 2);
    order->value_count = order->change == SPAWN ? roll(dice, count < 3 ? 3 : 4) : 1;
    for (uint32_t i = 0; i < order->value_count; i++) {
        order->values[i] =
            some_value(trial, stir(dice, i), (first + i) % count, link, &order->value_buffers[i]);
    }
}

static weft_status despawn(struct trial *trial, weft_world *world, weft_entity entity) {
    const bool lived = weft_alive(world, entity);
    const weft_status status = weft_despawn(world, entity);
    // Like a hook's changes, the deaths of its sources come afterwards and fail by themselves.
    if (status && lived && !weft_alive(world, entity)) trial->hooks_ran = true;
    return status;
}

weft_status change_directly(struct trial *trial, weft_world *world, uint64_t dice,
                            weft_entity entity) {
    struct order order;
    make_order(trial, &dice, entity, &order);
    const bool lacks = weft_presence_of(world, entity, order.component) == WEFT_ABSENT;
    if (order.change == ENABLE && lacks && !one_in(&dice, 10)) order.change = ADD;
    switch (order.change) {
    case SPAWN:
        return weft_spawn(world, order.values, order.value_count) ? WEFT_OK : WEFT_ERR_LIMIT;
    case DESPAWN: return despawn(trial, world, entity);
    case SET: return weft_set(world, entity, order.values[0]);
    case ADD: return weft_add(world, entity, order.component);
    case REMOVE: return weft_remove(world, entity, order.component);
    case ENABLE: return weft_enable(world, entity, order.component);
    case DISABLE: return weft_disable(world, entity, order.component);
    case ACTIVATE: return weft_set_active(world, entity, order.active);
    case TAG: return weft_tag_add(world, entity, order.tag);
    case UNTAG: return weft_tag_remove(world, entity, order.tag);
    case RELATE:
        return weft_relate(world, order.relation, entity, some_entity(trial, &dice), &order.payload,
                           sizeof order.payload);
    default: break;
    }
    weft_pairs pairs = weft_pairs_of(world, order.relation, entity, 0);
    return weft_unrelate(world, order.relation, entity,
                         weft_pairs_next(&pairs) ? pairs.target : order.other);
}

static weft_status record(weft_ctx *ctx, uint64_t *dice, weft_entity entity,
                          const struct order *order) {
    switch (order->change) {
    case DESPAWN: return weft_cmd_despawn(ctx, entity);
    case SET: return weft_cmd_set(ctx, entity, order->values[0]);
    case ADD: return weft_cmd_add(ctx, entity, order->component);
    case REMOVE: return weft_cmd_remove(ctx, entity, order->component);
    case ENABLE:
        if (!one_in(dice, 10)) (void)weft_cmd_add(ctx, entity, order->component);
        return weft_cmd_enable(ctx, entity, order->component);
    case DISABLE: return weft_cmd_disable(ctx, entity, order->component);
    case ACTIVATE: return weft_cmd_set_active(ctx, entity, order->active);
    case TAG: return weft_cmd_tag_add(ctx, entity, order->tag);
    case UNTAG: return weft_cmd_tag_remove(ctx, entity, order->tag);
    case RELATE:
        return weft_cmd_relate(ctx, order->relation, entity, order->other, &order->payload,
                               sizeof order->payload);
    default: return weft_cmd_unrelate(ctx, order->relation, entity, order->other);
    }
}

void change_by_command(struct trial *trial, weft_ctx *ctx, uint64_t *dice, weft_entity entity) {
    weft_entity link = entity;
    for (bool more = true; more;) {
        struct order order;
        make_order(trial, dice, link, &order);
        reach(trial, REACHED_PENDING, link != entity);
        if (order.change == SPAWN) {
            link = weft_cmd_spawn(ctx, order.values, order.value_count);
            stir(dice, link);
        } else {
            const weft_entity subject = one_in(dice, 2) ? link : entity;
            const weft_status status = record(ctx, dice, subject, &order);
            stir(dice, status);
        }
        more = one_in(dice, link == entity ? 6 : 2);
    }
}

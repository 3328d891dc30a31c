// Refusing a model whose result would depend on where its tiles run, or on their edges.
#include "runtime/cluster/rules.h"

#include "ecs/storage/delivery.h"

#define REFUSE(cluster, ...)                                                                       \
    (RANK_FAILS(&(cluster)->peers, WEFT_ERR_INVALID, false, __VA_ARGS__), false)

/// Why values of the type cannot move between tiles or ranks, or NULL.
static const char *type_fault(enum kind kind, const struct type *type) {
    const weft_component_desc *const desc = &type->desc;
    if (kind == KIND_RELATION)
        return "cannot join entities of different tiles; keep the other entity's key in a "
               "component";
    if (kind != KIND_RESOURCE && (type->has_entities || fields_owner(type)->has_entities))
        return "has a WEFT_ENTITY field, but ids change between tiles; use a weft_key";
    if (desc->transient && type->size)
        return "is transient, so it would be zeroed whenever its tile moves; make it an ordinary "
               "one";
    if (type->owns && !type->element && !(desc->copy && desc->save && desc->load))
        return "has hooks, but not all of copy, save and load; give it those";
    return NULL;
}

static bool check_types(weft_cluster *cluster) {
    static const enum kind kinds[] = {KIND_RELATION, KIND_COMPONENT, KIND_RESOURCE, KIND_MAILBOX};
    const weft_world *const world = model_world(cluster);
    for (size_t n = 0; n < sizeof kinds / sizeof *kinds; n++) {
        for (uint32_t i = 0; i < count_of_kind(world, kinds[n]); i++) {
            const struct type *const type = type_at(world, kinds[n], i);
            const char *const fault = type_fault(kinds[n], type);
            if (fault)
                return REFUSE(cluster, "in a tile, %s \"%s\" %s", kind_name(kinds[n]),
                              type->named.name, fault);
        }
    }
    return true;
}

static bool check_grid(weft_cluster *cluster, const struct space *cut) {
    for (uint32_t a = 0; a < AXES; a++) {
        const uint32_t tiles = cluster->desc.tiles[a], cells = cut->grid.axes[a].cells;
        if (tiles <= cells) continue;
        if (a == cut->grid.dimensions)
            return REFUSE(cluster,
                          "the grid has %u tiles along z, but space \"%s\" has two dimensions",
                          tiles, cut->desc.name);
        return REFUSE(cluster,
                      "the grid has %u tiles along %c, but space \"%s\" has only %u cells there; "
                      "use fewer tiles",
                      tiles, "xyz"[a], cut -> desc.name, cells);
    }
    return true;
}

static bool check_space(weft_cluster *cluster, const weft_space_desc *space,
                        const weft_space_desc *cut) {
    if (!space->keyed)
        return REFUSE(
            cluster,
            "in a tile, space \"%s\" must be .keyed, since rows have no order across tiles",
            space->name);
    for (uint32_t a = 0; a < AXES; a++) {
        if (cluster->desc.tiles[a] == 1) continue;
        const bool same_box = space->low[a] == cut->low[a] && space->high[a] == cut->high[a];
        if (a < space->dimensions && space->wrap[a] == cut->wrap[a] && (same_box || !cut->wrap[a]))
            continue;
        return REFUSE(cluster,
                      "the tiles are cut along %c, where space \"%s\" does not lie and wrap as "
                      "\"%s\" does; give both one box",
                      "xyz"[a], space -> name, cut -> name);
    }
    return true;
}

static bool sums_into(const struct sync *sync, uint32_t totals, weft_resource resource) {
    while (totals && sync->totals[totals - 1].sum.id != resource.id) totals--;
    return totals;
}

/// The syncs of one stage share an exchange, so all of their parts must be known before it.
static bool check_totals(weft_cluster *cluster, uint32_t place) {
    const struct planned_system *const systems = cluster->model.systems.at;
    const struct sync *const sync = systems[place].state->sync;
    for (uint32_t n = 0; sync && n < sync->total_count; n++) {
        for (uint32_t earlier = place + 1;
             earlier-- && systems[earlier].stage == systems[place].stage;) {
            const struct sync *const other = systems[earlier].state->sync;
            if (!sums_into(other, earlier == place ? n : other->total_count, sync->totals[n].part))
                continue;
            return REFUSE(cluster,
                          "sync \"%s\" totals %s, which is the sum of another total in its stage; "
                          "give it a later stage",
                          systems[place].state->name,
                          resource_of(model_world(cluster), sync->totals[n].part)->type.named.name);
        }
    }
    if (!sync || systems[place].stage > INT32_MIN) return true;
    return REFUSE(cluster, "sync \"%s\" is in the least stage that there is; give it a later one",
                  systems[place].state->name);
}

bool weft__keeps_rules(weft_cluster *cluster) {
    const weft_world *const world = model_world(cluster);
    const struct space *const cut = space_at(world, cluster->model.space);
    if (world->scheds.count > 1)
        return REFUSE(cluster, "a tile has one scheduler, but the cluster's .setup made another");
    bool kept = check_types(cluster) && check_grid(cluster, cut);
    for (uint32_t i = 0; kept && i < count_of_kind(world, KIND_SPACE); i++)
        kept = check_space(cluster, &space_at(world, i)->desc, &cut->desc);
    for (uint32_t place = 0; kept && place < cluster->model.systems.count; place++)
        kept = check_totals(cluster, place);
    return kept;
}

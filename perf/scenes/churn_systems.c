// The churn scene's systems. Each entity draws one number a tick, the same in every system, which
// picks at most one of five equally likely changes for it.
#include "perf/scenes/churn.h"

#include <string.h>

typedef enum change {
    CHANGE_VALUE, ///< A new health; for a leader, a new rival.
    CHANGE_BOOST,
    CHANGE_SHIELD,
    CHANGE_TAG,
    CHANGE_REPLACE, ///< A loner is replaced, and a leader has its escort replaced.
    CHANGE_COUNT,
} change;

typedef struct picker {
    const churn_scene *churn;
    uint64_t salt;
    uint32_t width; ///< Of each change's range of draws.
} picker;

static picker picker_of(weft_ctx *ctx) {
    const churn_scene *const churn = weft_ctx_user(ctx);
    const churn_rules *const rules = WEFT_CTX_RESOURCE(ctx, churn_rules, churn->rules);
    uint64_t dice = rules->seed ^ weft_ctx_tick(ctx) << 32;
    // A loaded world may hold any bits.
    const double share = rules->share >= 0 && rules->share <= 1 ? rules->share : 0;
    return (picker){churn, dice_roll(&dice), (uint32_t)(share * UINT32_MAX / CHANGE_COUNT)};
}

static uint64_t draw(const picker *picks, weft_entity entity) {
    uint64_t dice = picks->salt ^ entity;
    return dice_roll(&dice);
}

/// CHANGE_COUNT is no change.
static change change_for(const picker *picks, weft_entity entity) {
    const uint32_t drawn = (uint32_t)draw(picks, entity);
    return drawn < picks->width * CHANGE_COUNT ? (change)(drawn / picks->width) : CHANGE_COUNT;
}

/// Returns the pending id of the entity that takes the place of `old`.
static weft_entity replace(weft_ctx *ctx, const picker *picks, weft_entity old,
                           weft_component role) {
    churn_recruit recruit;
    churn_make_recruit(&recruit, picks->churn, draw(picks, old), role);
    weft_cmd_despawn(ctx, old);
    const weft_entity made = weft_cmd_spawn(ctx, recruit.values, recruit.count);
    if (!recruit.shielded) weft_cmd_disable(ctx, made, picks->churn->shield);
    if (recruit.alert) weft_cmd_tag_add(ctx, made, picks->churn->alert);
    return made;
}

enum { SHIELD_TERM, BOOST_TERM, ORDERS_TERM, ESCORT_TERM };

static void change_row(weft_ctx *ctx, const picker *picks, const weft_view *view, size_t row,
                       bool tagged) {
    const churn_scene *const churn = picks->churn;
    const weft_entity entity = weft_view_entity(view, row);
    const change what = change_for(picks, entity);
    if (what == CHANGE_SHIELD) {
        const bool up = weft_view_has(view, SHIELD_TERM, row);
        (up ? weft_cmd_disable : weft_cmd_enable)(ctx, entity, churn->shield);
    } else if (what == CHANGE_TAG) {
        (tagged ? weft_cmd_tag_remove : weft_cmd_tag_add)(ctx, entity, churn->alert);
    } else if (what == CHANGE_BOOST && weft_view_has(view, BOOST_TERM, row)) {
        weft_cmd_remove(ctx, entity, churn->boost);
    } else if (what == CHANGE_BOOST) {
        weft_cmd_set(ctx, entity, WEFT_VALUE(churn->boost, (float){2}));
    } else if (weft_view_has(view, ORDERS_TERM, row)) {
        return; // A leader's other changes come from lead().
    } else if (what == CHANGE_VALUE) {
        const uint32_t health = (uint32_t)(draw(picks, entity) >> 32) % 100;
        weft_cmd_set(ctx, entity, WEFT_VALUE(churn->health, health));
    } else if (!weft_view_has(view, ESCORT_TERM, row)) {
        replace(ctx, picks, entity, (weft_component){0});
    }
}

static void change_rows(weft_ctx *ctx, const weft_view *view, bool tagged) {
    const picker picks = picker_of(ctx);
    WEFT_EACH_ROW(view, i) {
        if (change_for(&picks, weft_view_entity(view, i)) == CHANGE_COUNT) continue;
        change_row(ctx, &picks, view, i, tagged);
    }
}

static void change_calm(weft_ctx *ctx, const weft_view *view) {
    change_rows(ctx, view, false);
}

static void change_alert(weft_ctx *ctx, const weft_view *view) {
    change_rows(ctx, view, true);
}

static void lead(weft_ctx *ctx, const weft_view *view) {
    const picker picks = picker_of(ctx);
    const churn_scene *const churn = picks.churn;
    const churn_orders *const orders = WEFT_READ(view, churn_orders, 0);
    WEFT_EACH_ROW(view, i) {
        const weft_entity leader = weft_view_entity(view, i);
        const change what = change_for(&picks, leader);
        churn_orders next;
        if (what == CHANGE_VALUE) {
            next = (churn_orders){orders[i].escort, orders[i].next_rival, orders[i].rival};
            weft_cmd_unrelate(ctx, churn->opposes, leader, orders[i].rival);
            weft_cmd_relate(ctx, churn->opposes, leader, next.rival, NULL, 0);
        } else if (what == CHANGE_REPLACE) {
            next = orders[i];
            next.escort = replace(ctx, &picks, next.escort, churn->escort);
            weft_cmd_relate(ctx, churn->commands, leader, next.escort, NULL, 0);
        } else {
            continue;
        }
        weft_cmd_set(ctx, leader, WEFT_VALUE(churn->orders, next));
    }
}

static void watch_health(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const uint32_t *const health = WEFT_READ(view, uint32_t, 0);
    uint64_t sum = 0;
    WEFT_EACH_ROW(view, i) sum += health[i];
    *WEFT_PARTIAL(view, uint64_t) = sum;
}

static void add_partial(void *total, const void *partial, void *user) {
    (void)user;
    *(uint64_t *)total += *(const uint64_t *)partial;
}

static void note_health(weft_ctx *ctx, const void *total) {
    const churn_scene *const churn = weft_ctx_user(ctx);
    *WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, churn->health_seen) += *(const uint64_t *)total;
}

bool churn_add_systems(churn_scene *churn, weft_sched *sched) {
    const weft_term shield = weft_optional_reads(churn->shield),
                    boost = weft_optional_reads(churn->boost),
                    orders = weft_optional_reads(churn->orders),
                    escort = weft_optional_reads(churn->escort);
    const struct {
        const char *name;
        weft_each_fn *each;
        weft_term query[5];
    } systems[] = {
        {"change calm",
         change_calm,
         {shield, boost, orders, escort, weft_not_tagged(churn->alert)}},
        {"change alert", change_alert, {shield, boost, orders, escort, weft_tagged(churn->alert)}},
        {"lead", lead, {weft_reads(churn->orders)}},
    };
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        weft_system_desc desc = {.name = systems[i].name,
                                 .access = {weft_reads_resource(churn->rules)},
                                 .each = systems[i].each,
                                 .user = churn,
                                 .parallel = true};
        memcpy(desc.query, systems[i].query, sizeof systems[i].query);
        if (!weft_sched_add(sched, &desc).id) return false;
    }
    const weft_system_desc watcher = {.name = "watch health",
                                      .query = {weft_reads(churn->health)},
                                      .access = {weft_writes_resource(churn->health_seen)},
                                      .changed = {churn->health},
                                      .each = watch_health,
                                      .user = churn,
                                      .parallel = true,
                                      .reduce = {sizeof(uint64_t), add_partial, note_health}};
    return weft_sched_add(sched, &watcher).id != 0;
}

// The battle in C.
#include "test/cpp/battle.h"

static void march(weft_ctx *ctx, const weft_view *view) {
    Place *place = WEFT_WRITE(view, Place, 0);
    const Pace *pace = WEFT_READ(view, Pace, 1);
    WEFT_EACH_ROW(view, i) {
        place[i].x += pace[i].x * (float)weft_ctx_dt(ctx);
        place[i].y += pace[i].y * (float)weft_ctx_dt(ctx);
    }
}

static void strike(weft_ctx *ctx, const weft_view *view) {
    const battle *handles = weft_ctx_user(ctx);
    const Place *place = WEFT_READ(view, Place, 0);
    const weft_points *points = weft_ctx_points(ctx, handles->field);
    WEFT_EACH_ROW(view, i) {
        const weft_entity self = weft_view_entity(view, i);
        const weft_found found = weft_ctx_within_except(ctx, handles->field, &place[i], 1, self);
        for (size_t n = 0; n < found.count; n++) {
            const uint32_t j = found.points[n];
            const bool ahead = ((const float *)points->axes[1])[j] > place[i].y;
            const Blow blow = {WEFT_CARRIED(points, Health, 0)[j].points % 3 + ahead};
            WEFT_SEND(ctx, handles->blows, points->entities[j], blow);
        }
    }
}

static void suffer(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    Armour *armour = WEFT_WRITE(view, Armour, 1);
    WEFT_EACH_ROW(view, i) {
        const weft_events blows = weft_view_mail(view, 2, i, sizeof(Blow));
        int32_t force = 0;
        for (size_t n = 0; n < blows.count; n++) force += ((const Blow *)blows.values)[n].force;
        if (weft_view_has(view, 1, i)) {
            armour[i].points -= force;
        } else if (force) {
            WEFT_WRITE_ROW(view, Health, 0, i)->points -= force;
        }
    }
}

static void fall(weft_ctx *ctx, const weft_view *view) {
    const battle *handles = weft_ctx_user(ctx);
    const Health *health = WEFT_READ(view, Health, 0);
    const Place *place = WEFT_READ(view, Place, 1);
    WEFT_EACH_ROW(view, i) {
        const weft_entity self = weft_view_entity(view, i);
        if (health[i].points <= 0) {
            WEFT_EMIT(ctx, handles->deaths, (Death){self});
            weft_cmd_despawn(ctx, self);
            const weft_entity heir = WEFT_CMD_SPAWN(ctx, WEFT_VALUE(handles->place, place[i]));
            weft_cmd_set(ctx, heir, WEFT_VALUE(handles->health, (Health){9}));
        } else if (weft_ctx_random(ctx, self, 1) % 8 == 0) {
            weft_cmd_add(ctx, self, handles->stunned);
            weft_cmd_disable(ctx, self, handles->pace);
        }
    }
}

static void count(weft_ctx *ctx) {
    const battle *handles = weft_ctx_user(ctx);
    const weft_events deaths = weft_ctx_events(ctx, handles->deaths, sizeof(Death));
    Score *score = WEFT_CTX_EDIT_RESOURCE(ctx, Score, handles->score);
    uint64_t *total = WEFT_EDIT_LOCALS(ctx, uint64_t);
    for (size_t n = 0; n < deaths.count; n++) {
        score->last = ((const Death *)deaths.values)[n].who;
        score->armour += WEFT_CTX_GET(ctx, score->last - 1, Armour, handles->armour) != NULL;
    }
    score->deaths = *total += deaths.count;
}

battle battle_begin(weft_world *world) {
    battle handles;
    handles.place = WEFT_COMPONENT(world, Place);
    handles.pace = WEFT_COMPONENT(world, Pace);
    handles.health = WEFT_COMPONENT(world, Health);
    handles.armour = WEFT_COMPONENT(world, Armour);
    handles.stunned = weft_component_register_plain(world, "Stunned", 0, 0);
    handles.score = WEFT_RESOURCE(world, Score);
    handles.deaths = WEFT_QUEUE(world, Death);
    handles.blows = WEFT_MAILBOX(world, Blow);
    handles.field = weft_space_register(world, &(weft_space_desc){.name = "Field",
                                                                  .position = handles.place,
                                                                  .dimensions = 2,
                                                                  .type = WEFT_F32,
                                                                  .high = {FIELD_SIDE, FIELD_SIDE},
                                                                  .reach = 1,
                                                                  .carry = {handles.health}});
    for (int i = 0; i < SOLDIERS; i++) {
        const weft_entity soldier =
            WEFT_SPAWN(world, WEFT_VALUE(handles.place, (Place){i * 37 % 100, i * 11 % 97}),
                       WEFT_VALUE(handles.pace, (Pace){i % 5 - 2, i % 3 - 1}),
                       WEFT_VALUE(handles.health, (Health){5 + i % 7}));
        if (i % 4 == 0) weft_set(world, soldier, WEFT_VALUE(handles.armour, (Armour){20}));
        if (i % 8 == 0) weft_disable(world, soldier, handles.armour);
    }
    return handles;
}

weft_system battle_add(weft_sched *sched, battle *handles, int nth) {
    weft_system_desc systems[BATTLE_SYSTEMS] = {
        {.name = "march",
         .query = {weft_writes(handles->place), weft_reads(handles->pace)},
         .each = march,
         .parallel = true},
        {.name = "strike",
         .query = {weft_reads(handles->place), weft_excluded(handles->stunned)},
         .access = {weft_searches(handles->field), weft_sends(handles->blows)},
         .each = strike,
         .parallel = true},
        {.name = "suffer",
         .query = {weft_writes(handles->health), weft_optional_writes(handles->armour),
                   weft_opens(handles->blows)},
         .each = suffer,
         .parallel = true},
        {.name = "fall",
         .query = {weft_reads(handles->health), weft_reads(handles->place)},
         .changed = {handles->health},
         .access = {weft_emits(handles->deaths)},
         .each = fall,
         .parallel = true},
        {.name = "count",
         .access = {weft_consumes(handles->deaths), weft_writes_resource(handles->score),
                    weft_reads(handles->armour)},
         .run = count,
         .locals_size = sizeof(uint64_t)},
    };
    systems[nth].user = handles;
    return weft_sched_add(sched, &systems[nth]);
}

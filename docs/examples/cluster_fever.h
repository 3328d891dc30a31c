// A fever among walkers on a wrapped field. The sick cough on those near them, by mail. It keeps
// the rules for tiles, so the same code runs in a lone world and in a cluster.
#ifndef CLUSTER_FEVER_H
#define CLUSTER_FEVER_H

#include <math.h>
#include <weft/cluster.h>

enum { WALKERS = 2000, SIDE = 100, REACH = 2, DAYS_SICK = 12 };

typedef struct Position {
    float x, y;
} Position;

typedef struct Fever {
    uint32_t days; // 0 until it is caught.
} Fever;

typedef struct Cough {
    uint32_t strength;
} Cough;

typedef struct Town {
    weft_component position, fever, key;
    weft_space streets;
    weft_mailbox coughs;
} Town;

static void cough(weft_ctx *ctx, const weft_view *view) {
    const Town *town = weft_ctx_user(ctx);
    const Position *position = WEFT_READ(view, Position, 0);
    Fever *fever = WEFT_WRITE(view, Fever, 1);
    const weft_points *points = weft_ctx_points(ctx, town->streets);
    WEFT_EACH_ROW(view, i) {
        if (!fever[i].days || fever[i].days++ > DAYS_SICK) continue;
        const weft_found near = weft_ctx_within(ctx, town->streets, &position[i], REACH);
        for (size_t n = 0; n < near.count; n++)
            WEFT_SEND_KEY(ctx, town->coughs, points->keys[near.points[n]], (Cough){1});
    }
}

static void catch_fever(weft_ctx *ctx, const weft_view *view) {
    Fever *fever = WEFT_WRITE(view, Fever, 0);
    const weft_key *key = WEFT_READ(view, weft_key, 1);
    WEFT_EACH_ROW(view, i) {
        const size_t coughs = weft_view_mail(view, 2, i, sizeof(Cough)).count;
        if (!fever[i].days && weft_ctx_random_key(ctx, key[i], 0) % 4 < coughs) fever[i].days = 1;
    }
}

static float step(const weft_ctx *ctx, weft_key key, uint32_t axis, float from) {
    return fmodf(from + SIDE + (float)(weft_ctx_random_key(ctx, key, axis) % 9) / 2 - 2, SIDE);
}

static void walk(weft_ctx *ctx, const weft_view *view) {
    Position *position = WEFT_WRITE(view, Position, 0);
    const weft_key *key = WEFT_READ(view, weft_key, 1);
    WEFT_EACH_ROW(view, i) {
        position[i] =
            (Position){step(ctx, key[i], 0, position[i].x), step(ctx, key[i], 1, position[i].y)};
    }
}

static bool setup(weft_sched *sched, void *handles, void *user) {
    (void)user;
    Town *town = handles;
    weft_world *world = weft_sched_world(sched);
    town->position = WEFT_COMPONENT(world, Position);
    town->fever = WEFT_COMPONENT(world, Fever);
    town->key = weft_key_component(world);
    town->coughs = WEFT_MAILBOX(world, Cough);
    const weft_space_desc streets = {.name = "streets",
                                     .position = town->position,
                                     .dimensions = 2,
                                     .type = WEFT_F32,
                                     .high = {SIDE, SIDE},
                                     .wrap = {true, true},
                                     .reach = REACH,
                                     .keyed = true};
    town->streets = weft_space_register(world, &streets);

    const weft_sync_desc sync = {
        .name = "sync", .spaces = {town->streets}, .mailboxes = {town->coughs}};
    const weft_system_desc catching = {
        .name = "catch",
        .query = {weft_writes(town->fever), weft_reads(town->key), weft_opens(town->coughs)},
        .each = catch_fever};
    const weft_system_desc coughing = {
        .name = "cough",
        .query = {weft_reads(town->position), weft_writes(town->fever)},
        .access = {weft_searches(town->streets), weft_sends(town->coughs)},
        .each = cough,
        .user = town,
        .parallel = true};
    const weft_system_desc walking = {.name = "walk",
                                      .query = {weft_writes(town->position), weft_reads(town->key)},
                                      .each = walk,
                                      .parallel = true};
    return weft_sched_add_sync(sched, &sync).id && weft_sched_add(sched, &catching).id &&
           weft_sched_add(sched, &coughing).id && weft_sched_add(sched, &walking).id;
}

static bool populate(weft_world *world, const weft_tile *tile, void *handles, void *user) {
    (void)user;
    const Town *town = handles;
    for (weft_key key = 1; key <= WALKERS; key++) {
        const Position at = {(float)(key * 37 % SIDE), (float)(key * SIDE) / (WALKERS + 1)};
        if (tile && !weft_tile_has(tile, at.x, at.y, 0)) continue;
        if (!WEFT_SPAWN(world, WEFT_VALUE(town->position, at), WEFT_VALUE(town->key, key),
                        WEFT_VALUE(town->fever, (Fever){key <= 3})))
            return false;
    }
    return true;
}

static void count_cases(weft_key key, const void *const *values, void *user) {
    (void)key;
    *(size_t *)user += ((const Fever *)values[0])->days > 0;
}

#endif

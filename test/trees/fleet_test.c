// One small game with prefabs, buffers, a space, mail and timers, through rollback, a file and a
// log.

#include "test/trees/tree.h"

typedef struct Spot {
    float x, y;
} Spot;
typedef struct Ship {
    weft_entity entity;
} Ship;
typedef WEFT_BUFFER(Ship, 1) Attackers;
#define SHIP_FIELDS .fields = {WEFT_FIELD(Ship, entity, WEFT_ENTITY)}

enum { YARDS = 24, HALF = 8, FATAL_HITS = 6 };

static weft_component spot, attackers;
static weft_queue scuttled;
static weft_mailbox shots;
static weft_space ships;
static weft_entity design;

static void launch(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        const uint64_t dice = weft_ctx_random(ctx, weft_view_entity(view, i), 0);
        const Spot at = {(float)(dice % 100), (float)(dice / 100 % 100)};
        const weft_override placed = {.value = WEFT_VALUE(spot, at)};
        const weft_entity ship = weft_cmd_instantiate(
            ctx, design, &(weft_copy_desc){.overrides = &placed, .override_count = 1});
        WEFT_EMIT_AFTER(ctx, scuttled, 2 + (dice >> 61), ship, (Ship){ship});
    }
}

static void shoot(weft_ctx *ctx, const weft_view *view) {
    const Spot *const at = WEFT_READ(view, Spot, 0);
    const weft_points *const points = weft_ctx_points(ctx, ships);
    for (size_t n = 0; n < points->count; n++) CHECK(points->entities[n] != design);
    WEFT_EACH_ROW(view, i) {
        const weft_entity self = weft_view_entity(view, i);
        const weft_found near = weft_ctx_nearest_except(ctx, ships, &at[i], 8, 2, self);
        for (size_t n = 0; n < near.count; n++)
            WEFT_SEND_AFTER(ctx, shots, 2 * n, 0, points->entities[near.points[n]], (Ship){self});
    }
}

static void suffer(weft_ctx *ctx, const weft_view *view) {
    Attackers *const seen = WEFT_WRITE(view, Attackers, 0);
    WEFT_EACH_ROW(view, i) {
        const weft_events mail = weft_view_mail(view, 1, i, sizeof(Ship));
        CHECK(WEFT_SPLICE(ctx, &seen[i], 0, 0, (const Ship *)mail.values, mail.count));
        if (seen[i].count < FATAL_HITS) continue;
        weft_cmd_despawn(ctx, weft_view_entity(view, i));
        weft_ctx_cancel_events(ctx, scuttled, weft_view_entity(view, i));
        fx.n[0]++;
    }
}

/// A ship that has sunk has cancelled its timer, so each of these is a real and living id.
static void scuttle(weft_ctx *ctx) {
    const weft_events due = weft_ctx_events(ctx, scuttled, sizeof(Ship));
    for (const Ship *ship = due.values; ship && ship < (const Ship *)due.values + due.count;
         ship++) {
        CHECK(weft_ctx_lookup(ctx, ship->entity, "gun"));
        weft_cmd_despawn(ctx, ship->entity);
        fx.n[1]++;
    }
}

static void set_up(void) {
    spot = WEFT_COMPONENT(fx.world, Spot);
    attackers = weft_component_register(
        fx.world, &(weft_component_desc){WEFT_BUFFER_LAYOUT(Attackers), SHIP_FIELDS});
    scuttled = weft_queue_register(fx.world, &(weft_queue_desc){WEFT_LAYOUT(Ship), SHIP_FIELDS});
    shots = weft_mailbox_register(
        fx.world, &(weft_mailbox_desc){.name = "Shot", .size = sizeof(Ship), SHIP_FIELDS});
    ships = weft_space_register(fx.world, &(weft_space_desc){.name = "ships",
                                                             .position = spot,
                                                             .dimensions = 2,
                                                             .type = WEFT_F32,
                                                             .high = {100, 100},
                                                             .reach = 8});
    const weft_term tree = weft_reads_relation(weft_parent_relation(fx.world));
    CHECK(weft_sched_add_sync(
              fx.sched, &(weft_sync_desc){.name = "sync", .spaces = {ships}, .mailboxes = {shots}})
              .id);
    ADD(.name = "launch", .query = {weft_reads(fx.a)}, .access = {weft_emits(scuttled)},
        .each = launch, .parallel = true, .grain = 4);
    ADD(.name = "shoot", .query = {weft_reads(spot)},
        .access = {weft_searches(ships), weft_sends(shots)}, .each = shoot, .parallel = true);
    ADD(.name = "suffer", .query = {weft_writes(attackers), weft_opens(shots)},
        .access = {weft_emits(scuttled)}, .each = suffer, .parallel = true);
    ADD(.name = "scuttle", .access = {weft_consumes(scuttled), tree}, .run = scuttle);

    design = WEFT_PREFAB(fx.world, weft_zeroed(spot), weft_zeroed(attackers));
    const weft_entity gun = WEFT_PREFAB(fx.world, INT(fx.b, 1));
    CHECK_OK(weft_set_parent(fx.world, gun, design));
    CHECK_OK(weft_set_name(fx.world, gun, "gun"));
    populate(YARDS, ALPHA_ONLY);
}

SCENARIO(fleet, rollback_a_file_and_a_log_repeat_it_from_amid_waiting_timers) {
    set_up();
    TICK(HALF);
    CHECK(weft_queue_timers(fx.world, scuttled) && weft_mailbox_timers(fx.world, shots));
    weft_snapshot *const middle = weft_snapshot_take(fx.world);
    weft_buffer file = {0}, log = {0};
    CHECK_OK(weft_snapshot_save(middle, weft_buffer_sink(&file)));
    weft_recorder *const recording =
        weft_recorder_create(fx.sched, &(weft_recorder_desc){.sink = weft_buffer_sink(&log)});
    for (int i = 0; i < HALF; i++) CHECK_OK(weft_recorder_tick(recording, 1, NULL, 0));
    CHECK_OK(weft_recorder_close(recording));
    const uint64_t end = weft_world_hash(fx.world);
    CHECK(fx.n[0] && fx.n[1] && weft_mailbox_dropped(fx.world, shots));

    CHECK_OK(weft_world_restore(fx.world, middle));
    TICK(HALF);
    CHECK(weft_world_hash(fx.world) == end);

    CHECK_OK(weft_world_load(fx.world, &(weft_load_desc){.bytes = file.bytes, .size = file.size}));
    TICK(HALF);
    CHECK(weft_world_hash(fx.world) == end);

    weft_replay *const replay =
        weft_replay_open(&(weft_replay_desc){.bytes = log.bytes, .size = log.size});
    CHECK_OK(weft_replay_run(replay, fx.sched, UINT64_MAX));
    CHECK(weft_replay_get_report(replay)->checked == HALF && weft_world_hash(fx.world) == end);
    weft_replay_close(replay);
    weft_buffer_free(&file);
    weft_buffer_free(&log);
    weft_snapshot_release(middle);
}

// Builds ships with turrets and cargo from a prefab, moves them, and destroys them on timers.
#include <stdio.h>
#include <weft/weft.h>

typedef struct {
    float x, y;
} Local, Global, Velocity; // Local is relative to the parent.
typedef struct {
    weft_entity partner;
    int32_t damage;
} Turret;
typedef struct {
    int32_t kind, tonnes;
} Crate;
typedef WEFT_BUFFER(Crate, 2) Cargo;
typedef struct {
    weft_entity ship;
} Scuttle;

static weft_component local, global, velocity, turret, cargo;
static weft_relation child_of;
static weft_queue scuttled;

static void move(weft_ctx *ctx, const weft_view *view) {
    Local *at = WEFT_WRITE(view, Local, 0);
    const Velocity *speed = WEFT_READ(view, Velocity, 1);
    const float dt = (float)weft_ctx_dt(ctx);
    WEFT_EACH_ROW(view, i) at[i] = (Local){at[i].x + speed[i].x * dt, at[i].y + speed[i].y * dt};
}

static void place_rows(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    Global *at = WEFT_WRITE(view, Global, 0);
    const Local *offset = WEFT_READ(view, Local, 1);
    const Global *const *parent = WEFT_READ_TARGETS(view, Global, 2);
    WEFT_EACH_ROW(view, i) {
        const Global origin = parent[i] ? *parent[i] : (Global){0, 0};
        at[i] = (Global){origin.x + offset[i].x, origin.y + offset[i].y};
    }
}

static void place(weft_ctx *ctx) {
    weft_ctx_pass_by_depth_with(ctx,
                                &(weft_depth_pass_desc){.relation = child_of, .each = place_rows});
}

static void scuttle(weft_ctx *ctx) {
    const weft_events due = weft_ctx_events(ctx, scuttled, sizeof(Scuttle));
    const Scuttle *orders = due.values;
    for (size_t i = 0; i < due.count; i++) weft_cmd_despawn(ctx, orders[i].ship);
}

// Children die first, so a part still has its whole path here.
static void report_loss(weft_ctx *ctx, weft_entity entity) {
    char path[100];
    weft_path_of(weft_ctx_world(ctx), 0, entity, path, sizeof path);
    const Global *at = WEFT_CTX_GET(ctx, entity, Global, global);
    printf("lost %s at (%g, %g)\n", path, at->x, at->y);
}

static void register_types(weft_world *world) {
    local = WEFT_COMPONENT(world, Local);
    global = WEFT_COMPONENT(world, Global);
    velocity = WEFT_COMPONENT(world, Velocity);
    turret = weft_component_register(
        world, &(weft_component_desc){WEFT_LAYOUT(Turret),
                                      .fields = {WEFT_FIELD(Turret, partner, WEFT_ENTITY),
                                                 WEFT_FIELD(Turret, damage, WEFT_I32)}});
    cargo = weft_component_register(world, &(weft_component_desc){WEFT_BUFFER_LAYOUT(Cargo)});
    child_of = weft_parent_relation(world);
    scuttled = weft_queue_register(
        world, &(weft_queue_desc){WEFT_LAYOUT(Scuttle),
                                  .fields = {WEFT_FIELD(Scuttle, ship, WEFT_ENTITY)}});
}

static weft_entity add_part(weft_world *world, weft_entity ship, const char *name, Local offset) {
    const weft_entity part = WEFT_PREFAB(world, WEFT_VALUE(local, offset), weft_zeroed(global));
    weft_set_parent(world, part, ship);
    weft_set_name(world, part, name);
    return part;
}

static weft_entity design_freighter(weft_world *world) {
    const weft_entity ship =
        WEFT_PREFAB(world, weft_zeroed(local), weft_zeroed(global),
                    WEFT_VALUE(velocity, (Velocity){1, 0}), weft_zeroed(cargo));
    Cargo *hold = WEFT_EDIT(world, ship, Cargo, cargo);
    for (int32_t kind = 0; kind < 3; kind++) (void)WEFT_PUSH(world, hold, (Crate){kind, 10});
    const weft_entity bow = add_part(world, ship, "bow", (Local){2, 0});
    const weft_entity stern = add_part(world, ship, "stern", (Local){-2, 0});
    weft_set(world, bow, WEFT_VALUE(turret, (Turret){stern, 5}));
    weft_set(world, stern, WEFT_VALUE(turret, (Turret){bow, 5}));
    return ship;
}

static weft_entity design_raider(weft_world *world, weft_entity freighter) {
    const Velocity fast = {3, 1};
    const Local forward = {4, 0};
    const weft_override changes[] = {{.value = WEFT_VALUE(velocity, fast)},
                                     {.value = weft_zeroed(cargo)},
                                     {.value = WEFT_VALUE(local, forward), .path = "bow"}};
    return weft_prefab_derive(world, freighter,
                              &(weft_copy_desc){.overrides = changes, .override_count = 3});
}

static void launch(weft_world *world, weft_entity design, const char *name, uint64_t lifetime) {
    const weft_entity ship = weft_instantiate(world, design, &(weft_copy_desc){.name = name});
    weft_emit_after(world, scuttled, lifetime, ship, &(Scuttle){ship}, sizeof(Scuttle));
    const Turret *bow = WEFT_GET(world, weft_lookup(world, ship, "bow"), Turret, turret);
    char partner[100];
    weft_path_of(world, 0, bow->partner, partner, sizeof partner);
    printf("%s has %u crates, and its bow fires with %s\n", name,
           (unsigned)WEFT_GET(world, ship, Cargo, cargo)->count, partner);
}

static void add_systems(weft_sched *sched) {
    weft_sched_add(sched, &(weft_system_desc){.name = "move",
                                              .query = {weft_writes(local), weft_reads(velocity)},
                                              .each = move,
                                              .parallel = true});
    weft_sched_add(sched, &(weft_system_desc){.name = "place",
                                              .query = {weft_writes(global), weft_reads(local),
                                                        weft_reads_target(child_of, global)},
                                              .access = {weft_reads_relation(child_of)},
                                              .run = place,
                                              .on_exit = report_loss});
    weft_sched_add(sched, &(weft_system_desc){.name = "scuttle",
                                              .access = {weft_consumes(scuttled)},
                                              .run = scuttle});
}

int main(void) {
    weft_world *world = weft_world_create(NULL);
    register_types(world);
    weft_sched *sched = weft_sched_create(world, NULL);
    add_systems(sched);

    const weft_entity freighter = design_freighter(world);
    launch(world, freighter, "Heron", 4);
    launch(world, design_raider(world, freighter), "Shrike", 2);
    weft_status status = WEFT_OK;
    for (int tick = 0; tick < 6 && !status; tick++) status = weft_sched_tick(sched, 1);
    printf("%d entities are left: the two designs\n", (int)weft_world_count(world));

    weft_sched_destroy(sched);
    weft_world_destroy(world);
    return status != WEFT_OK;
}

// How Weft's costs grow. A step fills a new world with `count` of one thing and ticks it, so its
// time and its peak memory depend on that count alone.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

#include <stdlib.h>

enum {
    SYSTEMS_PER_COUNTER = 10,
    SYSTEM_TICKS = 4,
    MARKER_SETS = 3, // One marker of each set makes an archetype, so all are equally wide.
    MARKERS_PER_SET = 64,
    COMMAND_TARGETS = 100,
};

typedef struct growth {
    compare_setting setting;
    fixture *fixture;
    size_t empty_bytes;
} growth;

static void *create(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    growth *g = compare_allocate(1, sizeof *g);
    g->setting = *setting;
    return g;
}

static void renew(void *state) {
    growth *g = state;
    if (g->fixture) fixture_destroy(g->fixture);
    // Otherwise a small world reuses pages that a large one has to fault in.
    fixture_trim_heap();
    g->fixture = fixture_create(sizeof *g->fixture, &g->setting, true);
    g->empty_bytes = g->fixture->memory.live;
}

static void destroy(void *state) {
    fixture_destroy(((growth *)state)->fixture);
    free(state);
}

static uint64_t hash_world(void *state) {
    return weft_world_hash(((growth *)state)->fixture->world);
}

static size_t peak_bytes(void *state) {
    const growth *g = state;
    return g->fixture->memory.peak - g->empty_bytes;
}

static void grow_entities(void *state) {
    fixture *f = ((growth *)state)->fixture;
    fixture_add_move(f);
    fixture_spawn_all(f);
    fixture_tick(f);
}

// The handle travels in a spare element of the fixture's ids.
static void increment(weft_ctx *ctx) {
    const weft_resource counter = {*(const uint64_t *)weft_ctx_user(ctx)};
    ++*WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, counter);
}

static void grow_systems(void *state) {
    fixture *f = ((growth *)state)->fixture;
    weft_resource counter = {0};
    for (size_t i = 0; i < f->setting.count; i++) {
        if (i % SYSTEMS_PER_COUNTER == 0) counter = fixture_counter(f, i);
        f->ids[i] = counter.id;
        fixture_add(f, &(weft_system_desc){.access = {weft_writes_resource(counter)},
                                           .run = increment,
                                           .user = &f->ids[i]});
    }
    for (int tick = 0; tick < SYSTEM_TICKS; tick++) fixture_tick(f);
}

static void grow_archetypes(void *state) {
    fixture *f = ((growth *)state)->fixture;
    weft_component markers[MARKER_SETS * MARKERS_PER_SET], chosen[MARKER_SETS];
    for (size_t i = 0; i < sizeof markers / sizeof *markers; i++) {
        markers[i] = fixture_component(f, "Marker", i, 0);
    }
    fixture_add_move(f);
    for (size_t i = 0; i < f->setting.count; i++) {
        for (size_t set = 0, digits = i; set < MARKER_SETS; set++, digits /= MARKERS_PER_SET) {
            chosen[set] = markers[set * MARKERS_PER_SET + digits % MARKERS_PER_SET];
        }
        fixture_spawn(f, i, chosen, MARKER_SETS);
    }
    fixture_tick(f);
}

static void record_sets(weft_ctx *ctx) {
    const fixture *f = weft_ctx_user(ctx);
    for (size_t i = 0; i < f->setting.count; i++) {
        const vec3 pos = {(float)i, 0, 0};
        weft_cmd_set(ctx, f->ids[i % COMMAND_TARGETS], WEFT_VALUE(f->pos, pos));
    }
}

static void grow_commands(void *state) {
    fixture *f = ((growth *)state)->fixture;
    for (size_t i = 0; i < COMMAND_TARGETS; i++) fixture_spawn(f, i, NULL, 0);
    fixture_add(f,
                &(weft_system_desc){.access = {weft_no_access()}, .run = record_sets, .user = f});
    fixture_tick(f);
}

// A rope of segments, each of which gets a named part before it joins the last.
static void grow_hierarchy(void *state) {
    fixture *f = ((growth *)state)->fixture;
    fixture_spawn_all(f);
    for (size_t i = 0; i + 1 < f->setting.count; i += 2) {
        compare_require(!weft_set_name(f->world, f->ids[i + 1], "part") &&
                            !weft_set_parent(f->world, f->ids[i + 1], f->ids[i]) &&
                            !weft_set_parent(f->world, f->ids[i], i ? f->ids[i - 2] : 0),
                        "build a hierarchy");
    }
}

// All the letters are for one entity, and every other one is cancelled.
static void set_timers(weft_ctx *ctx) {
    const fixture *f = weft_ctx_user(ctx);
    const weft_mailbox box = {f->ids[1]};
    for (uint64_t id = 0; id < f->setting.count; id++)
        WEFT_SEND_AFTER(ctx, box, 1 + id, id, f->ids[0], id);
    for (uint64_t id = 0; id < f->setting.count; id += 2)
        weft_ctx_cancel_mail(ctx, box, f->ids[0], id);
}

static void grow_timers(void *state) {
    fixture *f = ((growth *)state)->fixture;
    fixture_spawn(f, 0, NULL, 0);
    f->ids[1] = WEFT_MAILBOX(f->world, uint64_t).id;
    compare_require(!weft_world_run(f->world, set_timers, f), "set timers");
}

// Each client owns one entity, and hears one event about it.
static void grow_clients(void *state) {
    fixture *f = ((growth *)state)->fixture;
    const weft_component owner = WEFT_COMPONENT(f->world, uint32_t);
    const weft_queue news = weft_queue_register(
        f->world, &(weft_queue_desc){WEFT_LAYOUT(weft_entity),
                                     .fields = {{"about", WEFT_ENTITY, 0, sizeof(weft_entity)}}});
    weft_sender *sender = weft_sender_create(
        f->world,
        &(weft_net_desc){.components = {f->pos}, .events = {{news, "about"}}, .owner = owner});
    for (uint32_t client = 1; client <= f->setting.count; client++) {
        const weft_entity own =
            WEFT_SPAWN(f->world, weft_zeroed(f->pos), WEFT_VALUE(owner, client));
        compare_require(!weft_sender_add(sender, client, client) &&
                            !weft_emit(f->world, news, &own, sizeof own),
                        "add a client");
    }
    compare_require(!weft_sender_capture(sender, 0) && !weft_sender_write(sender), "write packets");
    weft_sender_destroy(sender);
}

const compare_contender compare_weft_growth[] = {
    {"growth-entities", create, grow_entities, hash_world, destroy, renew, .bytes = peak_bytes},
    {"growth-systems", create, grow_systems, hash_world, destroy, renew, .bytes = peak_bytes},
    {"growth-archetypes", create, grow_archetypes, hash_world, destroy, renew, .bytes = peak_bytes},
    {"growth-commands", create, grow_commands, hash_world, destroy, renew, .bytes = peak_bytes},
    {"growth-hierarchy", create, grow_hierarchy, hash_world, destroy, renew, .bytes = peak_bytes},
    {"growth-timers", create, grow_timers, hash_world, destroy, renew, .bytes = peak_bytes},
    {"growth-clients", create, grow_clients, hash_world, destroy, renew, .bytes = peak_bytes},
    {0},
};

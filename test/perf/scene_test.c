// The scenes give the result of linear mode on any workers, and the arena plays as its header says.
#include "perf/scenes/arena_game.h"
#include "perf/scenes/churn.h"
#include "perf/scenes/scene.h"
#include "perf/scenes/trees.h"
#include "test/support/alloc.h"
#include <criterion/criterion.h>
#include <stdlib.h>
#include <weft/jobs.h>

static struct {
    test_allocator memory;
    weft_pool *pool;
    weft_world *world;
    weft_sched *sched;
    void *state;
} room;
static const arena_scene *arena;

// Small chunks give even a small scene many views to spread.
static size_t chunk_size = 2048;

// No workers is linear mode.
static void open_room(const scene *chosen, scene_options options, uint32_t workers) {
    const weft_allocator allocator = test_allocator_hooks(&room.memory);
    room.pool =
        workers ? weft_pool_create(&(weft_pool_desc){.workers = workers, .allocator = allocator})
                : NULL;
    room.world = weft_world_create(
        &(weft_world_desc){.allocator = allocator, .seed = options.seed, .chunk_size = chunk_size});
    room.sched =
        weft_sched_create(room.world, &(weft_sched_desc){.executor = weft_pool_executor(room.pool),
                                                         .linear = !workers,
                                                         .always_spread = true});
    arena = room.state = calloc(1, chosen->state_size);
    cr_assert(room.sched && chosen->install(room.state, room.sched, &options));
    cr_assert(chosen->populate(room.state, room.world, &options));
}

static void open_arena(uint64_t entities, uint32_t workers) {
    open_room(&scene_arena, (scene_options){.entities = entities, .seed = 1}, workers);
}

static uint64_t close_room(void) {
    const uint64_t hash = weft_world_hash(room.world);
    weft_sched_destroy(room.sched);
    weft_world_destroy(room.world);
    weft_pool_destroy(room.pool);
    free(room.state);
    cr_assert(test_allocator_clean(&room.memory));
    return hash;
}

static void tick(int times) {
    while (times--) cr_assert_eq(weft_sched_tick(room.sched, ARENA_DT), WEFT_OK);
}

static uint64_t hash_after(const scene *chosen, scene_options options, uint32_t workers,
                           int ticks) {
    open_room(chosen, options, workers);
    tick(ticks);
    return close_room();
}

static void expect_one_hash(const scene *chosen, scene_options options, int ticks) {
    const uint64_t linear = hash_after(chosen, options, 0, ticks);
    const uint32_t workers[] = {1, 2, 7, 64};
    for (size_t i = 0; i < sizeof workers / sizeof *workers; i++) {
        cr_assert_eq(hash_after(chosen, options, workers[i], ticks), linear, "%u workers",
                     workers[i]);
    }
    options.seed++;
    cr_assert_neq(hash_after(chosen, options, 0, ticks), linear);
}

static size_t count_of(weft_term term, weft_term also) {
    weft_query *const query =
        weft_query_create(room.world, &(weft_query_desc){.terms = {term, also}});
    const size_t count = weft_query_count(query);
    weft_query_destroy(query);
    return count;
}
#define COUNT(term) count_of(term, (weft_term){0})

static const weft_system_report *report_of(const char *name) {
    for (size_t i = 0; i < weft_sched_count(room.sched); i++) {
        if (!strcmp(weft_sched_system_at(room.sched, i)->name, name))
            return weft_sched_system_at(room.sched, i);
    }
    cr_assert_fail("no system %s", name);
    return NULL;
}

Test(arena, has_one_hash_at_any_worker_count_and_another_for_another_seed) {
    expect_one_hash(&scene_arena, (scene_options){.entities = 2000, .seed = 1}, 50);
}

Test(arena, builds_the_same_grid_from_several_blocks_and_bands) {
    const scene_options options = {.entities = 30000, .seed = 1};
    cr_assert_eq(hash_after(&scene_arena, options, 7, 2), hash_after(&scene_arena, options, 0, 2));
}

Test(churn, has_one_hash_at_any_worker_count) {
    expect_one_hash(&scene_churn, (scene_options){.entities = 2003, .seed = 1, .share = 0.1}, 20);
}

Test(churn, has_one_hash_when_every_entity_of_a_large_world_changes) {
    expect_one_hash(&scene_churn, (scene_options){.entities = 20000, .seed = 1, .share = 1}, 3);
}

static size_t pairs_to(weft_relation relation, weft_entity source, weft_entity target) {
    size_t count = 0;
    for (weft_pairs p = weft_pairs_of(room.world, relation, source, 0); weft_pairs_next(&p);) {
        cr_assert_eq(p.target, target);
        count++;
    }
    return count;
}

static void expect_pairs_as_ordered(weft_ctx *ctx, const weft_view *view) {
    const churn_scene *const churn = weft_ctx_user(ctx);
    const churn_orders *const orders = WEFT_READ(view, churn_orders, 0);
    WEFT_EACH_ROW(view, i) {
        cr_assert_eq(pairs_to(churn->commands, weft_view_entity(view, i), orders[i].escort), 1);
        cr_assert_eq(pairs_to(churn->opposes, weft_view_entity(view, i), orders[i].rival), 1);
    }
}

Test(churn, keeps_its_entities_and_pairs_and_changes_the_share_that_it_is_given) {
    enum { ENTITIES = 8000, TICKS = 20 };
    open_room(&scene_churn, (scene_options){.entities = ENTITIES, .seed = 1, .share = 0.25}, 2);
    const churn_scene *const churn = room.state;
    weft_query *const leaders =
        weft_query_create(room.world, &(weft_query_desc){.terms = {weft_reads(churn->orders)}});
    for (int n = 0; n < TICKS; n++) {
        tick(1);
        cr_assert_eq(weft_world_count(room.world), ENTITIES);
        cr_assert_eq(weft_query_count(leaders), ENTITIES / CHURN_GROUP);
        cr_assert_eq(weft_query_each(leaders, expect_pairs_as_ordered, room.state), WEFT_OK);
    }
    // A replacement or a new rival takes several commands, so a change takes 1.425 on average.
    const weft_world_stats *const stats = weft_world_get_stats(room.world);
    cr_assert_float_eq((double)stats->commands_applied / (ENTITIES * TICKS), 0.25 * 1.425, 0.01);
    cr_assert_eq(stats->commands_dropped, 0);
    cr_assert_gt(report_of("watch health")->rows, 0);
    cr_assert_lt(report_of("watch health")->rows, ENTITIES / 4);
    close_room();
}

Test(costly, has_one_hash_at_any_worker_count) {
    expect_one_hash(&scene_costly, (scene_options){.entities = 200, .cost = 10}, 3);
}

Test(synthetic, has_one_hash_at_any_worker_count) {
    expect_one_hash(&scene_synthetic,
                    (scene_options){.entities = 500, .cost = 2, .systems = 12, .conflicts = 0.3},
                    3);
}

Test(synthetic, conflicts_decide_the_batches) {
    for (uint32_t conflicts = 0; conflicts <= 1; conflicts++) {
        open_room(&scene_synthetic,
                  (scene_options){.entities = 9, .cost = 1, .systems = 40, .conflicts = conflicts},
                  2);
        tick(1);
        cr_assert_eq(weft_sched_last_tick(room.sched)->batches, conflicts ? 40 : 1);
        close_room();
    }
}

Test(arena, starts_with_exactly_the_entities_asked_for_and_runs_however_few) {
    for (uint64_t entities = 1; entities <= 24; entities++) {
        open_arena(entities, 0);
        cr_assert_eq(weft_world_count(room.world), entities);
        tick(45);
        close_room();
    }
}

Test(arena, factions_move_in_one_batch_and_only_the_comet_forces_the_fallback) {
    open_arena(1000, 2);
    for (int i = 0; i < 50; i++) {
        tick(1);
        cr_assert_eq(weft_sched_last_tick(room.sched)->fell_back, i == ARENA_COMET_TICK, "tick %d",
                     i);
    }
    cr_assert_eq(report_of("move red")->batch, report_of("move blue")->batch);
    close_room();
}

Test(arena, replaces_about_one_entity_in_a_hundred_at_a_steady_population) {
    enum { ENTITIES = 2000, TICKS = 400 };
    open_arena(ENTITIES, 0);
    weft_reader *const spent = weft_reader_create(room.world, weft_consumes_removed(arena->shot));
    size_t replaced = 0;
    for (int i = 0; i < TICKS; i++) {
        tick(1);
        replaced += weft_reader_take(spent, sizeof(Shot)).count;
        cr_assert(labs((long)weft_world_count(room.world) - ENTITIES) < ENTITIES / 8, "tick %d", i);
    }
    cr_assert_float_eq((double)replaced / TICKS / ENTITIES, 0.01, 0.002);
    close_room();
}

Test(arena, every_system_has_work_and_the_books_balance) {
    open_arena(3000, 2);
    uint32_t idle = (1u << weft_sched_count(room.sched)) - 1;
    size_t fewest_pickups = SIZE_MAX;
    for (int i = 0; i < 120; i++) {
        tick(1);
        for (size_t index = 0; index < weft_sched_count(room.sched); index++) {
            const weft_system_report *const system = weft_sched_system_at(room.sched, index);
            if (system->outcome == WEFT_RAN && (system->rows || !system->query_count))
                idle &= ~(1u << index);
        }
        const size_t pickups = COUNT(weft_required(arena->pickup));
        if (pickups < fewest_pickups) fewest_pickups = pickups;
    }
    cr_assert_eq(idle, 1, "only \"take input\" should be idle, not %x", idle);
    cr_assert(fewest_pickups < 150 && fewest_pickups > 135, "pickups are parked, and come back");
    const Census *const census = WEFT_EDIT_RESOURCE(room.world, Census, arena->census);
    const Score *const score = WEFT_EDIT_RESOURCE(room.world, Score, arena->score);
    for (int faction = 0; faction < FACTIONS; faction++) {
        cr_assert_eq(census->ships[faction], COUNT(weft_required(arena->faction[faction])));
        cr_assert_gt(score->points[faction], 0);
    }
    cr_assert_eq(census->ships[RED] + census->ships[BLUE], 900);
    cr_assert_eq(COUNT(weft_required(arena->turret)), 900, "each wreck took its turret with it");
    cr_assert_gt(count_of(weft_toggles(arena->shield), weft_disabled(arena->shield)), 0);
    close_room();
}

typedef struct sighting {
    arena_vec position, aim;
    bool red;
} sighting;
static sighting sightings[9000];
static size_t sighting_count;

static void sight(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const arena_vec *const position = WEFT_READ(view, arena_vec, 0);
    const Target *const target = WEFT_READ(view, Target, 1);
    WEFT_EACH_ROW(view, i) {
        sightings[sighting_count++] =
            (sighting){position[i], target[i].aim, weft_view_has(view, 2, i)};
    }
}

static void halt(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    arena_vec *const velocity = WEFT_WRITE(view, arena_vec, 0);
    WEFT_EACH_ROW(view, i) velocity[i] = (arena_vec){0, 0};
}

static arena_vec aim_by_search(const sighting *ship) {
    arena_vec nearest = {0, 0};
    float least = SENSOR_RANGE * SENSOR_RANGE;
    for (const sighting *other = sightings; other < sightings + sighting_count; other++) {
        const arena_vec offset = vec_sub(other->position, ship->position);
        if (other->red == ship->red || vec_square(offset) >= least) continue;
        least = vec_square(offset);
        nearest = offset;
    }
    return vec_unit(nearest);
}

Test(arena, the_grid_finds_the_enemy_that_a_full_search_does) {
    open_arena(30000, 2);
    weft_sched_set_enabled(room.sched, weft_sched_find(room.sched, "take hits"), false);
    weft_query_each(
        weft_query_create(room.world, &(weft_query_desc){.terms = {weft_writes(arena->velocity)}}),
        halt, NULL);
    cr_assert_eq(weft_sched_tick(room.sched, 0), WEFT_OK);
    const weft_query_desc ships = {.terms = {weft_reads(arena->position), weft_reads(arena->target),
                                             weft_optional_reads(arena->faction[RED])}};
    weft_query_each(weft_query_create(room.world, &ships), sight, NULL);
    cr_assert_eq(sighting_count, 9000);
    for (size_t i = 0; i < sighting_count; i += 30) {
        cr_assert_eq(vec_square(vec_sub(sightings[i].aim, aim_by_search(&sightings[i]))), 0);
    }
    close_room();
}

Test(arena, steady_ticks_allocate_nothing) {
    chunk_size = 0; // In tiny ones, the shots' chance highs would keep needing one more.
    for (uint32_t workers = 0; workers <= 2; workers++) {
        open_arena(2000, workers);
        tick(300);
        const size_t calls = room.memory.calls;
        tick(100);
        cr_assert_eq(room.memory.calls, calls, "%zu calls on %u workers", room.memory.calls - calls,
                     workers);
        close_room();
    }
}

static void send(uint32_t player, uint32_t action, float x, float y) {
    const arena_input input = {player, action, {x, y}};
    cr_assert_eq(weft_emit(room.world, arena->input, &input, sizeof input), WEFT_OK);
}

Test(arena, a_player_joins_steers_fires_and_leaves) {
    open_arena(1, 2);
    send(8, ARENA_JOIN, 0, 0);
    send(8, ARENA_JOIN, 0, 0);
    send(8, ARENA_STEER, 0, 50);
    tick(120);
    const weft_entity ship = arena_player_ship(arena, 8);
    cr_assert(ship && !arena_player_ship(arena, 9));
    cr_assert_eq(COUNT(weft_tagged(arena->piloted)), 1);
    cr_assert_float_eq(WEFT_GET(room.world, ship, arena_vec, arena->velocity)->y, SHIP_SPEED, 0.1);

    for (int i = 0; i < 5; i++) send(8, ARENA_FIRE, 1, 0);
    tick(1);
    cr_assert_eq(COUNT(weft_required(arena->shot)), 1);
    weft_entity near[8];
    cr_assert(arena_near(arena, ship, 0, near, 8) == 1 && near[0] == ship);
    cr_assert_eq(arena_near(arena, ship, SENSOR_RANGE, near, 8), 4, "two ships, a shot, a comet");
    cr_assert_eq(arena_near(arena, ship, SENSOR_RANGE, near, 2), 2);

    send(8, ARENA_LEAVE, 0, 0);
    tick(1);
    cr_assert(!arena_player_ship(arena, 8) && !weft_alive(room.world, ship));
    cr_assert_eq(COUNT(weft_required(arena->turret)), 0);
    cr_assert_eq(arena_near(arena, ship, SENSOR_RANGE, near, 8), 0);
    close_room();
}

Test(arena, a_wrecked_player_keeps_their_ship) {
    open_arena(100, 2);
    send(1, ARENA_JOIN, 0, 0);
    tick(1);
    const weft_entity ship = arena_player_ship(arena, 1);
    WEFT_EDIT(room.world, ship, Health, arena->health)->points = -100;
    tick(1);
    cr_assert_eq(WEFT_GET(room.world, ship, Health, arena->health)->points, FULL_HEALTH);
    close_room();
}

static uint64_t hash_with_full_roster(bool nonsense) {
    open_arena(100, 2);
    for (uint32_t player = 0; player < ARENA_MAX_PLAYERS; player++) send(player, ARENA_JOIN, 0, 0);
    send(5, ARENA_STEER, 1, 0);
    if (nonsense) {
        for (uint32_t action = 0; action < 6; action++) send(UINT32_MAX, action, 1, 1);
        send(5, 99, 1, 1);
        send(5, ARENA_STEER, NAN, 0);
        send(5, ARENA_FIRE, 3e38f, INFINITY);
        send(5, ARENA_FIRE, 0, 0);
    }
    tick(3);
    return close_room();
}

Test(arena, input_that_makes_no_sense_changes_nothing) {
    cr_assert_eq(hash_with_full_roster(true), hash_with_full_roster(false));
}

Test(trees, give_the_known_answers) {
    weft_pool *const pool = weft_pool_create(&(weft_pool_desc){.workers = 3});
    cr_assert_eq(tree_fib(pool, 18), 2584);
    cr_assert_eq(tree_skynet(pool, 3), 999 * 1000 / 2);
    cr_assert_eq(tree_nqueens(pool, 8), 92);
    weft_pool_destroy(pool);
}

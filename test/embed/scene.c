// The scene's systems. Each mixes what it sees into the world, so any change of order shows.
#include "test/embed/scene.h"

#include <string.h>
#include <xxhash.h>

enum { OUTER_RANGES = 6, INNER_RANGES = 5 };

static uint64_t mix(uint64_t into, uint64_t value) {
    return XXH64(&value, sizeof value, into);
}

static void stir(weft_ctx *ctx, const weft_view *view) {
    uint64_t *values = WEFT_WRITE(view, uint64_t, 0);
    WEFT_EACH_ROW(view, i) values[i] += weft_ctx_random(ctx, weft_view_entity(view, i), 0);
}

static void blend(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const uint64_t *from = WEFT_READ(view, uint64_t, 1);
    WEFT_EACH_ROW(view, i) {
        if (from[i] % 3) continue;
        uint64_t *to = WEFT_WRITE_ROW(view, uint64_t, 0, i);
        *to = mix(*to, from[i]);
    }
}

static void churn(weft_ctx *ctx, const weft_view *view) {
    const scene *s = weft_ctx_user(ctx);
    const uint64_t *load = WEFT_READ(view, uint64_t, 0);
    WEFT_EACH_ROW(view, i) {
        WEFT_EMIT(ctx, s->sparks, load[i]);
        if (load[i] % 16 != 1) continue;
        weft_cmd_despawn(ctx, weft_view_entity(view, i));
        WEFT_CMD_SPAWN(ctx, WEFT_VALUE(s->heat, load[i]), weft_zeroed(s->load),
                       weft_zeroed(s->wear));
    }
}

static void inner_range(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    const scene *s = weft_ctx_user(ctx);
    WEFT_EMIT(ctx, s->sparks, (uint64_t){mix(*(const size_t *)arg, begin + end)});
}

static void outer_range(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)end, (void)arg;
    CHECK_OK(weft_ctx_for(ctx, INNER_RANGES, 1, inner_range, &begin));
}

static void nest(weft_ctx *ctx) {
    CHECK_OK(weft_ctx_for(ctx, OUTER_RANGES, 1, outer_range, NULL));
    CHECK_OK(weft_ctx_pass(ctx, &(weft_pass_desc){.each = stir, .parallel = true}));
}

static void tally(weft_ctx *ctx) {
    const scene *s = weft_ctx_user(ctx);
    const weft_events sparks = weft_ctx_events(ctx, s->sparks, sizeof(uint64_t));
    uint64_t *total = WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, s->total);
    CHECK(sparks.count >= OUTER_RANGES * INNER_RANGES);
    *total = XXH64(sparks.values, sparks.count * sizeof(uint64_t), *total);
}

static void weigh(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const uint64_t *values = WEFT_READ(view, uint64_t, 0);
    uint64_t *partial = WEFT_PARTIAL(view, uint64_t);
    WEFT_EACH_ROW(view, i) *partial = mix(*partial, values[i]);
}

static void fold(void *total, const void *partial, void *user) {
    (void)user;
    *(uint64_t *)total = mix(*(uint64_t *)total, *(const uint64_t *)partial);
}

static void keep_weight(weft_ctx *ctx, const void *weight) {
    const scene *s = weft_ctx_user(ctx);
    fold(WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, s->total), weight, NULL);
}

static void draw(weft_ctx *ctx) {
    const scene *s = weft_ctx_user(ctx);
    CHECK(pthread_equal(pthread_self(), s->ticker));
    fold(WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, s->frame),
         WEFT_CTX_RESOURCE(ctx, uint64_t, s->total), NULL);
}

static void keep_house(weft_ctx *ctx) {
    const scene *s = weft_ctx_user(ctx);
    CHECK_OK(weft_ctx_for(ctx, OUTER_RANGES, 1, outer_range, NULL));
    if (weft_ctx_tick(ctx) != SCENE_FALLBACK_TICK) return;
    CHECK(WEFT_SPAWN(weft_ctx_world(ctx), weft_zeroed(s->heat), weft_zeroed(s->scar)));
}

#define SYSTEM(s, ...)                                                                             \
    CHECK(weft_sched_add((s)->sched, &(weft_system_desc){.user = (s), __VA_ARGS__}).id)

static void add_systems(scene *s) {
    SYSTEM(s, .name = "heat", .query = {weft_writes(s->heat)}, .each = stir, .parallel = true);
    SYSTEM(s, .name = "load", .query = {weft_writes(s->load), weft_reads(s->heat)}, .each = blend,
           .parallel = true);
    SYSTEM(s, .name = "nest", .query = {weft_writes(s->wear)}, .run = nest, .hosted = true,
           .access = {weft_emits(s->sparks)});
    SYSTEM(s, .name = "churn", .query = {weft_reads(s->load)}, .each = churn, .parallel = true,
           .changed = {s->load}, .access = {weft_emits(s->sparks)});
    SYSTEM(s, .name = "tally", .run = tally,
           .access = {weft_consumes(s->sparks), weft_writes_resource(s->total)});
    SYSTEM(s, .name = "draw", .run = draw, .pinned = true,
           .access = {weft_reads_resource(s->total), weft_writes_resource(s->frame)});
    SYSTEM(s, .name = "house", .run = keep_house, .exclusive = true);
    SYSTEM(s, .name = "wear", .stage = WEFT_STAGE_POST_UPDATE, .each = blend, .parallel = true,
           .query = {weft_writes(s->wear), weft_reads(s->load)}, .grain = 3, .every = 2);
    SYSTEM(s, .name = "weigh", .stage = WEFT_STAGE_POST_UPDATE, .each = weigh, .parallel = true,
           .query = {weft_reads(s->heat)}, .access = {weft_writes_resource(s->total)},
           .reduce = {sizeof(uint64_t), fold, keep_weight});
}

void scene_open(scene *s, uint64_t seed, weft_sched_desc desc) {
    memset(s, 0, sizeof *s);
    s->ticker = pthread_self();
    s->world = weft_world_create(&(weft_world_desc){.allocator = test_allocator_hooks(&s->memory),
                                                    .diagnostics = recorder_hooks(&s->log),
                                                    .seed = seed,
                                                    .chunk_size = FIXTURE_CHUNK_SIZE});
    s->heat = weft_component_register_plain(s->world, "Heat", sizeof(uint64_t), 0);
    s->load = weft_component_register_plain(s->world, "Load", sizeof(uint64_t), 0);
    s->wear = weft_component_register_plain(s->world, "Wear", sizeof(uint64_t), 0);
    s->scar = weft_component_register_plain(s->world, "Scar", sizeof(uint64_t), 0);
    s->total = weft_resource_register_plain(s->world, "Total", sizeof(uint64_t), 0);
    s->frame = weft_resource_register_plain(s->world, "Frame", sizeof(uint64_t), 0);
    s->sparks = weft_queue_register_plain(s->world, "Spark", sizeof(uint64_t), 0);
    const weft_value values[] = {weft_zeroed(s->heat), weft_zeroed(s->load), weft_zeroed(s->wear)};
    CHECK_OK(weft_spawn_many(s->world, MANY, values, 3, NULL));
    desc.always_spread = true;
    s->sched = weft_sched_create(s->world, &desc);
    CHECK(s->sched);
    add_systems(s);
}

void scene_note(scene *s, weft_status status) {
    CHECK_OK(status);
    const weft_tick_report *tick = weft_sched_last_tick(s->sched);
    s->digest = mix(mix(s->digest, weft_world_hash(s->world)), weft_world_stamp(s->world));
    s->digest = mix(mix(s->digest, tick->commands_applied), tick->systems_skipped);
    for (size_t i = 0; i < weft_sched_count(s->sched); i++) {
        const weft_system_report *system = weft_sched_system_at(s->sched, i);
        s->digest = mix(mix(s->digest, system->outcome), system->rows);
    }
}

void scene_tick(scene *s, int times) {
    s->ticker = pthread_self();
    while (times--) scene_note(s, weft_sched_tick(s->sched, 1.0));
}

uint64_t scene_close(scene *s) {
    CHECK(weft_world_get_stats(s->world)->commands_applied > 0);
    weft_sched_destroy(s->sched);
    weft_world_destroy(s->world);
    CHECK_EQ(s->log.count, 0);
    CHECK(test_allocator_clean(&s->memory));
    return s->digest;
}

uint64_t scene_linear_digest(uint64_t seed) {
    scene s;
    scene_open(&s, seed, (weft_sched_desc){.linear = true});
    scene_tick(&s, SCENE_TICKS);
    return scene_close(&s);
}

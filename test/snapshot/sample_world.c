// Whatever a system reads reaches the Ledger, so state that a restore misses shows in the hash.
#define _POSIX_C_SOURCE 200809L
#include "test/snapshot/sample_world.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

atomic_long sample_world_names, sample_world_hook_fails;

static bool hook_works(void) {
    return sample_world_hook_fails <= 0 || --sample_world_hook_fails > 0;
}

Name sample_world_name(const char *text) {
    return (Name){strdup(text)};
}

static void attach_name(void *value, weft_entity entity, void *user) {
    (void)value, (void)entity, (void)user;
    sample_world_names++;
}

static void detach_name(void *value, weft_entity entity, void *user) {
    (void)entity, (void)user;
    free(((Name *)value)->text);
    sample_world_names--;
}

static bool load_name(void *value, const void *bytes, size_t size, void *user) {
    (void)user;
    if (!hook_works()) return false;
    ((Name *)value)->text = size ? strndup(bytes, size) : NULL;
    sample_world_names++;
    return true;
}

static size_t length_of(const Name *name) {
    return name->text ? strlen(name->text) : 0;
}

static bool copy_name(void *to, const void *from, void *user) {
    return load_name(to, ((const Name *)from)->text, length_of(from), user);
}

static bool save_name(const void *value, const weft_sink *sink, void *user) {
    (void)user;
    return hook_works() && sink->write(sink->user, ((const Name *)value)->text, length_of(value));
}

static void register_nth(sample_world *sw, int nth) {
    weft_world *const world = sw->world;
    weft_component_desc name = {WEFT_LAYOUT(Name),        .on_attach = attach_name,
                                .on_detach = detach_name, .copy = copy_name,
                                .save = save_name,        .load = load_name};
    const weft_component_desc body = {WEFT_LAYOUT(Body),
                                      .fields = {WEFT_FIELD(Body, kind, WEFT_U8),
                                                 WEFT_FIELD(Body, position, WEFT_F32),
                                                 WEFT_FIELD(Body, buddy, WEFT_ENTITY)}};
    const weft_component_desc cache = {.name = "Cache", .size = 8, .transient = true};
    const weft_queue_desc hits = {.name = "Hit", .size = 8, .capacity = 24};
    const weft_relation_desc follows = {.name = "Follows", .size = sizeof(int32_t)};
    const weft_relation_desc child_of = {.name = "ChildOf", .despawn_sources = true};
    switch (nth) {
    case 0: sw->body = weft_component_register(world, &body); break;
    case 1: sw->name = weft_component_register(world, &name); break;
    case 2: sw->count = weft_component_register_plain(world, "Count", 8, 0); break;
    case 3: sw->cache = weft_component_register(world, &cache); break;
    case 4: sw->mark = weft_component_register_plain(world, "Mark", 0, 0); break;
    case 5: sw->tags[0] = weft_tag_named(world, "red"); break;
    case 6: sw->tags[1] = weft_tag_named(world, "green"); break;
    case 7: sw->tags[2] = weft_tag_named(world, "blue"); break;
    case 8: sw->ledger = weft_resource_register_plain(world, "Ledger", 8, 0); break;
    case 9: name.name = "Motto", sw->motto = weft_resource_register(world, &name); break;
    case 10: sw->hits = weft_queue_register(world, &hits); break;
    case 11: sw->pings = weft_queue_register_plain(world, "Ping", 0, 0); break;
    case 12: sw->follows = weft_relation_register(world, &follows); break;
    default: sw->child_of = weft_relation_register(world, &child_of); break;
    }
}

enum { REGISTRATIONS = 14 };

static void fold(weft_ctx *ctx, uint64_t number) {
    uint64_t *const ledger =
        WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, ((sample_world *)weft_ctx_user(ctx))->ledger);
    *ledger = XXH64(&number, sizeof number, *ledger);
}

static void drift(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        const uint64_t dice = weft_ctx_random(ctx, weft_view_entity(view, i), 0);
        if (dice % 8 == 0) WEFT_WRITE_ROW(view, Body, 0, i)->position[dice >> 8 & 1] += 1;
    }
}

static void flicker(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        const uint64_t dice = weft_ctx_random(ctx, weft_view_entity(view, i), 0) % 16;
        if (dice == 0) weft_view_disable(view, 0, i);
        if (dice > 10) weft_view_enable(view, 0, i);
    }
}

static void churn_one(weft_ctx *ctx, const sample_world *sw, weft_entity entity,
                      weft_entity other) {
    const uint64_t dice = weft_ctx_random(ctx, entity, 0);
    const int32_t weight = (int32_t)(dice >> 40);
    switch (dice % 64) {
    case 0: weft_cmd_despawn(ctx, entity); break;
    case 1:
    case 2:
        WEFT_CMD_SPAWN(ctx, WEFT_VALUE(sw->body, (Body){.buddy = entity}), weft_zeroed(sw->count));
        break;
    case 3:
        weft_cmd_set(
            ctx, entity,
            WEFT_VALUE(sw->name, (Name){sample_world_name(dice & 64 ? "ant" : "bee").text}));
        break;
    case 4: weft_cmd_remove(ctx, entity, sw->name); break;
    case 5: weft_cmd_add(ctx, entity, dice & 64 ? sw->mark : sw->cache); break;
    case 6: weft_cmd_remove(ctx, entity, dice & 64 ? sw->mark : sw->cache); break;
    case 7: weft_cmd_tag_add(ctx, entity, sw->tags[dice / 64 % 3]); break;
    case 8: weft_cmd_tag_remove(ctx, entity, sw->tags[dice / 64 % 3]); break;
    case 9: weft_cmd_relate(ctx, sw->follows, entity, other, &weight, sizeof weight); break;
    case 10: weft_cmd_relate(ctx, sw->child_of, entity, other, NULL, 0); break;
    case 11: weft_cmd_set_active(ctx, entity, dice & 448); break;
    case 12: weft_cmd_set(ctx, entity, WEFT_VALUE(sw->count, (int64_t){weight})); break;
    case 13: weft_ctx_emit(ctx, sw->pings, &dice, 0); break;
    case 14:
    case 15: WEFT_EMIT(ctx, sw->hits, dice); break;
    default: break;
    }
}

static void churn(weft_ctx *ctx, const weft_view *view) {
    const weft_entity first = weft_view_entity(view, weft_view_row(view, 0));
    WEFT_EACH_ROW(view, i) churn_one(ctx, weft_ctx_user(ctx), weft_view_entity(view, i), first);
}

static void watch(weft_ctx *ctx, const weft_view *view) {
    const sample_world *const sw = weft_ctx_user(ctx);
    WEFT_EACH_ROW(view, i) {
        const weft_entity entity = weft_view_entity(view, i);
        fold(ctx, entity * 4 + weft_view_is_new(view, i) * 2 + weft_view_was_written(view, i));
        fold(ctx, weft_ctx_stamp(ctx, entity, sw->count) + ++*WEFT_EDIT_LOCALS(ctx, uint64_t));
        for (weft_pairs pairs = weft_ctx_pairs_of(ctx, sw->follows, 0, entity);
             weft_pairs_next(&pairs);) {
            fold(ctx, pairs.source);
        }
    }
}

static void listen(weft_ctx *ctx) {
    const sample_world *const sw = weft_ctx_user(ctx);
    const weft_events hits = weft_ctx_events(ctx, sw->hits, sizeof(uint64_t));
    for (size_t i = 0; i < hits.count; i++) fold(ctx, ((const uint64_t *)hits.values)[i]);
    fold(ctx, hits.lost);
    fold(ctx, weft_ctx_events(ctx, sw->pings, 0).count);
    const double elapsed = weft_ctx_elapsed(ctx); // A fuzzed file may hold any.
    fold(ctx, elapsed >= 0 && elapsed < 1e12 ? (uint64_t)(elapsed * 1024) : 0);
}

static void read_removals(weft_ctx *ctx) {
    const weft_events gone =
        weft_ctx_removed(ctx, ((sample_world *)weft_ctx_user(ctx))->name, sizeof(Name));
    for (size_t i = 0; i < gone.count; i++) {
        fold(ctx, gone.entities[i] + length_of((const Name *)gone.values + i));
    }
}

static void count_entry(weft_ctx *ctx, weft_entity entity) {
    sample_world *const sw = weft_ctx_user(ctx);
    sw->members += entity != 0;
    sw->hook_calls++;
}

static void count_exit(weft_ctx *ctx, weft_entity entity) {
    sample_world *const sw = weft_ctx_user(ctx);
    sw->members -= entity != 0;
    sw->hook_calls++;
}

static void recount(weft_ctx *ctx) {
    sample_world *const sw = weft_ctx_user(ctx);
    sw->members = (int64_t)weft_ctx_count(ctx, NULL);
    sw->restores++;
}

static void add_systems(sample_world *sw) {
    const weft_term ledger = weft_writes_resource(sw->ledger);
    weft_system_desc systems[] = {
        {.name = "listen",
         .run = listen,
         .every = 4,
         .access = {ledger, weft_consumes(sw->hits), weft_receives(sw->pings)}},
        {.name = "watch",
         .each = watch,
         .every = 3,
         .locals_size = sizeof(uint64_t),
         .query = {weft_reads(sw->body), weft_required(sw->count)},
         .changed = {sw->body},
         .access = {ledger, weft_reads_stamp(sw->count), weft_reads_relation(sw->follows)}},
        {.name = "mourn",
         .run = read_removals,
         .every = 2,
         .access = {ledger, weft_consumes_removed(sw->name)}},
        {.name = "drift",
         .each = drift,
         .parallel = true,
         .query = {weft_writes(sw->body)},
         .on_enter = count_entry,
         .on_exit = count_exit,
         .on_restore = recount},
        {.name = "flicker", .each = flicker, .parallel = true, .query = {weft_toggles(sw->count)}},
        {.name = "churn",
         .each = churn,
         .parallel = true,
         .query = {weft_required(sw->body)},
         .access = {weft_emits(sw->hits), weft_emits(sw->pings)}},
    };
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        systems[i].user = sw;
        const weft_system added = weft_sched_add(sw->sched, &systems[i]);
        assert(added.id);
    }
}

void sample_world_open(sample_world *sw, sample_world_desc desc) {
    if (!desc.world.chunk_size) desc.world.chunk_size = 512;
    *sw = (sample_world){.world = weft_world_create(&desc.world)};
    assert(sw->world);
    for (int i = 0; i < REGISTRATIONS; i++) {
        register_nth(sw, desc.reversed ? REGISTRATIONS - 1 - i : i);
    }
    weft_sched_desc sched = {.linear = !desc.workers, .always_spread = true};
    if (desc.workers) {
        sw->pool = weft_pool_create(&(weft_pool_desc){.workers = desc.workers});
        sched.executor = weft_pool_executor(sw->pool);
    }
    sw->sched = weft_sched_create(sw->world, &sched);
    if (!desc.no_systems) add_systems(sw);
}

void sample_world_close(sample_world *sw) {
    weft_sched_destroy(sw->sched);
    if (sw->pool) weft_pool_destroy(sw->pool);
    weft_world_destroy(sw->world);
    assert(sw->members == 0);
}

weft_entity sample_world_spawn(sample_world *sw, int64_t number) {
    Body body;
    memset(&body, (int)sw->body.id + 1, sizeof body); // Junk for the padding.
    body.kind = (uint8_t)number;
    body.position[0] = body.position[1] = (float)number;
    body.buddy = 0;
    return WEFT_SPAWN(sw->world, WEFT_VALUE(sw->body, body), WEFT_VALUE(sw->count, number));
}

void sample_world_populate(sample_world *sw, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const weft_entity entity = sample_world_spawn(sw, i);
        if (i % 3 == 0)
            weft_set(sw->world, entity,
                     WEFT_VALUE(sw->name, (Name){sample_world_name("cat").text}));
        if (i % 5 == 0) weft_tag_add(sw->world, entity, sw->tags[i % 3]);
    }
}

void sample_world_make_saved_state(sample_world *sw, weft_entity entities[6]) {
    weft_world *const world = sw->world;
    weft_sched_tick(sw->sched, 0.25);
    weft_sched_tick(sw->sched, 0.25);
    for (int i = 0; i < 6; i++) entities[i] = sample_world_spawn(sw, i + 10);
    WEFT_EDIT(world, entities[0], Body, sw->body)->buddy = entities[1];
    weft_set(world, entities[1], WEFT_VALUE(sw->name, (Name){sample_world_name("otter").text}));
    weft_set(world, entities[5], WEFT_VALUE(sw->name, (Name){sample_world_name("dodo").text}));
    weft_set(world, entities[2], WEFT_VALUE(sw->cache, (int64_t){99}));
    weft_add(world, entities[2], sw->mark);
    weft_disable(world, entities[2], sw->count);
    weft_set_active(world, entities[3], false);
    weft_tag_add(world, entities[3], sw->tags[0]);
    weft_tag_add(world, entities[3], sw->tags[2]);
    weft_relate(world, sw->follows, entities[0], entities[1], &(int32_t){-7}, sizeof(int32_t));
    weft_relate(world, sw->child_of, entities[2], entities[1], NULL, 0);
    weft_despawn(world, entities[5]);
    weft_despawn(world, entities[4]);
    weft_emit(world, sw->hits, &(uint64_t){1234}, sizeof(uint64_t));
    weft_emit(world, sw->pings, NULL, 0);
    *WEFT_EDIT_RESOURCE(world, uint64_t, sw->ledger) = 0x0102030405060708;
    *WEFT_EDIT_RESOURCE(world, Name, sw->motto) = sample_world_name("onward");
}

void sample_world_reseal(unsigned char *bytes, size_t size) {
    if (size < 8) return;
    const uint64_t checksum = XXH64(bytes, size - 8, 0);
    for (size_t i = 0; i < 8; i++) bytes[size - 8 + i] = (unsigned char)(checksum >> 8 * i);
}

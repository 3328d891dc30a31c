// Whatever a system reads reaches the Ledger, so state that a restore misses shows in the hash.
#define _POSIX_C_SOURCE 200809L
#include "test/snapshot/zoo.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

atomic_long zoo_names, zoo_hook_fails;

static bool hook_works(void) {
    return zoo_hook_fails <= 0 || --zoo_hook_fails > 0;
}

Name zoo_name(const char *text) {
    return (Name){strdup(text)};
}

static void attach_name(void *value, weft_entity entity, void *user) {
    (void)value, (void)entity, (void)user;
    zoo_names++;
}

static void detach_name(void *value, weft_entity entity, void *user) {
    (void)entity, (void)user;
    free(((Name *)value)->text);
    zoo_names--;
}

static bool load_name(void *value, const void *bytes, size_t size, void *user) {
    (void)user;
    if (!hook_works()) return false;
    ((Name *)value)->text = size ? strndup(bytes, size) : NULL;
    zoo_names++;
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

static void register_nth(zoo *z, int nth) {
    weft_world *const world = z->world;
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
    case 0: z->body = weft_component_register(world, &body); break;
    case 1: z->name = weft_component_register(world, &name); break;
    case 2: z->count = weft_component_register_plain(world, "Count", 8, 0); break;
    case 3: z->cache = weft_component_register(world, &cache); break;
    case 4: z->mark = weft_component_register_plain(world, "Mark", 0, 0); break;
    case 5: z->tags[0] = weft_tag_named(world, "red"); break;
    case 6: z->tags[1] = weft_tag_named(world, "green"); break;
    case 7: z->tags[2] = weft_tag_named(world, "blue"); break;
    case 8: z->ledger = weft_resource_register_plain(world, "Ledger", 8, 0); break;
    case 9: name.name = "Motto", z->motto = weft_resource_register(world, &name); break;
    case 10: z->hits = weft_queue_register(world, &hits); break;
    case 11: z->pings = weft_queue_register_plain(world, "Ping", 0, 0); break;
    case 12: z->follows = weft_relation_register(world, &follows); break;
    default: z->child_of = weft_relation_register(world, &child_of); break;
    }
}

enum { REGISTRATIONS = 14 };

static void fold(weft_ctx *ctx, uint64_t number) {
    uint64_t *const ledger =
        WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, ((zoo *)weft_ctx_user(ctx))->ledger);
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

static void churn_one(weft_ctx *ctx, const zoo *z, weft_entity entity, weft_entity other) {
    const uint64_t dice = weft_ctx_random(ctx, entity, 0);
    const int32_t weight = (int32_t)(dice >> 40);
    switch (dice % 64) {
    case 0: weft_cmd_despawn(ctx, entity); break;
    case 1:
    case 2:
        WEFT_CMD_SPAWN(ctx, WEFT_VALUE(z->body, (Body){.buddy = entity}), weft_zeroed(z->count));
        break;
    case 3:
        weft_cmd_set(ctx, entity,
                     WEFT_VALUE(z->name, (Name){zoo_name(dice & 64 ? "ant" : "bee").text}));
        break;
    case 4: weft_cmd_remove(ctx, entity, z->name); break;
    case 5: weft_cmd_add(ctx, entity, dice & 64 ? z->mark : z->cache); break;
    case 6: weft_cmd_remove(ctx, entity, dice & 64 ? z->mark : z->cache); break;
    case 7: weft_cmd_tag_add(ctx, entity, z->tags[dice / 64 % 3]); break;
    case 8: weft_cmd_tag_remove(ctx, entity, z->tags[dice / 64 % 3]); break;
    case 9: weft_cmd_relate(ctx, z->follows, entity, other, &weight, sizeof weight); break;
    case 10: weft_cmd_relate(ctx, z->child_of, entity, other, NULL, 0); break;
    case 11: weft_cmd_set_active(ctx, entity, dice & 448); break;
    case 12: weft_cmd_set(ctx, entity, WEFT_VALUE(z->count, (int64_t){weight})); break;
    case 13: weft_ctx_emit(ctx, z->pings, &dice, 0); break;
    case 14:
    case 15: WEFT_EMIT(ctx, z->hits, dice); break;
    default: break;
    }
}

static void churn(weft_ctx *ctx, const weft_view *view) {
    const weft_entity first = weft_view_entity(view, weft_view_row(view, 0));
    WEFT_EACH_ROW(view, i) churn_one(ctx, weft_ctx_user(ctx), weft_view_entity(view, i), first);
}

static void watch(weft_ctx *ctx, const weft_view *view) {
    const zoo *const z = weft_ctx_user(ctx);
    WEFT_EACH_ROW(view, i) {
        const weft_entity entity = weft_view_entity(view, i);
        fold(ctx, entity * 4 + weft_view_is_new(view, i) * 2 + weft_view_was_written(view, i));
        fold(ctx, weft_ctx_stamp(ctx, entity, z->count) + ++*WEFT_EDIT_LOCALS(ctx, uint64_t));
        for (weft_pairs pairs = weft_ctx_pairs_of(ctx, z->follows, 0, entity);
             weft_pairs_next(&pairs);) {
            fold(ctx, pairs.source);
        }
    }
}

static void listen(weft_ctx *ctx) {
    const zoo *const z = weft_ctx_user(ctx);
    const weft_events hits = weft_ctx_events(ctx, z->hits, sizeof(uint64_t));
    for (size_t i = 0; i < hits.count; i++) fold(ctx, ((const uint64_t *)hits.values)[i]);
    fold(ctx, hits.lost);
    fold(ctx, weft_ctx_events(ctx, z->pings, 0).count);
    const double elapsed = weft_ctx_elapsed(ctx); // A fuzzed file may hold any.
    fold(ctx, elapsed >= 0 && elapsed < 1e12 ? (uint64_t)(elapsed * 1024) : 0);
}

static void mourn(weft_ctx *ctx) {
    const weft_events gone = weft_ctx_removed(ctx, ((zoo *)weft_ctx_user(ctx))->name, sizeof(Name));
    for (size_t i = 0; i < gone.count; i++) {
        fold(ctx, gone.entities[i] + length_of((const Name *)gone.values + i));
    }
}

static void count_entry(weft_ctx *ctx, weft_entity entity) {
    zoo *const z = weft_ctx_user(ctx);
    z->members += entity != 0;
    z->hook_calls++;
}

static void count_exit(weft_ctx *ctx, weft_entity entity) {
    zoo *const z = weft_ctx_user(ctx);
    z->members -= entity != 0;
    z->hook_calls++;
}

static void recount(weft_ctx *ctx) {
    zoo *const z = weft_ctx_user(ctx);
    z->members = (int64_t)weft_ctx_count(ctx, NULL);
    z->restores++;
}

static void add_systems(zoo *z) {
    const weft_term ledger = weft_writes_resource(z->ledger);
    weft_system_desc systems[] = {
        {.name = "listen",
         .run = listen,
         .every = 4,
         .access = {ledger, weft_consumes(z->hits), weft_receives(z->pings)}},
        {.name = "watch",
         .each = watch,
         .every = 3,
         .locals_size = sizeof(uint64_t),
         .query = {weft_reads(z->body), weft_required(z->count)},
         .changed = {z->body},
         .access = {ledger, weft_reads_stamp(z->count), weft_reads_relation(z->follows)}},
        {.name = "mourn",
         .run = mourn,
         .every = 2,
         .access = {ledger, weft_consumes_removed(z->name)}},
        {.name = "drift",
         .each = drift,
         .parallel = true,
         .query = {weft_writes(z->body)},
         .on_enter = count_entry,
         .on_exit = count_exit,
         .on_restore = recount},
        {.name = "flicker", .each = flicker, .parallel = true, .query = {weft_toggles(z->count)}},
        {.name = "churn",
         .each = churn,
         .parallel = true,
         .query = {weft_required(z->body)},
         .access = {weft_emits(z->hits), weft_emits(z->pings)}},
    };
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        systems[i].user = z;
        const weft_system added = weft_sched_add(z->sched, &systems[i]);
        assert(added.id);
    }
}

void zoo_open(zoo *z, zoo_desc desc) {
    if (!desc.world.chunk_size) desc.world.chunk_size = 512;
    *z = (zoo){.world = weft_world_create(&desc.world)};
    assert(z->world);
    for (int i = 0; i < REGISTRATIONS; i++) {
        register_nth(z, desc.reversed ? REGISTRATIONS - 1 - i : i);
    }
    weft_sched_desc sched = {.linear = !desc.workers, .always_spread = true};
    if (desc.workers) {
        z->pool = weft_pool_create(&(weft_pool_desc){.workers = desc.workers});
        sched.executor = weft_pool_executor(z->pool);
    }
    z->sched = weft_sched_create(z->world, &sched);
    if (!desc.no_systems) add_systems(z);
}

void zoo_close(zoo *z) {
    weft_sched_destroy(z->sched);
    if (z->pool) weft_pool_destroy(z->pool);
    weft_world_destroy(z->world);
    assert(z->members == 0);
}

weft_entity zoo_spawn(zoo *z, int64_t number) {
    Body body;
    memset(&body, (int)z->body.id + 1, sizeof body); // Junk for the padding.
    body.kind = (uint8_t)number;
    body.position[0] = body.position[1] = (float)number;
    body.buddy = 0;
    return WEFT_SPAWN(z->world, WEFT_VALUE(z->body, body), WEFT_VALUE(z->count, number));
}

void zoo_populate(zoo *z, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const weft_entity entity = zoo_spawn(z, i);
        if (i % 3 == 0)
            weft_set(z->world, entity, WEFT_VALUE(z->name, (Name){zoo_name("cat").text}));
        if (i % 5 == 0) weft_tag_add(z->world, entity, z->tags[i % 3]);
    }
}

void zoo_sample(zoo *z, weft_entity entities[6]) {
    weft_world *const world = z->world;
    weft_sched_tick(z->sched, 0.25);
    weft_sched_tick(z->sched, 0.25);
    for (int i = 0; i < 6; i++) entities[i] = zoo_spawn(z, i + 10);
    WEFT_EDIT(world, entities[0], Body, z->body)->buddy = entities[1];
    weft_set(world, entities[1], WEFT_VALUE(z->name, (Name){zoo_name("otter").text}));
    weft_set(world, entities[5], WEFT_VALUE(z->name, (Name){zoo_name("dodo").text}));
    weft_set(world, entities[2], WEFT_VALUE(z->cache, (int64_t){99}));
    weft_add(world, entities[2], z->mark);
    weft_disable(world, entities[2], z->count);
    weft_set_active(world, entities[3], false);
    weft_tag_add(world, entities[3], z->tags[0]);
    weft_tag_add(world, entities[3], z->tags[2]);
    weft_relate(world, z->follows, entities[0], entities[1], &(int32_t){-7}, sizeof(int32_t));
    weft_relate(world, z->child_of, entities[2], entities[1], NULL, 0);
    weft_despawn(world, entities[5]);
    weft_despawn(world, entities[4]);
    weft_emit(world, z->hits, &(uint64_t){1234}, sizeof(uint64_t));
    weft_emit(world, z->pings, NULL, 0);
    *WEFT_EDIT_RESOURCE(world, uint64_t, z->ledger) = 0x0102030405060708;
    *WEFT_EDIT_RESOURCE(world, Name, z->motto) = zoo_name("onward");
}

void zoo_reseal(unsigned char *bytes, size_t size) {
    if (size < 8) return;
    const uint64_t checksum = XXH64(bytes, size - 8, 0);
    for (size_t i = 0; i < 8; i++) bytes[size - 8 + i] = (unsigned char)(checksum >> 8 * i);
}

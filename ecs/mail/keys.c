// Keys are an ordinary component, and the count of those given out is an ordinary resource, so the
// hash, snapshots and files cover both.
#include "ecs/mail/keys.h"

#include "ecs/call/ctx.h"
#include "ecs/call/random.h"
#include "ecs/call/system_state.h"
#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/core/tiling.h"
#include "ecs/storage/query.h"

#define KEY_NAME "weft.Key"
#define COUNTER_NAME "weft.KeysGiven"

static uint64_t id_named(const weft_world *world, enum kind kind, const char *name) {
    const struct type *const type = type_named(world, kind, name);
    return type ? world->registries[kind].base + type->named.index : 0;
}

static weft_resource counter_of(const weft_world *world) {
    return (weft_resource){id_named(world, KIND_RESOURCE, COUNTER_NAME)};
}

static weft_status declare(weft_world *world, struct system_state *sync, weft_term term) {
    const weft_term access[WEFT_MAX_ACCESS] = {term};
    bool structural = false;
    return weft__access_declare(world, sync, access, &structural);
}

/// Also makes room for the grant of the counter.
static weft_status declare_query(weft_world *world, struct system_state *sync) {
    if (!VEC_ROOM(&world->memory, sync->grants)) return weft__no_memory(world, "give a sync keys");
    return declare(world, sync, weft_uses_query(world->key_query));
}

static weft_status declare_counter(weft_world *world, struct system_state *sync) {
    return declare(world, sync, weft_writes_resource(counter_of(world)));
}

weft_status weft__keys_declare(weft_world *world, struct system_state *sync) {
    if (!world->key_query) return WEFT_OK;
    const weft_status status = declare_query(world, sync);
    return status ? status : declare_counter(world, sync);
}

static weft_status for_each_sync(weft_world *world,
                                 weft_status (*visit)(weft_world *, struct system_state *)) {
    weft_status status = WEFT_OK;
    for (uint32_t s = 0; s < world->scheds.count; s++) {
        const struct sched_state *const sched = world->scheds.at[s];
        for (uint32_t i = 0; !status && i < sched->systems.count; i++) {
            if (sched->systems.at[i]->sync) status = visit(world, sched->systems.at[i]);
        }
    }
    return status;
}

/// Finds a component or a resource of one number, or else registers it. Returns its id, or 0.
static uint64_t number_named(weft_world *world, enum kind kind, const char *name) {
    const struct type *const known = type_named(world, kind, name);
    if (known && known->size == sizeof(uint64_t) && !known->owns)
        return id_named(world, kind, name);
    const weft_component_desc desc = {.name = name,
                                      .size = sizeof(uint64_t),
                                      .fields = {{"value", WEFT_U64, 0, sizeof(uint64_t)}}};
    return kind == KIND_COMPONENT ? weft_component_register(world, &desc).id
                                  : weft_resource_register(world, &desc).id;
}

weft_component weft__key_type(weft_world *world) {
    return (weft_component){number_named(world, KIND_COMPONENT, KEY_NAME)};
}

/// The counter changes the hash, so it is the last step that can fail. The plans need not change at
/// once: no archetype has keys yet, and the first outdates them.
weft_component weft_key_component(weft_world *world) {
    if (check_entry(world, __func__)) return (weft_component){0};
    if (world->key_query) return weft__key_type(world);
    const weft_component key =
        weft__check_idle(world, __func__) ? (weft_component){0} : weft__key_type(world);
    if (!key.id) return key;
    const weft_query_desc desc = {.terms = {weft_writes(key)}, .include_inactive = true};
    world->key_query = weft__query_create(world, &desc, WATCH_SINCE, "the keys");
    if (world->key_query && !for_each_sync(world, declare_query) &&
        number_named(world, KIND_RESOURCE, COUNTER_NAME) &&
        !for_each_sync(world, declare_counter)) {
        return key;
    }
    // A later call starts again. The query stays until the world ends, since a sync may have it.
    world->key_query = NULL;
    return (weft_component){0};
}

uint64_t weft_ctx_random_key(const weft_ctx *ctx, weft_key key, uint32_t draw) {
    const struct tiling *const tiling = ctx->world->tiling;
    return random_from(ctx, tiling ? tiling->key_seed : ctx->world->seed, key, draw);
}

static void give_out(weft_ctx *ctx, const weft_view *view) {
    uint64_t *const given = weft_ctx_user(ctx);
    const weft_key *const keys = WEFT_READ(view, weft_key, 0);
    const weft_key first = ctx->world->tiling ? ctx->world->tiling->first_key : FIRST_GIVEN_KEY;
    WEFT_EACH_ROW(view, i) {
        if (!keys[i]) *WEFT_WRITE_ROW(view, weft_key, 0, i) = first | (*given)++;
    }
}

bool weft__keys_give_out(weft_ctx *ctx) {
    uint64_t *const given = WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, counter_of(ctx->world));
    return !weft_ctx_pass(
        ctx, &(weft_pass_desc){.each = give_out, .query = ctx->world->key_query, .user = given});
}

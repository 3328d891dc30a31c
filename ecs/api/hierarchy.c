// The public calls on parents and names.
#include "ecs/call/violation.h"
#include "ecs/change/apply.h"
#include "ecs/change/pairs.h"
#include "ecs/storage/builtin.h"

/// Null if the relation is not registered yet.
static weft_relation parent_handle(const weft_world *world) {
    const struct relation *const parent = world->hierarchy.parent;
    return (weft_relation){parent ? world->registries[KIND_RELATION].base + parent->type.named.index
                                  : 0};
}

weft_relation weft_parent_relation(weft_world *world) {
    if (check_entry(world, __func__)) return (weft_relation){0};
    if (!world->hierarchy.name &&
        (weft__check_settled(world, __func__) || weft__register_hierarchy(world)))
        return (weft_relation){0};
    return parent_handle(world);
}

weft_status weft_set_parent(weft_world *world, weft_entity child, weft_entity parent) {
    weft_status status = check_entry(world, __func__);
    if (status) return status;
    if (world->change.hook) return weft_cmd_set_parent(world->change.hook, child, parent);
    if (!locate(world, child).chunk) return weft__dead_entity(world, child, __func__);
    if (parent && !locate(world, parent).chunk) return weft__dead_entity(world, parent, __func__);
    status = check_structural(world, __func__);
    return status ? status : finish_change(world, weft__set_parent(world, child, parent));
}

weft_status weft_set_name(weft_world *world, weft_entity entity, const char *name) {
    weft_status status = check_entry(world, __func__);
    if (status) return status;
    if (world->change.hook) return weft_cmd_set_name(world->change.hook, entity, name);
    struct entity_name checked;
    const char *fault;
    status = weft__name_from(&checked, name, &fault);
    if (status) {
        return weft__fail(world, status, "the name \"%.*s\" %s",
                          weft__text_prefix(name, 2 * WEFT_MAX_ENTITY_NAME), name, fault);
    }
    if (!locate(world, entity).chunk) return weft__dead_entity(world, entity, __func__);
    status = check_structural(world, __func__);
    return status ? status : finish_change(world, weft__set_name(world, entity, &checked));
}

static weft_entity parent_of(const weft_world *world, weft_entity entity) {
    return locate(world, entity).chunk ? target_of(world->hierarchy.parent, entity) : 0;
}

static const char *name_of(const weft_world *world, weft_entity entity) {
    return locate(world, entity).chunk ? entity_name(world, entity) : NULL;
}

static weft_entity look_up(const weft_world *world, weft_entity from, const char *path) {
    return !from || locate(world, from).chunk ? weft__follow_path(world, from, path) : 0;
}

weft_entity weft_parent_of(const weft_world *world, weft_entity entity) {
    return check_entry(world, __func__) ? 0 : parent_of(world, entity);
}

weft_pairs weft_children_of(const weft_world *world, weft_entity parent) {
    if (check_entry(world, __func__) || !world->hierarchy.parent) return (weft_pairs){0};
    return weft_pairs_of(world, parent_handle(world), 0, parent);
}

const char *weft_name_of(const weft_world *world, weft_entity entity) {
    return check_entry(world, __func__) ? NULL : name_of(world, entity);
}

weft_entity weft_lookup(const weft_world *world, weft_entity from, const char *path) {
    return check_entry(world, __func__) ? 0 : look_up(world, from, path);
}

size_t weft_path_of(const weft_world *world, weft_entity from, weft_entity entity, char *path,
                    size_t size) {
    if (path && size) *path = '\0';
    if (check_entry(world, __func__) || entity == from) return 0;
    size_t end = 0;
    for (weft_entity at = entity; at != from; at = parent_of(world, at)) {
        const char *const name = name_of(world, at);
        if (!name) return 0;
        end += strlen(name) + 1;
    }
    const size_t length = end - 1;
    for (weft_entity at = entity; path && length < size && at != from; at = parent_of(world, at)) {
        const char *const name = name_of(world, at);
        ASSUME(name);
        const size_t bytes = strlen(name) + 1;
        end -= bytes;
        memcpy(path + end, name, bytes);
        if (at != entity) path[end + bytes - 1] = '/';
    }
    return length;
}

/// Whether the relation is registered yet makes no difference to the answer.
static bool may_read(weft_ctx *ctx) {
    const weft_relation parent = parent_handle(ctx->world);
    if (parent.id) return !check_right(ctx, KIND_RELATION, parent.id, MAY_READ);
    if (ctx->mode & CTX_WHOLE) return true;
    weft__violate(ctx, WEFT_ERR_ACCESS,
                  "read relation " WEFT_PARENT_RELATION
                  " without declaring it; add weft_reads_relation() to its .access");
    return false;
}

weft_entity weft_ctx_parent_of(weft_ctx *ctx, weft_entity entity) {
    return may_read(ctx) ? parent_of(ctx->world, entity) : 0;
}

weft_pairs weft_ctx_children_of(weft_ctx *ctx, weft_entity parent) {
    if (!may_read(ctx) || !ctx->world->hierarchy.parent) return (weft_pairs){0};
    return weft_ctx_pairs_of(ctx, parent_handle(ctx->world), 0, parent);
}

const char *weft_ctx_name_of(weft_ctx *ctx, weft_entity entity) {
    return may_read(ctx) ? name_of(ctx->world, entity) : NULL;
}

weft_entity weft_ctx_lookup(weft_ctx *ctx, weft_entity from, const char *path) {
    return may_read(ctx) ? look_up(ctx->world, from, path) : 0;
}

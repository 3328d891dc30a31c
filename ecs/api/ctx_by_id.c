// A system's access to entities by id. Nothing here may touch what another running call writes.
#include "ecs/api/ctx_by_id.h"

#include "ecs/call/violation.h"
#include "ecs/storage/accessor.h"
#include "ecs/storage/column_cache.h"
#include "ecs/storage/tags.h"
#include "ecs/storage/tree_nodes.h"

#define ANY_OTHER UINT64_MAX // An entity of which nothing is known.

/// Whether the entity is surely not among the rows that a pass by depth is visiting now.
static bool is_at_other_depth(const weft_ctx *ctx, weft_entity entity) {
    return ctx->mode & CTX_BY_LEVEL && entity != ANY_OTHER &&
           (!locate(ctx->world, entity).chunk || node_of(ctx->tree, entity).depth != ctx->depth);
}

static weft_status check_parallel(weft_ctx *ctx, weft_entity entity, weft_component component,
                                  enum right right) {
    const uint32_t index = handle_index(component.id);
    const bool writing = right & (MAY_WRITE | MAY_TOGGLE);
    const weft_ctx *visit = ctx;
    while (visit && visit->mode & CTX_PARALLEL && !(visit->mode & CTX_BY_DEPTH))
        visit = visit->parent;
    bool fault = false;
    if (writing) {
        fault = !(ctx->mode & CTX_BY_DEPTH) || entity != ctx->source;
    } else if (weft__pass_holds(ctx, index,
                                right == MAY_TEST ? MAY_TOGGLE : MAY_WRITE | MAY_TOGGLE)) {
        fault = !is_at_other_depth(ctx, entity);
    } else if (visit && visit->mode & CTX_BY_DEPTH && entity != visit->source &&
               entity != visit->target) {
        const struct grant *const grant = grant_for(ctx->system, component.id);
        fault = ctx->mode & CTX_WHOLE || grant->rights & (MAY_WRITE | MAY_TOGGLE);
    }
    if (!fault) return WEFT_OK;
    return weft__violate(
        ctx, WEFT_ERR_ACCESS,
        writing ? "wrote %s by id in a parallel call; write its own rows, or use a command"
                : "read %s by id in a parallel call that may be writing it; read a copy",
        component_name(ctx->world, index));
}

ALWAYS_INLINE weft_status check_use(weft_ctx *ctx, weft_entity entity, weft_component component,
                                    enum right right) {
    const weft_status status = check_right(ctx, KIND_COMPONENT, component.id, right);
    if (status || !(ctx->mode & CTX_PARALLEL)) return status;
    // A parallel query system's reads were checked when it was added.
    if (right == MAY_READ && (ctx->mode & (CTX_OWN_ROWS | CTX_WHOLE)) == CTX_OWN_ROWS)
        return WEFT_OK;
    return check_parallel(ctx, entity, component, right);
}

ALWAYS_INLINE void *find_value(weft_ctx *ctx, weft_entity entity, weft_component component,
                               size_t size, enum right right, bool raw) {
    if (UNLIKELY(check_use(ctx, entity, component, right))) return NULL;
    weft_world *const world = ctx->world;
    const uint32_t index = handle_index(component.id);
    const struct type *const type = &component_at(world, index)->type;
    if (UNLIKELY(size != type->size)) {
        weft__violate_size(ctx, type, size);
        return NULL;
    }
    const struct place place = locate(world, entity);
    const struct cached_column *const cached =
        place.chunk ? find_column(place.chunk->archetype, component.id) : NULL;
    if (!cached || (cached->resident && is_disabled(place, cached))) {
        const bool being_removed = entity && world->change.removed_value.entity == entity &&
                                   world->change.removed_value.component == index;
        return raw && being_removed ? world->change.value_buffer : NULL;
    }
    if (!raw && is_disabled(place, cached)) return NULL;
    if (right == MAY_WRITE) {
        const struct writer writer = writer_of(ctx);
        mark_column(place.chunk, cached->column);
        if (cached->watched) {
            weft__mark_written(place.chunk, cached->column, place.row / 64, row_bit(place.row),
                               writer);
        }
    }
    return cached_value(place, cached);
}

NO_INLINE static const void *get_in_full(weft_ctx *ctx, weft_entity entity,
                                         weft_component component, size_t size) {
    return find_value(ctx, entity, component, size, MAY_READ, false);
}

/// Whether the call may read the component, as far as is clear without a call. The handle is not
/// checked.
ALWAYS_INLINE bool plainly_reads(const weft_ctx *ctx, weft_component component) {
    const uint32_t mode = ctx->mode & (CTX_WHOLE | CTX_PARALLEL | CTX_OWN_ROWS | CTX_SHOULD_RUN);
    if (UNLIKELY(mode && mode != (CTX_PARALLEL | CTX_OWN_ROWS))) {
        if (mode == CTX_WHOLE) return true;
        if (mode != CTX_PARALLEL) return false;
        // A range or a view of a `.run` system: no pass around it may be writing the component.
        for (const weft_ctx *call = ctx; call; call = call->parent) {
            if (call->mode & CTX_BY_DEPTH) return false;
            if (!(call->mode & CTX_PARALLEL)) break;
            if (call->query && call->query->write_bloom & bloom_bit((uint32_t)component.id))
                return false;
        }
    }
    const struct grant *const grant = grant_for(ctx->system, component.id);
    return grant && grant->rights & MAY_READ;
}

const void *weft_ctx_get(weft_ctx *ctx, weft_entity entity, weft_component component, size_t size) {
    struct place place;
    if (UNLIKELY(!plainly_reads(ctx, component) || !find_place(ctx->world, entity, &place)))
        return get_in_full(ctx, entity, component, size);
    const struct cached_column *const cached = find_column(place.chunk->archetype, component.id);
    if (UNLIKELY(!cached || cached->size != size)) return get_in_full(ctx, entity, component, size);
    return is_disabled(place, cached) ? NULL : cached_value(place, cached);
}

const void *weft_ctx_get_raw(weft_ctx *ctx, weft_entity entity, weft_component component,
                             size_t size) {
    return find_value(ctx, entity, component, size, MAY_READ, true);
}

void *weft_ctx_edit(weft_ctx *ctx, weft_entity entity, weft_component component, size_t size) {
    return find_value(ctx, entity, component, size, MAY_WRITE, false);
}

const weft_accessor *weft_ctx_accessor_of(weft_ctx *ctx, weft_component component, size_t size) {
    if (check_use(ctx, ANY_OTHER, component, MAY_READ)) return NULL;
    const uint32_t index = handle_index(component.id);
    const struct type *const type = &component_at(ctx->world, index)->type;
    if (size != type->size) {
        weft__violate_size(ctx, type, size);
        return NULL;
    }
    const weft_accessor *const accessor = weft__accessor_of(ctx->world, index);
    if (!accessor) {
        weft__violate(ctx, WEFT_ERR_NO_MEMORY, "found no memory for an accessor of %s; free some",
                      type->named.name);
    }
    return accessor;
}

weft_presence weft_ctx_presence_of(weft_ctx *ctx, weft_entity entity, weft_component component) {
    if (check_use(ctx, entity, component, MAY_TEST)) return WEFT_ABSENT;
    return presence_at(locate(ctx->world, entity), handle_index(component.id));
}

weft_status weft__ctx_toggle(weft_ctx *ctx, struct place place, uint32_t column, bool enable) {
    weft_world *const world = ctx->world;
    const struct column *const info = &place.chunk->archetype->columns[column];
    if (UNLIKELY(info->resident)) {
        return weft__violate(ctx, WEFT_ERR_INVALID,
                             "toggled %s, which is resident; add and remove it by commands",
                             component_name(world, info->component));
    }
    if (!(ctx->mode & CTX_OWNER) && !world->change.hook) {
        weft__toggle_shared(world, place, column, enable, writer_of(ctx));
        return WEFT_OK;
    }
    const weft_entity entity = entities_of(place.chunk)[place.row];
    const weft_component component = {world->registries[KIND_COMPONENT].base + info->component};
    // Inside a hook every change is a command, in its parallel calls too.
    if (!(ctx->mode & CTX_OWNER))
        return (enable ? weft_cmd_enable : weft_cmd_disable)(ctx, entity, component);
    return (enable ? weft_enable : weft_disable)(world, entity, component);
}

static weft_status toggle(weft_ctx *ctx, weft_entity entity, weft_component component,
                          bool enable) {
    const weft_status status = check_use(ctx, entity, component, MAY_TOGGLE);
    if (status) return status;
    const struct place place = locate(ctx->world, entity);
    const uint32_t column = column_at(place, handle_index(component.id));
    if (column != NO_COLUMN) return weft__ctx_toggle(ctx, place, column, enable);
    if (place.chunk && !enable) return WEFT_OK;
    return weft__violate(ctx, place.chunk ? WEFT_ERR_ABSENT : WEFT_ERR_STALE,
                         "toggled %s on an entity that %s; check with weft_ctx_presence_of()",
                         component_name(ctx->world, handle_index(component.id)),
                         place.chunk ? "lacks it" : "is not alive");
}

weft_status weft_ctx_enable(weft_ctx *ctx, weft_entity entity, weft_component component) {
    return toggle(ctx, entity, component, true);
}

weft_status weft_ctx_disable(weft_ctx *ctx, weft_entity entity, weft_component component) {
    return toggle(ctx, entity, component, false);
}

uint64_t weft_ctx_stamp(weft_ctx *ctx, weft_entity entity, weft_component component) {
    if (check_use(ctx, entity, component, MAY_STAMP)) return 0;
    const struct grant *const grant = grant_for(ctx->system, component.id);
    if (!grant || !(grant->rights & MAY_STAMP)) { // Even an exclusive system: else none are kept.
        weft__refuse(ctx, KIND_COMPONENT, component.id, MAY_STAMP);
        return 0;
    }
    const struct place place = locate(ctx->world, entity);
    const struct match *const match =
        weft__watch_at(component_at(ctx->world, handle_index(component.id))->stamps, place);
    return match && place.chunk ? match->marks.at[place.chunk->index].stamps[place.row] : 0;
}

/// Finds the entity, if the call may ask what exists.
static struct place locate_if_allowed(weft_ctx *ctx, weft_entity entity) {
    if (ctx->mode & CTX_SHOULD_RUN) {
        weft__violate_should_run(ctx);
    } else if (ctx->system->reads_topology || ctx->mode & CTX_WHOLE) {
        return locate(ctx->world, entity);
    }
    weft__violate(ctx, WEFT_ERR_ACCESS,
                  "asked what exists without declaring it; add "
                  "weft_reads_topology() to its .access");
    return (struct place){0};
}

bool weft_ctx_alive(weft_ctx *ctx, weft_entity entity) {
    return locate_if_allowed(ctx, entity).chunk != NULL;
}

bool weft_ctx_active(weft_ctx *ctx, weft_entity entity) {
    return is_active(locate_if_allowed(ctx, entity));
}

bool weft_ctx_present(weft_ctx *ctx, weft_entity entity, weft_component component) {
    if (is_handle(ctx->world, KIND_COMPONENT, component.id)) {
        const struct place place = locate_if_allowed(ctx, entity);
        const uint32_t column = column_at(place, handle_index(component.id));
        return column != NO_COLUMN && !is_vacant(place, column);
    }
    weft__violate_handle(ctx, KIND_COMPONENT, component.id);
    return false;
}

bool weft_ctx_has_tag(weft_ctx *ctx, weft_entity entity, weft_tag tag) {
    if (is_handle(ctx->world, KIND_TAG, tag.id))
        return is_tagged(locate_if_allowed(ctx, entity), handle_index(tag.id));
    weft__violate_handle(ctx, KIND_TAG, tag.id);
    return false;
}

const void *weft_get_raw(const weft_world *world, weft_entity entity, weft_component component,
                         size_t size) {
    if (check_component(world, component, size, __func__)) return NULL;
    if (world->change.hook) return weft_ctx_get_raw(world->change.hook, entity, component, size);
    return present_value(locate(world, entity), handle_index(component.id));
}

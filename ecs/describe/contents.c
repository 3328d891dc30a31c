// Listing registered things. A snapshot's are those of its schema world.
#include "ecs/describe/contents.h"

#include "ecs/core/check.h"
#include "ecs/private_api.h"
#include "ecs/space/space.h"
#include "ecs/storage/relation.h"

static const enum kind inner_kinds[] = {
    [WEFT_KIND_COMPONENT] = KIND_COMPONENT, [WEFT_KIND_TAG] = KIND_TAG,
    [WEFT_KIND_RESOURCE] = KIND_RESOURCE,   [WEFT_KIND_QUEUE] = KIND_QUEUE,
    [WEFT_KIND_RELATION] = KIND_RELATION,   [WEFT_KIND_SPACE] = KIND_SPACE,
    [WEFT_KIND_MAILBOX] = KIND_MAILBOX,
};

enum { PUBLIC_KINDS = sizeof inner_kinds / sizeof *inner_kinds };

enum kind weft__inner_kind(weft_kind kind) {
    return inner_kinds[kind];
}

const char *weft_kind_name(weft_kind kind) {
    return (size_t)kind < PUBLIC_KINDS ? kind_name(inner_kinds[kind]) : NULL;
}

static const weft_world *types_of(weft_contents contents) {
    return contents.snapshot ? contents.snapshot->schema_world : contents.world;
}

weft_status weft__contents_check(weft_contents contents, const weft_world **types,
                                 const char *call) {
    *types = types_of(contents);
    if (!contents.world != !contents.snapshot)
        return contents.world ? check_entry(contents.world, call) : WEFT_OK;
    weft__fail(*types, WEFT_ERR_INVALID, "%s needs a world or a snapshot, and not both", call);
    return WEFT_ERR_INVALID;
}

weft_status weft_contents_check(weft_contents contents) {
    const weft_world *types;
    return weft__contents_check(contents, &types, __func__);
}

static weft_status check_kind(weft_contents contents, weft_kind kind, const weft_world **types,
                              const char *call) {
    const weft_status status = weft__contents_check(contents, types, call);
    if (status || (size_t)kind < PUBLIC_KINDS) return status;
    weft__fail(*types, WEFT_ERR_INVALID, "%s got %d, which is not a weft_kind", call, (int)kind);
    return WEFT_ERR_INVALID;
}

weft_status weft__item_check(weft_contents contents, weft_item item, const struct named **named,
                             const char *call) {
    const weft_world *types;
    *named = NULL;
    weft_status status = check_kind(contents, item.kind, &types, call);
    if (status) return status;
    uint32_t index;
    status = weft__schema_index(types, inner_kinds[item.kind], item.id, call, &index);
    if (index != NO_INDEX) *named = named_at(types, inner_kinds[item.kind], index);
    return status;
}

weft_item weft__item_of(const weft_world *types, enum kind kind, const struct named *named) {
    weft_item item = {0};
    if (!named) return item;
    while (inner_kinds[item.kind] != kind) item.kind++;
    item.id = types->registries[kind].base + named->index;
    item.name = named->name;
    if (kind != KIND_TAG && kind != KIND_SPACE) item.type = &((const struct type *)named)->desc;
    return item;
}

weft_item weft_item_at(weft_contents contents, weft_kind kind, size_t index) {
    const weft_world *types;
    if (check_kind(contents, kind, &types, __func__) ||
        index >= count_of_kind(types, inner_kinds[kind])) {
        return (weft_item){0};
    }
    return weft__item_of(types, inner_kinds[kind],
                         named_at(types, inner_kinds[kind], (uint32_t)index));
}

weft_item weft_item_find(weft_contents contents, weft_kind kind, const char *name) {
    const weft_world *types;
    if (check_kind(contents, kind, &types, __func__) || !name) return (weft_item){0};
    return weft__item_of(types, inner_kinds[kind], item_known_as(types, inner_kinds[kind], name));
}

uint64_t weft_contents_seed(weft_contents contents) {
    const weft_world *types;
    if (weft__contents_check(contents, &types, __func__)) return 0;
    return contents.snapshot ? contents.snapshot->seed : types->seed;
}

weft_status weft_contents_fail(weft_contents contents, weft_status status, const char *message) {
    return weft__fail(types_of(contents), status, "%s", message ? message : "");
}

const weft_relation_desc *weft_relation_describe(const weft_world *world, weft_relation relation) {
    if (check_handle(world, KIND_RELATION, relation.id, __func__)) return NULL;
    return &relation_at(world, handle_index(relation.id))->desc;
}

const weft_space_desc *weft_space_describe(const weft_world *world, weft_space space) {
    if (check_handle(world, KIND_SPACE, space.id, __func__)) return NULL;
    return &space_at(world, handle_index(space.id))->desc;
}

size_t weft_queue_capacity(const weft_world *world, weft_queue queue) {
    if (check_handle(world, KIND_QUEUE, queue.id, __func__)) return 0;
    const struct named *const item = named_at(world, KIND_QUEUE, handle_index(queue.id));
    return (size_t)((const struct queue *)item)->stream.bound;
}

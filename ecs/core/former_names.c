// Within a kind, a name means one item, whether it is the present name or a former one. Dropped
// names hold for all kinds, and are filed with the former names of tags.
#include "ecs/core/former_names.h"

#include "ecs/core/check.h"
#include "ecs/private_api.h"

static struct former_name *find(const weft_world *world, enum kind kind, const char *name) {
    return weft__table_find_name(&world->registries[kind].former_names, name);
}

static void destroy(const weft_allocator *memory, struct former_name *former) {
    if (former) weft__release_string(memory, former->named.name);
    DELETE(memory, former, 1);
}

static weft_status add(weft_world *world, enum kind kind, struct named *item, const char *name) {
    const weft_allocator *const memory = &world->memory;
    struct registry *const registry = &world->registries[kind];
    struct former_name *const former =
        VEC_ROOM(memory, registry->formers) && weft__table_reserve(memory, &registry->former_names)
            ? NEW(memory, struct former_name, 1)
            : NULL;
    if (!former || !(former->named.name = weft__copy_string(memory, name))) {
        destroy(memory, former);
        return weft__no_memory(world, "register a former name");
    }
    former->named.hash = weft__hash_name(name);
    former->item = item;
    registry->formers.at[registry->formers.count++] = former;
    weft__table_insert(&registry->former_names, former->named.hash, former);
    return WEFT_OK;
}

weft_status weft__former_name_add(weft_world *world, enum kind kind, struct named *item,
                                  const char *name) {
    const weft_status status = weft__check_name(world, name, kind_name(kind));
    if (status) return status;
    if (strcmp(name, item->name) == 0 || item_known_as(world, kind, name) ||
        find(world, kind, name)) {
        return weft__fail(world, WEFT_ERR_DUPLICATE,
                          "\"%s\" cannot be a former name of the %s %s, because it is in use", name,
                          kind_name(kind), item->name);
    }
    return add(world, kind, item, name);
}

void weft__former_names_trim(weft_world *world, enum kind kind, const struct named *item) {
    struct registry *const registry = &world->registries[kind];
    while (registry->formers.count &&
           registry->formers.at[registry->formers.count - 1]->item == item) {
        struct former_name *const former = registry->formers.at[--registry->formers.count];
        weft__table_erase(&registry->former_names, former->named.hash, former);
        destroy(&world->memory, former);
    }
}

weft_status weft__former_names_copy(weft_world *schema_world, const weft_world *world) {
    const struct registry *const tags = &world->registries[KIND_TAG];
    weft_status status = WEFT_OK;
    for (uint32_t i = 0; !status && i < tags->formers.count; i++) {
        const struct former_name *const former = tags->formers.at[i];
        status = add(schema_world, KIND_TAG,
                     former->item ? named_at(schema_world, KIND_TAG, former->item->index) : NULL,
                     former->named.name);
    }
    return status;
}

void weft__former_names_free(weft_world *world, enum kind kind) {
    struct registry *const registry = &world->registries[kind];
    for (uint32_t i = 0; i < registry->formers.count; i++) {
        destroy(&world->memory, registry->formers.at[i]);
    }
    VEC_FREE(&world->memory, registry->formers);
    weft__table_free(&world->memory, &registry->former_names);
}

bool weft__is_dropped(const weft_world *world, const char *name) {
    const struct former_name *const former = find(world, KIND_TAG, name);
    return former && !former->item;
}

weft_status weft_tag_formerly(weft_world *world, weft_tag tag, const char *name) {
    const weft_status status = check_handle(world, KIND_TAG, tag.id, __func__);
    if (status) return status;
    return weft__former_name_add(world, KIND_TAG, named_at(world, KIND_TAG, handle_index(tag.id)),
                                 name);
}

weft_status weft_declare_dropped(weft_world *world, const char *name) {
    weft_status status = check_entry(world, __func__);
    if (!status) status = weft__check_name(world, name, "dropped type");
    if (status || weft__is_dropped(world, name)) return status;
    if (!find(world, KIND_TAG, name)) return add(world, KIND_TAG, NULL, name);
    return weft__fail(world, WEFT_ERR_DUPLICATE,
                      "\"%s\" cannot be dropped, because it is a former name of a tag", name);
}

bool weft_is_dropped(const weft_world *world, const char *name) {
    return !check_entry(world, __func__) && name && weft__is_dropped(world, name);
}

// Twins of worlds. An item has the same index, and so the same handle, in both.
#include "ecs/snapshot/schema.h"

#include <stdlib.h>

static bool copy_item(weft_world *twin, enum kind kind, const struct named *item) {
    if (kind == KIND_TAG) return weft_tag_named(twin, item->name).id != 0;
    struct type *const type = weft__type_create(twin, kind, &((const struct type *)item)->desc);
    if (!type) return false;
    if (kind == KIND_QUEUE) ((struct queue *)type)->stream.type = type;
    weft__register(twin, kind, &type->named);
    return true;
}

static void twin_destroy(weft_world *twin) {
    // A twin's resources have no values to detach.
    for (uint32_t i = 0; i < count_of_kind(twin, KIND_RESOURCE); i++) {
        ((struct type *)named_at(twin, KIND_RESOURCE, i))->desc.on_detach = NULL;
    }
    weft_world_destroy(twin);
}

struct schema *weft__schema_create(const weft_world *world) {
    weft_world *const twin = weft_world_create(&(weft_world_desc){
        .allocator = world->memory,
        .diagnostics = world->diagnostics,
        .chunk_size = world->chunk_size,
    });
    if (!twin) return NULL;
    bool copied = true;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        twin->registries[kind].base = world->registries[kind].base;
        for (uint32_t i = 0; copied && i < count_of_kind(world, kind); i++) {
            copied = copy_item(twin, kind, named_at(world, kind, i));
        }
    }
    struct schema *const schema = copied ? NEW(&world->memory, struct schema, 1) : NULL;
    if (!schema) {
        if (copied) weft__no_memory(world, "make a snapshot");
        twin_destroy(twin);
        return NULL;
    }
    atomic_init(&schema->references, 1);
    schema->twin = twin;
    return schema;
}

void weft__schema_release(struct schema *schema) {
    if (!schema || !ref_drop(&schema->references)) return;
    weft_world *const twin = schema->twin;
    DELETE(&twin->memory, schema, 1);
    twin_destroy(twin);
}

bool weft__schema_is_current(const struct schema *schema, const weft_world *world) {
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (count_of_kind(schema->twin, kind) != count_of_kind(world, kind)) return false;
    }
    return true;
}

weft_status weft__twin_index(const weft_world *twin, enum kind kind, uint64_t id, const char *call,
                             uint32_t *index) {
    *index = is_handle(twin, kind, id) ? handle_index(id) : NO_INDEX;
    if (id - handle_index(id) == twin->registries[kind].base) return WEFT_OK;
    return weft__bad_handle(twin, kind, id, call);
}

static int by_item_name(const void *a, const void *b) {
    return strcmp((*(const struct named *const *)a)->name, (*(const struct named *const *)b)->name);
}

const struct named **weft__sorted_names(const weft_world *world, enum kind kind) {
    const uint32_t count = count_of_kind(world, kind);
    const struct named **const items = NEW(&world->memory, const struct named *, count);
    if (!items) return NULL;
    for (uint32_t i = 0; i < count; i++) items[i] = named_at(world, kind, i);
    qsort((void *)items, count, sizeof *items, by_item_name);
    return items;
}

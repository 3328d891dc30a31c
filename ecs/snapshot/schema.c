// Schema worlds of worlds. An item has the same index, and so the same handle, in both.
#include "ecs/snapshot/schema.h"

#include "ecs/core/check.h"
#include "ecs/storage/builtin.h"

static bool copy_item(weft_world *schema_world, enum kind kind, const struct named *item) {
    if (kind == KIND_TAG) return weft_tag_named(schema_world, item->name).id != 0;
    struct type *const type =
        weft__type_create(schema_world, kind, &((const struct type *)item)->desc);
    if (!type) return false;

    weft__register(schema_world, kind, &type->named);
    return true;
}

struct schema *weft__schema_create(const weft_world *world) {
    weft_world *const schema_world = weft_world_create(&(weft_world_desc){
        .allocator = world->memory,
        .diagnostics = world->diagnostics,
        .chunk_size = world->chunk_size,
    });
    if (!schema_world) return NULL;
    bool copied = true;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        schema_world->registries[kind].base = world->registries[kind].base;
        for (uint32_t i = 0; copied && i < count_of_kind(world, kind); i++) {
            copied = copy_item(schema_world, kind, named_at(world, kind, i));
        }
    }
    copied = copied && !weft__former_names_copy(schema_world, world);
    struct schema *const schema = copied ? NEW(&world->memory, struct schema, 1) : NULL;
    if (!schema) {
        if (copied) weft__no_memory(world, "make a snapshot");
        weft_world_destroy(schema_world);
        return NULL;
    }
    atomic_init(&schema->references, 1);
    schema->schema_world = schema_world;
    return schema;
}

void weft__schema_release(struct schema *schema) {
    if (!schema || !ref_drop(&schema->references)) return;
    weft_world *const schema_world = schema->schema_world;
    DELETE(&schema_world->memory, schema, 1);
    weft_world_destroy(schema_world);
}

weft_status weft__register_builtins(weft_world *world, const weft_world *schema_world) {
    weft_status status = WEFT_OK;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; !status && kind != KIND_TAG && i < count_of_kind(schema_world, kind);
             i++)
            status = weft__register_builtin(world, kind, named_at(schema_world, kind, i)->name);
    }
    return status;
}

bool weft__schema_is_current(const struct schema *schema, const weft_world *world) {
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        const struct registry *const copy = &schema->schema_world->registries[kind];
        if (copy->items.count != count_of_kind(world, kind) ||
            copy->formers.count != world->registries[kind].formers.count) {
            return false;
        }
    }
    return true;
}

weft_status weft__schema_index(const weft_world *schema_world, enum kind kind, uint64_t id,
                               const char *call, uint32_t *index) {
    *index = is_handle(schema_world, kind, id) ? handle_index(id) : NO_INDEX;
    if (id - handle_index(id) == schema_world->registries[kind].base) return WEFT_OK;
    return weft__bad_handle(schema_world, kind, id, call);
}

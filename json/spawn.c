// Tags and built-in types are registered only once the text is known to have no mistake.
#include "json/spawn.h"

#include <stdlib.h>
#include <string.h>
#include <weft/hierarchy.h>
#include <weft/prefab.h>

#include "json/pair_check.h"
#include "json/tree.h"

struct spawning {
    struct scene *scene;
    weft_entity holder; // Of the part that is being added.
    ARRAY(weft_part) parts;
};

static weft_entity follow_reference(weft_entity number, void *user) {
    const struct spawning *const spawning = user;
    return target_of(spawning->scene, number, spawning->holder);
}

static weft_entity resolve_saved(weft_entity id, void *scene) {
    return weft__json_with_id(scene, id);
}

static bool add_part(struct spawning *spawning, struct part part, weft_entity target) {
    struct reader *const reader = &spawning->scene->reader;
    // Whatever failed to register it has said why.
    if (!part.item.id && !reader->status) reader->status = WEFT_ERR_NO_MEMORY;
    if (reader->status || (part.item.type && !weft__json_map_part(spawning->scene, &part,
                                                                  follow_reference, spawning))) {
        return false;
    }
    const weft_part added = {part.item.kind, part.form, part.item.id, spawning->holder,
                             target,         part.data, part.size,    part.disabled};
    return weft__json_granted(reader, ARRAY_PUSH(spawning->parts, added));
}

static bool add_node(struct spawning *spawning, const struct node *node) {
    weft_world *const world = spawning->scene->world;
    for (uint32_t i = 0; i < node->part_count; i++) {
        struct part part = node->parts[i];
        if (!part.item.id) part.item.id = weft_tag_named(world, part.item.name).id;
        if (part.item.kind != WEFT_KIND_RELATION && !add_part(spawning, part, 0)) return false;
    }
    return !node->is_prefab ||
           add_part(
               spawning,
               (struct part){.item = {WEFT_KIND_COMPONENT, .id = weft_prefab_marker(world).id}}, 0);
}

static bool add_link(struct spawning *spawning, const struct link *link) {
    spawning->holder = link->source;
    if (link->part) return add_part(spawning, *link->part, link->target);
    const weft_item parent = {.kind = WEFT_KIND_RELATION,
                              .id = weft_parent_relation(spawning->scene->world).id};
    return add_part(spawning, (struct part){.item = parent}, link->target);
}

static bool add_name(struct spawning *spawning, const char *name) {
    struct scene *const scene = spawning->scene;
    struct part part = {.item.kind = WEFT_KIND_RELATION, .size = WEFT_MAX_ENTITY_NAME + 1};
    char *const text = weft__json_keep(&scene->reader, NULL, part.size, 1);
    if (!text) return false;
    part.data = memcpy(text, name, strlen(name) + 1);
    if (weft_parent_relation(scene->world).id)
        part.item.id = weft_relation_find(scene->world, WEFT_NAME_RELATION).id;
    return add_part(spawning, part, spawning->holder);
}

/// Names come last, since each must be unique only under its parent.
static bool add_parts(struct spawning *spawning, const struct links *links) {
    const struct scene *const scene = spawning->scene;
    bool added = true;
    for (size_t i = 0; added && i < scene->resources.count; i++)
        added = add_part(spawning, scene->resources.at[i], 0);
    for (size_t i = 0; added && i < scene->nodes.count; i++) {
        spawning->holder = WEFT_NEW_ENTITY(i);
        added = add_node(spawning, &scene->nodes.at[i]);
    }
    for (size_t i = 0; added && i < links->count; i++) added = add_link(spawning, &links->at[i]);
    for (size_t i = 0; added && i < scene->nodes.count; i++) {
        spawning->holder = WEFT_NEW_ENTITY(i);
        added = !scene->nodes.at[i].name || add_name(spawning, scene->nodes.at[i].name);
    }
    return added;
}

static weft_status spawn_parts(const struct spawning *spawning) {
    struct scene *const scene = spawning->scene;
    const size_t count = scene->nodes.count;
    bool *const inactive = weft__json_keep(&scene->reader, NULL, count, 1);
    weft_entity *const entities =
        weft__json_keep(&scene->reader, NULL, count * sizeof *entities, sizeof *entities);
    if (!inactive || !entities) return scene->reader.status;
    for (size_t i = 0; i < count; i++) inactive[i] = scene->nodes.at[i].inactive;
    const weft_status status = weft_spawn_parts(
        scene->world, &(weft_parts_desc){count, inactive, spawning->parts.at, spawning->parts.count,
                                         entities, resolve_saved, scene});
    for (size_t i = 0; scene->desc.arrived && i < count && entities[i]; i++)
        scene->desc.arrived(scene->nodes.at[i].id, entities[i], scene->desc.user);
    return status;
}

weft_status weft__json_spawn(struct scene *scene) {
    struct spawning spawning = {.scene = scene};
    struct links links = {0};
    if (weft__json_resolve_parents(scene) && weft__json_list_parents(scene, &links) &&
        weft__json_resolve_references(scene) && weft__json_list_pairs(scene, &links)) {
        weft__json_order_links(&links);
        add_parts(&spawning, &links);
    }
    free(links.at);
    const weft_status status = scene->reader.status ? scene->reader.status : spawn_parts(&spawning);
    free(spawning.parts.at);
    return status;
}

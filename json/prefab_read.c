// Prefabs are measured before any is built. That finds their order and their cycles, and refuses
// a few lines that would multiply into too many entities.
#include "json/prefab_read.h"

#include <stdlib.h>
#include <string.h>

#include "json/entity_read.h"
#include "json/instance.h"
#include "json/tree.h"

struct step {
    size_t level, index;
};

struct measuring {
    struct scene *scene;
    ARRAY(struct step) order;
    size_t total;
    size_t within; // The prefab that is being measured.
};

bool weft__json_declare_prefab(struct scene *scene, const struct site *site, json_t *definition) {
    struct reader *const reader = &scene->reader;
    if (!json_is_object(definition))
        return weft__json_misfit(reader, site, definition, "an object");
    const char *const name = weft__json_get_name(reader, site, definition);
    if (!name)
        return weft__json_mistake(reader, site, WEFT_ERR_FORMAT, "a prefab needs a \"name\"");
    if (json_object_get(scene->prefab_indices, name)) {
        return weft__json_mistake(reader, KEY_SITE(site, "name"), WEFT_ERR_DUPLICATE,
                                  "the prefab \"%s\" is defined twice", name);
    }
    if (!weft__json_add_prefab(scene, (struct prefab){.name = name, .site = *site})) return false;
    scene->prefabs.at[scene->prefabs.count - 1].definition = json_incref(definition);
    return true;
}

static size_t measure_prefab(struct measuring *measuring, size_t index, unsigned depth);

static size_t measure_base(struct measuring *measuring, const struct site *site, const json_t *name,
                           unsigned depth) {
    struct scene *const scene = measuring->scene;
    if (!name) return 1;
    const struct prefab *const base = weft__json_find_prefab(scene, site, name);
    if (!base) return 0;
    const size_t index = (size_t)(base - scene->prefabs.at), within = measuring->within;
    if (index == within) {
        weft__json_mistake(&scene->reader, site, WEFT_ERR_CYCLE,
                           "the prefab \"%s\" contains itself", base->name);
    } else if (base->state == MEASURING) {
        weft__json_mistake(&scene->reader, site, WEFT_ERR_CYCLE,
                           "the prefabs \"%s\" and \"%s\" contain each other", base->name,
                           scene->prefabs.at[within].name);
    }
    if (scene->reader.status) return 0;
    const size_t size = measure_prefab(measuring, index, depth + 1);
    if (scene->prefabs.at[within].level <= scene->prefabs.at[index].level)
        scene->prefabs.at[within].level = scene->prefabs.at[index].level + 1;
    return size;
}

static size_t measure(struct measuring *measuring, const struct site *site, json_t *definition,
                      unsigned depth);

/// What has the wrong shape counts as nothing, and is refused when it is built.
static size_t measure_children(struct measuring *measuring, const struct site *outer,
                               const json_t *definition, unsigned depth) {
    const json_t *const children = json_object_get(definition, "children");
    const struct site *const site = KEY_SITE(outer, "children");
    size_t size = 0;
    for (size_t i = 0; i < json_array_size(children); i++)
        size += measure(measuring, INDEX_SITE(site, i), json_array_get(children, i), depth + 1);
    return size;
}

static size_t measure(struct measuring *measuring, const struct site *site, json_t *definition,
                      unsigned depth) {
    struct reader *const reader = &measuring->scene->reader;
    if (reader->status || !weft__json_check_depth(reader, site, depth)) return 0;
    size_t size = measure_base(measuring, KEY_SITE(site, "prefab"),
                               json_object_get(definition, "prefab"), depth);
    size += measure_children(measuring, site, definition, depth);
    json_t *const overrides = json_object_get(definition, "overrides");
    for (void *at = json_object_iter(overrides); at; at = json_object_iter_next(overrides, at)) {
        size += measure_children(measuring,
                                 KEY_SITE(KEY_SITE(site, "overrides"), json_object_iter_key(at)),
                                 json_object_iter_value(at), depth);
    }
    return size;
}

static size_t measure_prefab(struct measuring *measuring, size_t index, unsigned depth) {
    struct scene *const scene = measuring->scene;
    struct prefab prefab = scene->prefabs.at[index];
    if (prefab.state == MEASURED) return prefab.size;
    const size_t outer = measuring->within;
    measuring->within = index;
    scene->prefabs.at[index].state = MEASURING;
    const size_t size = measure(measuring, &prefab.site, prefab.definition, depth);
    measuring->within = outer;
    scene->prefabs.at[index].state = MEASURED;
    scene->prefabs.at[index].size = size;
    measuring->total += size;
    if (measuring->total > scene->desc.max_entities)
        weft__json_reserve_nodes(scene, &prefab.site, measuring->total);
    const struct step step = {scene->prefabs.at[index].level, index};
    weft__json_granted(&scene->reader, ARRAY_PUSH(measuring->order, step));
    return size;
}

static int by_level(const void *left, const void *right) {
    const struct step *const a = left, *const b = right;
    return a->level != b->level ? ORDER_OF(a->level, b->level) : ORDER_OF(a->index, b->index);
}

static void build(struct scene *scene, size_t index) {
    struct prefab prefab = scene->prefabs.at[index];
    const size_t first = scene->nodes.count, first_reference = scene->references.count;
    scene->prefabs.at[index].first = first;
    if (weft__json_get_entity(scene, &prefab.site, prefab.definition, true))
        weft__json_resolve_within(scene, first_reference, first);
}

bool weft__json_build_prefabs(struct scene *scene) {
    struct measuring measuring = {.scene = scene};
    for (size_t i = 0; i < scene->prefabs.count && !scene->reader.status; i++)
        measure_prefab(&measuring, i, 0);
    ARRAY_SORT(measuring.order, by_level);
    for (size_t i = 0; i < measuring.order.count && !scene->reader.status; i++)
        build(scene, measuring.order.at[i].index);
    free(measuring.order.at);
    return !scene->reader.status;
}

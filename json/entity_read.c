// The nodes that a definition makes, and their order, do not depend on the order of its keys.
#include "json/entity_read.h"

#include <stdlib.h>
#include <string.h>
#include <weft/hierarchy.h>

#include "json/element_read.h"
#include "json/instance.h"
#include "json/part_read.h"
#include "json/tree.h"

/// An override has those from OVERRIDE_KEYS on.
static const char *const keys[] = {"id",       "name",    "parent",     "prefab",   "overrides",
                                   "active",   "without", "components", "disabled", "tags",
                                   "children", "pairs",   "comment",    NULL};
enum { OVERRIDE_KEYS = 5 };

struct placing {
    weft_entity parent;
    unsigned depth; // 0 at the outermost level.
    bool is_prefab;
};

const char *weft__json_get_name(struct reader *reader, const struct site *site,
                                const json_t *definition) {
    const json_t *const value = json_object_get(definition, "name");
    const char *const name = json_string_value(value);
    if (value && !name) weft__json_misfit(reader, KEY_SITE(site, "name"), value, "a string");
    if (!name || (*name && strlen(name) <= WEFT_MAX_ENTITY_NAME && !strchr(name, '/'))) return name;
    weft__json_mistake(reader, KEY_SITE(site, "name"),
                       strlen(name) > WEFT_MAX_ENTITY_NAME ? WEFT_ERR_LIMIT : WEFT_ERR_FORMAT,
                       "a name has 1 to %d bytes, and no '/'", WEFT_MAX_ENTITY_NAME);
    return NULL;
}

bool weft__json_check_depth(struct reader *reader, const struct site *site, unsigned depth) {
    return depth <= WEFT_JSON_MAX_DEPTH ||
           weft__json_mistake(reader, site, WEFT_ERR_LIMIT,
                              "it is nested past the limit of %d children and prefabs",
                              WEFT_JSON_MAX_DEPTH);
}

static bool get_id(struct scene *scene, const struct site *site, const json_t *id,
                   weft_entity entity) {
    weft_entity *const written = &node_of(scene, entity)->id;
    if (!id) return true;
    if (json_is_string(id) && weft__json_is_id(json_string_value(id), written) && *written)
        return weft__json_list_id(scene, entity);
    return weft__json_misfit(&scene->reader, site, id, "an id such as \"0x100000003\"");
}

/// The node is listed under its name once its parent is known.
static bool get_parent(struct scene *scene, const struct site *site, json_t *parent,
                       weft_entity entity, struct placing placing) {
    if (!parent || json_is_null(parent)) return weft__json_list_name(scene, entity);
    if (placing.depth || placing.is_prefab) {
        return weft__json_mistake(&scene->reader, site, WEFT_ERR_FORMAT,
                                  "only the outermost of the \"entities\" can give a parent");
    }
    struct part pair = {.order = NO_ORDER};
    scene->reading = 0;
    if (!weft__json_get_pair(scene, site, parent, &pair)) return false;
    struct node *const node = node_of(scene, entity);
    node->parent = 0;
    node->parent_reference = pair.target;
    node->order = pair.order;
    return true;
}

static bool get_tree(struct scene *scene, const struct site *site, json_t *definition,
                     struct placing placing);

static bool get_children(struct scene *scene, const struct site *site, const json_t *children,
                         struct placing placing) {
    if (children && !json_is_array(children))
        return weft__json_misfit(&scene->reader, site, children, "an array of entities");
    for (size_t i = 0; i < json_array_size(children); i++) {
        if (!get_tree(scene, INDEX_SITE(site, i), json_array_get(children, i), placing))
            return false;
    }
    return true;
}

/// `inner.parent` is the instance.
static bool get_override(struct scene *scene, const struct site *site, json_t *override,
                         struct placing inner) {
    inner.parent = weft__json_descend(scene, site, inner.parent, site->key);
    return inner.parent &&
           weft__json_check_keys(&scene->reader, site, override, keys + OVERRIDE_KEYS) &&
           weft__json_get_parts(scene, site, override, inner.parent) &&
           get_children(scene, KEY_SITE(site, "children"), json_object_get(override, "children"),
                        inner);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool get_overrides(struct scene *scene, const struct site *site, json_t *overrides,
                          struct placing inner) {
    if (!overrides) return true;
    if (!json_is_object(overrides))
        return weft__json_misfit(&scene->reader, site, overrides, "an object with paths for keys");
    ARRAY(const char *) paths = {0};
    for (void *at = json_object_iter(overrides); at; at = json_object_iter_next(overrides, at))
        weft__json_granted(&scene->reader, ARRAY_PUSH(paths, json_object_iter_key(at)));
    ARRAY_SORT(paths, by_text);
    for (size_t i = 0; i < paths.count && !scene->reader.status; i++) {
        get_override(scene, KEY_SITE(site, paths.at[i]), json_object_get(overrides, paths.at[i]),
                     inner);
    }
    free((void *)paths.at);
    return !scene->reader.status;
}

static bool inherit(struct scene *scene, const struct site *site, const json_t *definition) {
    const json_t *const name = json_object_get(definition, "prefab");
    if (name) {
        const struct prefab *const prefab =
            weft__json_find_prefab(scene, KEY_SITE(site, "prefab"), name);
        return prefab && weft__json_instantiate(scene, prefab);
    }
    return !json_object_get(definition, "overrides") ||
           weft__json_mistake(&scene->reader, KEY_SITE(site, "overrides"), WEFT_ERR_FORMAT,
                              "only an entity with a \"prefab\" has anything to override");
}

static bool get_tree(struct scene *scene, const struct site *site, json_t *definition,
                     struct placing placing) {
    struct reader *const reader = &scene->reader;
    if (!weft__json_check_depth(reader, site, placing.depth) ||
        !weft__json_check_keys(reader, site, definition, keys) ||
        !weft__json_reserve_nodes(scene, site, 1)) {
        return false;
    }
    const char *const name = weft__json_get_name(reader, site, definition);
    const weft_entity entity = WEFT_NEW_ENTITY(scene->nodes.count);
    const struct placing inner = {entity, placing.depth + 1, placing.is_prefab};
    scene->nodes.at[scene->nodes.count++] =
        (struct node){.parent = placing.parent,
                      .name = name ? weft__json_keep_text(reader, name) : NULL,
                      .site = weft__json_keep_site(reader, site),
                      .order = NO_ORDER,
                      .is_prefab = placing.is_prefab};
#define MEMBER(key) KEY_SITE(site, key), json_object_get(definition, key)
    return !reader->status && get_id(scene, MEMBER("id"), entity) &&
           get_parent(scene, MEMBER("parent"), entity, placing) &&
           inherit(scene, site, definition) &&
           weft__json_get_parts(scene, site, definition, entity) &&
           get_overrides(scene, MEMBER("overrides"), inner) &&
           get_children(scene, MEMBER("children"), inner);
#undef MEMBER
}

bool weft__json_get_entity(struct scene *scene, const struct site *site, json_t *definition,
                           bool is_prefab) {
    return get_tree(scene, site, definition,
                    (struct placing){is_prefab ? 0 : scene->desc.parent, 0, is_prefab});
}

// A path's first name is looked for among the children of the entity that has the reference, then
// among those of each ancestor, and last at the scene's outermost level and the world's roots.
#include "json/tree.h"

#include <inttypes.h>
#include <weft/hierarchy.h>

#include "json/element_read.h"
#include "json/layout.h"

static weft_entity node_with_id(const struct scene *scene, weft_entity id) {
    return weft__json_table_find(&scene->ids, (struct node_key){id, ""});
}

static bool list(struct scene *scene, struct node_table *table, struct node_key key,
                 weft_entity node) {
    return weft__json_granted(&scene->reader, weft__json_table_add(table, key, node));
}

bool weft__json_reserve_nodes(struct scene *scene, const struct site *site, size_t count) {
    if (count <= scene->desc.max_entities - scene->nodes.count)
        return weft__json_granted(&scene->reader, ARRAY_ROOM(scene->nodes, count));
    return weft__json_mistake(&scene->reader, site, WEFT_ERR_LIMIT,
                              "the scene passes the limit of %" PRIu32 " entities",
                              scene->desc.max_entities);
}

static weft_entity child_named(const struct scene *scene, weft_entity parent, const char *name) {
    const weft_entity node = weft__json_table_find(&scene->names, (struct node_key){parent, name});
    return node || node_of(scene, parent) ? node : weft_lookup(scene->world, parent, name);
}

bool weft__json_list_name(struct scene *scene, weft_entity entity) {
    const struct node *const node = node_of(scene, entity);
    if (!node->name) return true;
    const weft_entity other = child_named(scene, node->parent, node->name);
    if (!other)
        return list(scene, &scene->names, (struct node_key){node->parent, node->name}, entity);
    return weft__json_mistake(&scene->reader, KEY_SITE(node->site, "name"), WEFT_ERR_DUPLICATE,
                              "%s already has the name \"%s\"%s",
                              !node_of(scene, other)             ? "an entity of the world"
                              : node_of(scene, other)->is_prefab ? "a prefab"
                                                                 : "another entity",
                              node->name, node->parent ? " under this parent" : "");
}

bool weft__json_list_id(struct scene *scene, weft_entity entity) {
    const struct node *const node = node_of(scene, entity);
    if (!node_with_id(scene, node->id))
        return list(scene, &scene->ids, (struct node_key){node->id, ""}, entity);
    return weft__json_mistake(&scene->reader, KEY_SITE(node->site, "id"), WEFT_ERR_DUPLICATE,
                              "another entity already has the id 0x%" PRIx64, node->id);
}

weft_entity weft__json_with_id(const struct scene *scene, weft_entity id) {
    const weft_entity node = node_with_id(scene, id);
    if (node || !id || !scene->desc.resolve) return node;
    return scene->desc.resolve(id, scene->desc.user);
}

static weft_entity parent_of(const struct scene *scene, weft_entity entity) {
    const struct node *const node = node_of(scene, entity);
    return node ? node->parent : weft_parent_of(scene->world, entity);
}

/// A walk along a path.
struct walk {
    weft_entity at;
    const char *rest;
    char name[WEFT_MAX_ENTITY_NAME + 2]; // The last step's, which is cut if nothing can have it.
    bool is_first;                       // That step was looked for in several places.
};

/// Returns false if nothing can have the name.
static bool take_name(struct walk *walk) {
    const size_t length = strcspn(walk->rest, "/");
    const size_t kept = length < sizeof walk->name ? length : sizeof walk->name - 1;
    memcpy(walk->name, walk->rest, kept);
    walk->name[kept] = 0;
    walk->rest += length + (walk->rest[length] == '/');
    return length && length <= WEFT_MAX_ENTITY_NAME;
}

/// After a failure, `at` is where the name is missing.
static bool follow(const struct scene *scene, struct walk *walk) {
    walk->is_first = false;
    while (*walk->rest) {
        if (!take_name(walk)) return false;
        if (strcmp(walk->name, ".") == 0) continue;
        const bool upward = strcmp(walk->name, "..") == 0;
        const weft_entity next =
            upward ? parent_of(scene, walk->at) : child_named(scene, walk->at, walk->name);
        if (!(upward ? walk->at : next)) return false;
        walk->at = next;
    }
    return walk->at != 0;
}

static bool find_path(const struct scene *scene, const struct reference *reference,
                      struct walk *walk) {
    const bool absolute = *reference->text == '/';
    weft_entity scope = absolute ? 0 : reference->owner, found = 0;
    *walk = (struct walk){scope, reference->text + absolute, .is_first = true};
    if (!take_name(walk)) return false;
    if (strcmp(walk->name, ".") == 0 || strcmp(walk->name, "..") == 0) {
        walk->rest = reference->text + absolute;
        return follow(scene, walk);
    }
    for (int depth = 0; scope && !found && depth <= WEFT_JSON_MAX_DEPTH; depth++) {
        found = child_named(scene, scope, walk->name);
        scope = parent_of(scene, scope);
    }
    if (!found && scene->desc.parent) found = child_named(scene, scene->desc.parent, walk->name);
    if (!found) found = child_named(scene, 0, walk->name);
    if (!found) return false;
    walk->at = found;
    return follow(scene, walk);
}

struct search {
    const struct scene *scene;
    const struct walk *walk;
    struct nearest nearest;
};

static void consider_child(struct search *search, weft_entity parent, const char *name) {
    const struct walk *const walk = search->walk;
    bool visible = parent == walk->at;
    if (walk->is_first) {
        visible |= !parent || parent == search->scene->desc.parent ||
                   (walk->at && parent == parent_of(search->scene, walk->at));
    }
    if (name && visible) weft__json_consider(&search->nearest, name);
}

static void consider_named(const weft_entry *entry, void *user) {
    struct search *const search = user;
    consider_child(search, weft_parent_of(search->scene->world, entry->entity), entry->value);
}

static bool no_such_entity(struct scene *scene, const struct site *site, const struct walk *walk) {
    struct search search = {scene, walk, {.unknown = walk->name}};
    for (size_t i = 0; i < scene->nodes.count; i++)
        consider_child(&search, scene->nodes.at[i].parent, scene->nodes.at[i].name);
    const weft_item names =
        weft_item_find(scene->reader.contents, WEFT_KIND_RELATION, WEFT_NAME_RELATION);
    if (names.id)
        (void)weft_item_each_entry(scene->reader.contents, names, 0, consider_named, &search);
    return weft__json_unknown(&scene->reader, site, walk->is_first ? "entity" : "child",
                              &search.nearest);
}

weft_entity weft__json_descend(struct scene *scene, const struct site *site, weft_entity from,
                               const char *path) {
    struct walk walk = {.at = from, .rest = path};
    do {
        const weft_entity next = take_name(&walk) ? child_named(scene, walk.at, walk.name) : 0;
        if (!next && weft_item_find(scene->reader.contents, WEFT_KIND_COMPONENT, path).id) {
            weft__json_mistake(&scene->reader, site, WEFT_ERR_UNKNOWN,
                               "it is a component, and \"overrides\" takes children's paths; put "
                               "it under the entity's \"components\"");
            return 0;
        }
        if (!next) return no_such_entity(scene, site, &walk), 0;
        walk.at = next;
    } while (walk.rest[-1] == '/');
    return walk.at;
}

uint32_t weft__json_add_reference(struct scene *scene, struct reference reference) {
    const bool added =
        scene->references.count < UINT32_MAX && ARRAY_PUSH(scene->references, reference);
    return weft__json_granted(&scene->reader, added) ? (uint32_t)scene->references.count - 1 : 0;
}

weft_entity weft__json_refer(struct reader *reader, const char *text, const struct site *site) {
    struct scene *const scene = (struct scene *)reader;
    return weft__json_add_reference(scene,
                                    (struct reference){.owner = scene->reading,
                                                       .text = weft__json_keep_text(reader, text),
                                                       .site = weft__json_keep_site(reader, site)});
}

void weft__json_resolve_within(struct scene *scene, size_t first_reference, size_t first_node) {
    for (size_t i = first_reference; i < scene->references.count; i++) {
        struct reference *const reference = &scene->references.at[i];
        if (reference->state != UNRESOLVED) continue;
        struct walk walk;
        weft_entity id;
        const weft_entity target = weft__json_is_id(reference->text, &id) ? node_with_id(scene, id)
                                   : find_path(scene, reference, &walk)   ? walk.at
                                                                          : 0;
        if (!node_of(scene, target) || (uint32_t)target < first_node) continue;
        reference->state = WITHIN_PREFAB;
        reference->target = target - reference->owner;
    }
}

/// Unless it is `required`, a path that leads nowhere is left for later.
static bool resolve(struct scene *scene, struct reference *reference, bool required) {
    struct walk walk;
    weft_entity id;
    if (weft__json_is_id(reference->text, &id)) {
        walk.at = weft__json_with_id(scene, id);
    } else if (!find_path(scene, reference, &walk)) {
        return required && no_such_entity(scene, reference->site, &walk);
    }
    reference->state = RESOLVED;
    reference->target = walk.at;
    return true;
}

/// A path may lead through entities that get their own parents only later in the text, so this goes
/// in rounds.
bool weft__json_resolve_parents(struct scene *scene) {
    bool waiting = true, moved = true;
    for (int round = 0; waiting; round++) {
        const bool is_last = !moved || round == WEFT_JSON_MAX_DEPTH;
        waiting = moved = false;
        for (size_t i = 0; i < scene->nodes.count && !scene->reader.status; i++) {
            struct node *const node = &scene->nodes.at[i];
            struct reference *const reference = &scene->references.at[node->parent_reference];
            if (reference->state != UNRESOLVED) continue;
            if (!resolve(scene, reference, is_last)) {
                waiting = !is_last;
                continue;
            }
            const weft_entity parent = reference->target;
            node->parent = node_of(scene, parent) || weft_alive(scene->world, parent)
                               ? parent
                               : scene->desc.parent;
            moved = weft__json_list_name(scene, WEFT_NEW_ENTITY(i));
        }
    }
    return !scene->reader.status;
}

bool weft__json_resolve_references(struct scene *scene) {
    for (size_t i = 0; i < scene->references.count; i++) {
        struct reference *const reference = &scene->references.at[i];
        if (reference->state == UNRESOLVED && !resolve(scene, reference, true)) return false;
    }
    return true;
}

bool weft__json_map_part(struct scene *scene, struct part *part,
                         weft_entity (*map)(weft_entity entity, void *user), void *user) {
    const weft_component_desc *const type = part->item.type;
    char *copy = NULL;
    if (!part->size || part->form == WEFT_PART_SAVED) return true;
    for (size_t i = 0, count = count_fields(type); i < count; i++) {
        const weft_field *const field = &type->fields[i];
        if (field->type != WEFT_ENTITY) continue;
        if (!copy) copy = weft__json_keep(&scene->reader, part->data, part->size, type->alignment);
        if (!copy) return false;
        for (size_t record = 0; record < part->size; record += record_size(type)) {
            for (size_t at = 0; at < field->size; at += sizeof(weft_entity)) {
                char *const element = copy + record + field->offset + at;
                const weft_entity entity = load_bits(element, sizeof entity);
                if (entity) store_bits(element, sizeof entity, map(entity, user));
            }
        }
    }
    if (copy) part->data = copy;
    return !scene->reader.status;
}

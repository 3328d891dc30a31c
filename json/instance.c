// A prefab's references into its own tree are relative, so a copy of its nodes needs only new
// parents. One of the world's is first turned into such nodes, which are never spawned.
#include "json/instance.h"

#include <stdlib.h>
#include <weft/hierarchy.h>
#include <weft/prefab.h>

#include "json/layout.h"
#include "json/part_read.h"
#include "json/tree.h"

struct member {
    weft_entity entity;
    size_t index, parent;
};

struct borrowing {
    struct scene *scene;
    const struct site *site;
    ARRAY(struct member) members; // Breadth first, and then sorted by id.
    struct member holder;         // The one whose parts are being read.
    weft_item relation;
};

static int by_entity(const void *a, const void *b) {
    return ORDER_OF(((const struct member *)a)->entity, ((const struct member *)b)->entity);
}

static bool list_members(struct borrowing *borrowing, weft_entity root) {
    bool listed = ARRAY_PUSH(borrowing->members, (struct member){root, 0, 0});
    for (size_t i = 0; listed && i < borrowing->members.count; i++) {
        weft_pairs children =
            weft_children_of(borrowing->scene->world, borrowing->members.at[i].entity);
        while (listed && weft_pairs_next(&children)) {
            const struct member child = {children.source, borrowing->members.count, i};
            listed = ARRAY_PUSH(borrowing->members, child);
        }
    }
    ARRAY_SORT(borrowing->members, by_entity);
    return weft__json_granted(&borrowing->scene->reader, listed);
}

static weft_entity refer(weft_entity entity, void *user) {
    const struct borrowing *const borrowing = user;
    const struct member *const member =
        bsearch(&(struct member){.entity = entity}, borrowing->members.at, borrowing->members.count,
                sizeof *member, by_entity);
    if (!member) return weft__json_refer_to_world(entity, borrowing->scene);
    const uint64_t distance = (uint64_t)member->index - borrowing->holder.index;
    return weft__json_add_reference(borrowing->scene,
                                    (struct reference){.state = WITHIN_PREFAB, .target = distance});
}

static void add_part(struct borrowing *borrowing, struct part part) {
    struct scene *const scene = borrowing->scene;
    part.order = NO_ORDER;
    if (weft__json_map_part(scene, &part, refer, borrowing))
        weft__json_granted(&scene->reader, ARRAY_PUSH(scene->draft, part));
}

static void borrow_component(struct borrowing *borrowing, weft_entity_value held) {
    const weft_component_desc *const type = held.component.type;
    struct part part = {.item = held.component, .disabled = !held.enabled};
    if (strcmp(type->name, WEFT_PREFAB_MARKER) == 0) return;
    weft__json_borrow_value(&part, held.value);
    if (type->transient) {
        part.data = NULL;
        part.size = 0;
    } else if (has_hooks(type) && type->size) {
        part.form = WEFT_PART_COPY;
    }
    if (part.form == WEFT_PART_COPY && !type->copy) {
        weft__json_mistake(&borrowing->scene->reader, borrowing->site, WEFT_ERR_INVALID,
                           "the prefab has %s, which has hooks but no copy", type->name);
    }
    add_part(borrowing, part);
}

static void borrow_pair(const weft_entry *entry, void *user) {
    struct borrowing *const borrowing = user;
    if (entry->entity != borrowing->holder.entity) return;
    struct part part = {.item = borrowing->relation,
                        .site = borrowing->site,
                        .target = (uint32_t)refer(entry->target, borrowing)};
    weft__json_borrow_value(&part, entry->value);
    add_part(borrowing, part);
}

static struct node borrow_node(struct borrowing *borrowing) {
    struct scene *const scene = borrowing->scene;
    const weft_contents from = scene->reader.contents;
    const weft_entity entity = borrowing->holder.entity;
    scene->draft.count = 0;
    weft_entity_value held;
    for (size_t i = 0; (held = weft_entity_value_at(from, entity, i)).component.id; i++)
        borrow_component(borrowing, held);
    for (weft_item tag = {0}; (tag = weft_entity_next_tag(from, entity, tag.id)).id;)
        add_part(borrowing, (struct part){.item = tag});
    for (size_t i = 0; (borrowing->relation = weft_item_at(from, WEFT_KIND_RELATION, i)).id; i++) {
        const char *const name = borrowing->relation.name;
        if (strcmp(name, WEFT_PARENT_RELATION) != 0 && strcmp(name, WEFT_NAME_RELATION) != 0)
            (void)weft_item_each_entry(from, borrowing->relation, entity, borrow_pair, borrowing);
    }
    const char *const name = weft_name_of(scene->world, entity);
    return (struct node){.parent = WEFT_NEW_ENTITY(borrowing->holder.parent),
                         .name = name ? weft__json_keep_text(&scene->reader, name) : NULL,
                         .parts = weft__json_keep(&scene->reader, scene->draft.at,
                                                  scene->draft.count * sizeof(struct part),
                                                  _Alignof(struct part)),
                         .part_count = (uint32_t)scene->draft.count,
                         .inactive = !weft_active(scene->world, entity)};
}

static bool borrow_prefab(struct scene *scene, const struct site *site, const char *name,
                          weft_entity root) {
    struct reader *const reader = &scene->reader;
    struct borrowing borrowing = {.scene = scene, .site = weft__json_keep_site(reader, site)};
    struct prefab prefab = {.name = weft__json_keep_text(reader, name), .state = MEASURED};
    if (list_members(&borrowing, root)) {
        prefab.size = borrowing.members.count;
        prefab.nodes =
            weft__json_keep(reader, NULL, prefab.size * sizeof(struct node), _Alignof(struct node));
    }
    for (size_t i = 0; prefab.nodes && i < prefab.size && !reader->status; i++) {
        borrowing.holder = borrowing.members.at[i];
        prefab.nodes[borrowing.holder.index] = borrow_node(&borrowing);
    }
    free(borrowing.members.at);
    return !reader->status && weft__json_add_prefab(scene, prefab);
}

bool weft__json_add_prefab(struct scene *scene, struct prefab prefab) {
    const json_int_t index = (json_int_t)scene->prefabs.count;
    return weft__json_granted(
        &scene->reader,
        ARRAY_PUSH(scene->prefabs, prefab) &&
            !json_object_set_new_nocheck(scene->prefab_indices, prefab.name, json_integer(index)));
}

static bool is_prefab(const struct scene *scene, weft_entity entity) {
    const weft_component marker = weft_component_find(scene->world, WEFT_PREFAB_MARKER);
    return marker.id && weft_presence_of(scene->world, entity, marker) != WEFT_ABSENT;
}

static void no_such_prefab(struct scene *scene, const struct site *site, const char *name) {
    struct nearest nearest = {.unknown = name};
    for (size_t i = 0; i < scene->prefabs.count; i++)
        weft__json_consider(&nearest, scene->prefabs.at[i].name);
    for (weft_entity entity = 0;
         (entity = weft_contents_next_entity(scene->reader.contents, entity));) {
        const char *const known = weft_name_of(scene->world, entity);
        if (known && !weft_parent_of(scene->world, entity) && is_prefab(scene, entity))
            weft__json_consider(&nearest, known);
    }
    weft__json_unknown(&scene->reader, site, "prefab", &nearest);
}

struct prefab *weft__json_find_prefab(struct scene *scene, const struct site *site,
                                      const json_t *name) {
    if (!json_is_string(name))
        return weft__json_misfit(&scene->reader, site, name, "the name of a prefab"), NULL;
    const char *const path = json_string_value(name) + (*json_string_value(name) == '/');
    const json_t *const index = json_object_get(scene->prefab_indices, path);
    if (index) return &scene->prefabs.at[json_integer_value(index)];
    const weft_entity root = weft_lookup(scene->world, 0, path);
    if (!is_prefab(scene, root)) return no_such_prefab(scene, site, path), NULL;
    return borrow_prefab(scene, site, path, root) ? &scene->prefabs.at[scene->prefabs.count - 1]
                                                  : NULL;
}

bool weft__json_instantiate(struct scene *scene, const struct prefab *prefab) {
    const size_t first = scene->nodes.count - 1;
    if (!weft__json_reserve_nodes(scene, scene->nodes.at[first].site, prefab->size - 1))
        return false;
    struct node *const root = &scene->nodes.at[first];
    const struct node *const from = prefab->nodes ? prefab->nodes : scene->nodes.at + prefab->first;
    root->parts = from->parts;
    root->part_count = from->part_count;
    root->inactive = from->inactive;
    for (size_t i = 1; i < prefab->size; i++) {
        scene->nodes.at[scene->nodes.count++] =
            (struct node){.parent = from[i].parent - prefab->first + first,
                          .name = from[i].name,
                          .parts = from[i].parts,
                          .part_count = from[i].part_count,
                          .site = root->site,
                          .order = NO_ORDER,
                          .inactive = from[i].inactive,
                          .is_prefab = root->is_prefab};
        if (!weft__json_list_name(scene, WEFT_NEW_ENTITY(first + i))) return false;
    }
    return true;
}

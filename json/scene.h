// A scene that has been read, and is not yet in the world. Its entities are nodes, which go by
// their WEFT_NEW_ENTITY, so that one weft_entity names a node or an entity of the world.
//
// Parts and their values never change once a node has them, so an instance shares its prefab's.
// WEFT_ENTITY fields in those values hold the numbers of references.
#ifndef WEFT_JSON_SCENE_H
#define WEFT_JSON_SCENE_H

#include "json/node_table.h"
#include "json/reader.h"

#define NO_ORDER UINT32_MAX

/// What an entity field, a pair or a parent points to. Reference 0 is to nothing.
struct reference {
    enum {
        UNRESOLVED,
        WITHIN_PREFAB, // `target` is how many nodes on from the one that holds it, modulo 2^64.
        RESOLVED
    } state;
    uint64_t target;
    weft_entity owner; // Where the search for a path starts; 0 is the scene's outermost level.
    const char *text;
    const struct site *site;
};

/// A component, a tag, a pair or a resource. A tag has only its name.
struct part {
    weft_item item;
    const char *data;
    size_t size;
    const struct site *site; // A pair's.
    uint32_t target;         // A pair's reference.
    uint32_t order;
    weft_part_form form;
    bool disabled;
};

struct node {
    weft_entity parent; // 0 for none, and while `parent_reference` is unresolved.
    weft_entity id;     // In the text, or 0.
    const char *name;   // May be NULL.
    const struct part *parts;
    const struct site *site;
    uint32_t part_count;
    uint32_t parent_reference, order;
    bool inactive, is_prefab;
};

struct prefab {
    const char *name;
    json_t *definition; // NULL for one of the world's.
    struct site site;
    enum { UNMEASURED, MEASURING, MEASURED } state;
    size_t level; // Above that of each prefab that it uses.
    size_t size;  // Of its tree, which lies in order from its root on.
    size_t first;
    struct node *nodes; // For one of the world's, with `first` 0; else they are the scene's.
};

struct scene {
    struct reader reader;
    weft_world *world;
    weft_json_load_desc desc;
    ARRAY(struct node) nodes;
    ARRAY(struct reference) references;
    ARRAY(struct prefab) prefabs;
    ARRAY(struct part) resources;
    ARRAY(struct part) draft; // The parts of the node that is being read.
    weft_entity reading;      // That node.
    struct node_table names, ids;
    json_t *prefab_indices; // From a name, or a path in the world.
};

/// NULL for an entity of the world, and for 0.
static inline struct node *node_of(const struct scene *scene, weft_entity entity) {
    const weft_entity index = entity - WEFT_NEW_ENTITY(0);
    return index < scene->nodes.count ? &scene->nodes.at[index] : NULL;
}

/// The target of a resolved reference that this node holds.
static inline weft_entity target_of(const struct scene *scene, uint64_t number,
                                    weft_entity holder) {
    const struct reference *const reference = &scene->references.at[number];
    return reference->target + (reference->state == WITHIN_PREFAB ? holder : 0);
}

#endif

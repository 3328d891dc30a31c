// A scene's nodes, and finding them by name, by path and by id.
#ifndef WEFT_JSON_TREE_H
#define WEFT_JSON_TREE_H

#include "json/scene.h"

/// Checks the limit, and makes room for so many more nodes.
bool weft__json_reserve_nodes(struct scene *scene, const struct site *site, size_t count);

/// Lists a node under its name, if it has one. A sibling with that name is a mistake.
bool weft__json_list_name(struct scene *scene, weft_entity entity);
bool weft__json_list_id(struct scene *scene, weft_entity entity);

/// The node that has this id in the text; else what the user's `resolve` says, or 0.
weft_entity weft__json_with_id(const struct scene *scene, weft_entity id);

/// Follows names down from a node, among nodes alone. A name that is not there is a mistake.
weft_entity weft__json_descend(struct scene *scene, const struct site *site, weft_entity from,
                               const char *path);

/// Returns the new reference's number, or 0 after a failure.
uint32_t weft__json_add_reference(struct scene *scene, struct reference reference);

/// For the reader: an unresolved reference from the node that is being read.
weft_entity weft__json_refer(struct reader *reader, const char *text, const struct site *site);

/// Of the references from `first_reference` on, resolves those to the nodes from `first_node` on,
/// which are a prefab's.
void weft__json_resolve_within(struct scene *scene, size_t first_reference, size_t first_node);

/// These come once all has been read: the parents first, and the rest if they form no cycle.
bool weft__json_resolve_parents(struct scene *scene);
bool weft__json_resolve_references(struct scene *scene);

/// Replaces each nonzero number in the WEFT_ENTITY fields of a part's data with what `map` returns,
/// in a copy. Saved bytes stay as they are.
bool weft__json_map_part(struct scene *scene, struct part *part,
                         weft_entity (*map)(weft_entity entity, void *user), void *user);

#endif

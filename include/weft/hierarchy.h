// The built-in parent relation, and names.
//
// The first call here that changes a world registers two relations in it, as does loading bytes
// that have them. WEFT_PARENT_RELATION is exclusive and acyclic, and despawns children first.
// Siblings are in the order in which they got their parent. A name is the payload of a pair of
// WEFT_NAME_RELATION from an entity to itself. Calls that take a world follow the rules in world.h.
#ifndef WEFT_HIERARCHY_H
#define WEFT_HIERARCHY_H

#include <weft/relation.h>

WEFT_BEGIN_C

#define WEFT_PARENT_RELATION "weft.ChildOf"
#define WEFT_NAME_RELATION "weft.Name"
#define WEFT_MAX_ENTITY_NAME 63 ///< Bytes, without the terminator.

/// Returns the parent relation, whose sources are children, or a null handle on failure.
WEFT_API weft_relation weft_parent_relation(weft_world *world);

/// Makes the entity its parent's last child, unless it is that one's child already; with 0, a root.
/// Refuses a cycle (WEFT_ERR_CYCLE), and a name that a new sibling has (WEFT_ERR_DUPLICATE).
WEFT_API weft_status weft_set_parent(weft_world *world, weft_entity child, weft_entity parent);

/// Gives a name that no sibling has, or with NULL or "" none. Entities with no parent are siblings.
/// A name is copied, is compared byte by byte, and has no '/'. Naming is structural.
WEFT_API weft_status weft_set_name(weft_world *world, weft_entity entity, const char *name);

/// The same by command. Entities may be pending.
WEFT_API weft_status weft_cmd_set_parent(weft_ctx *ctx, weft_entity child, weft_entity parent);
WEFT_API weft_status weft_cmd_set_name(weft_ctx *ctx, weft_entity entity, const char *name);

/// 0, quietly, for a root or a dead entity.
WEFT_API weft_entity weft_parent_of(const weft_world *world, weft_entity entity);

/// The children in order, as the `source` of each pair.
WEFT_API weft_pairs weft_children_of(const weft_world *world, weft_entity parent);

/// NULL, quietly, if it has none or is dead. The text lasts until the next structural change.
WEFT_API const char *weft_name_of(const weft_world *world, weft_entity entity);

/// Follows names that are joined by '/' down from an entity, or with 0 from the roots. An empty
/// path is `from` itself. Returns 0, quietly, if nothing is there.
WEFT_API weft_entity weft_lookup(const weft_world *world, weft_entity from, const char *path);

/// Writes the path from `from` (0: the roots) down to the entity, if it fits in `size` bytes with
/// its terminator, and else "". Returns its length either way. Returns 0, quietly, if the entity is
/// not below `from`, or it or one between them has no name.
WEFT_API size_t weft_path_of(const weft_world *world, weft_entity from, weft_entity entity,
                             char *path, size_t size);

/// The same under weft_reads_relation() of the parent relation, which covers names too.
WEFT_API weft_entity weft_ctx_parent_of(weft_ctx *ctx, weft_entity entity);
WEFT_API weft_pairs weft_ctx_children_of(weft_ctx *ctx, weft_entity parent);
WEFT_API const char *weft_ctx_name_of(weft_ctx *ctx, weft_entity entity);
WEFT_API weft_entity weft_ctx_lookup(weft_ctx *ctx, weft_entity from, const char *path);

WEFT_END_C

#endif

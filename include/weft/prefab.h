// Prefabs, and copies of an entity with its descendants.
//
// A copy has its original's values, enable bits, active bit and tags, and the pairs of which that
// is the source. Pairs and WEFT_ENTITY fields that point into the tree point into the copy.
// Descendants keep their names and order. A value with hooks is made by its `copy`; a transient
// one, or a key, starts zeroed. Nothing ties a copy to its original afterwards. A call makes all or
// nothing, and entry hooks fire once all is in place, parents first. The rules of entity.h hold
// here too.
#ifndef WEFT_PREFAB_H
#define WEFT_PREFAB_H

#include <weft/entity.h>
#include <weft/hierarchy.h>

WEFT_BEGIN_C

#define WEFT_PREFAB_MARKER "weft.Prefab"
#define WEFT_MAX_OVERRIDES_SIZE 0x40000000u ///< Bytes of one command's overrides, with their data.

/// Returns the marker that makes an entity a prefab, which it registers at first; null on failure.
/// Only a query that has a term for it matches such an entity. Passes by depth leave it out.
WEFT_API weft_component weft_prefab_marker(weft_world *world);

/// weft_spawn() with the marker. Make the parts of a prefab so too, and give them their parent.
WEFT_API weft_entity weft_prefab_define(weft_world *world, const weft_value *values,
                                        size_t value_count);
#define WEFT_PREFAB(world, ...) WEFT_WITH_VALUES(weft_prefab_define, world, __VA_ARGS__)

/// How one entity of a copy differs from its original.
typedef struct weft_override {
    /// Supplied as by weft_set(), so weft_zeroed() overrides to zero. Its WEFT_ENTITY fields are
    /// redirected only where they name prefabs of the tree.
    weft_value value;
    const char *path; ///< From the tree's root, as for weft_lookup(); default: the root.
    /// The data is an array, outside the world, with an element for each copy. Several copies
    /// cannot share one value that has hooks, other than a buffer.
    bool per_copy;
    bool remove;          ///< The copy lacks the component instead.
    uint64_t reserved[2]; ///< Must be zero.
} weft_override;

typedef struct weft_copy_desc {
    weft_entity parent; ///< Of the new root; default: none, but for a clone the original's.
    const char *name;   ///< Of the new root, if there is just one; default: none.
    const weft_override *overrides;
    size_t override_count;
    bool without_children;
} weft_copy_desc;

/// Which entities of a copy are prefabs: none, those whose originals are, or all.
typedef enum weft_copy_kind {
    WEFT_COPY_INSTANCE,
    WEFT_COPY_CLONE,
    WEFT_COPY_PREFAB
} weft_copy_kind;

/// What the calls below are made of. `desc` may be NULL. `roots` gets `count` ids, unless it is
/// NULL. Ids go to all the roots first, then to all the first children, and on, breadth first.
WEFT_API weft_status weft_copy_sized(weft_world *world, weft_copy_kind kind, weft_entity original,
                                     size_t count, weft_entity *roots, const weft_copy_desc *desc,
                                     size_t desc_size);
/// By command: the roots are pending, as the original and the parent may be. The tree is read when
/// the command applies, and it is dropped if the original or the parent has died.
WEFT_API weft_status weft_cmd_copy_sized(weft_ctx *ctx, weft_copy_kind kind, weft_entity original,
                                         size_t count, weft_entity *roots,
                                         const weft_copy_desc *desc, size_t desc_size);

/// Makes ordinary entities from a prefab, or from any other tree.
WEFT_INLINE weft_status weft_instantiate_many(weft_world *world, weft_entity prefab, size_t count,
                                              const weft_copy_desc *desc, weft_entity *roots) {
    return weft_copy_sized(world, WEFT_COPY_INSTANCE, prefab, count, roots, desc, sizeof *desc);
}

/// This and the next two return the new root, or 0.
WEFT_INLINE weft_entity weft_instantiate(weft_world *world, weft_entity prefab,
                                         const weft_copy_desc *desc) {
    weft_entity root = 0;
    (void)weft_instantiate_many(world, prefab, 1, desc, &root);
    return root;
}

/// Makes a sibling that is like the original, a prefab if that is one.
WEFT_INLINE weft_entity weft_clone(weft_world *world, weft_entity original,
                                   const weft_copy_desc *desc) {
    weft_entity root = 0;
    (void)weft_copy_sized(world, WEFT_COPY_CLONE, original, 1, &root, desc, sizeof *desc);
    return root;
}

/// Makes a prefab: a variant of another, or a record of ordinary entities.
WEFT_INLINE weft_entity weft_prefab_derive(weft_world *world, weft_entity original,
                                           const weft_copy_desc *desc) {
    weft_entity root = 0;
    (void)weft_copy_sized(world, WEFT_COPY_PREFAB, original, 1, &root, desc, sizeof *desc);
    return root;
}

WEFT_INLINE weft_status weft_cmd_instantiate_many(weft_ctx *ctx, weft_entity prefab, size_t count,
                                                  const weft_copy_desc *desc, weft_entity *roots) {
    return weft_cmd_copy_sized(ctx, WEFT_COPY_INSTANCE, prefab, count, roots, desc, sizeof *desc);
}

WEFT_INLINE weft_entity weft_cmd_instantiate(weft_ctx *ctx, weft_entity prefab,
                                             const weft_copy_desc *desc) {
    weft_entity root = 0;
    (void)weft_cmd_instantiate_many(ctx, prefab, 1, desc, &root);
    return root;
}

WEFT_INLINE weft_entity weft_cmd_clone(weft_ctx *ctx, weft_entity original,
                                       const weft_copy_desc *desc) {
    weft_entity root = 0;
    (void)weft_cmd_copy_sized(ctx, WEFT_COPY_CLONE, original, 1, &root, desc, sizeof *desc);
    return root;
}

WEFT_INLINE weft_entity weft_cmd_prefab_derive(weft_ctx *ctx, weft_entity original,
                                               const weft_copy_desc *desc) {
    weft_entity root = 0;
    (void)weft_cmd_copy_sized(ctx, WEFT_COPY_PREFAB, original, 1, &root, desc, sizeof *desc);
    return root;
}

WEFT_END_C

#endif

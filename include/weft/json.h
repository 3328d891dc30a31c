// Entities as JSON: writing them, comparing them, and loading scenes (docs/json.md). This is the
// library weft_json, which is built where Jansson is found.
//
// Calls follow the thread rules of the world or snapshot that they get, and report to its
// diagnostic callback. Their working memory is the C library's. No locale affects them.
#ifndef WEFT_JSON_H
#define WEFT_JSON_H

#include <weft/delta.h>
#include <weft/describe.h>
#include <weft/save.h>

WEFT_BEGIN_C

#define WEFT_JSON_VERSION 1
#define WEFT_JSON_MAX_SIZE 0x7fff0000u    ///< Bytes of text.
#define WEFT_JSON_MAX_ENTITIES 0x1000000u ///< From one text, with those of prefabs and instances.
#define WEFT_JSON_MAX_DEPTH 500           ///< Children within children, or prefabs within prefabs.
#define WEFT_JSON_MAX_TAGS 4096           ///< On one entity.

/// With none of `entities`, `query` and `terms`, every entity is written, and then the resources
/// and the rest of the state. Give at most one of them.
typedef struct weft_json_write_desc {
    weft_contents from;
    const weft_entity_set *entities; ///< In this order. Repeated and dead ones are passed over.
    const weft_query *query;         ///< The rows of a query of the world, or
    const weft_term *terms;          ///< those that these match in the snapshot.
    size_t term_count;
    /// With a list, only these are written, of the entities that have any: no tags and no pairs.
    const weft_component *components;
    size_t component_count;
} weft_json_write_desc;

WEFT_API weft_status weft_json_write_sized(weft_sink sink, const weft_json_write_desc *desc,
                                           size_t desc_size);

/// Writes a scene, an entity to a line. After a failure the sink may hold a part.
WEFT_INLINE weft_status weft_json_write(const weft_json_write_desc *desc, weft_sink sink) {
    return weft_json_write_sized(sink, desc, sizeof *desc);
}

/// Writes a scene of one entity.
WEFT_INLINE weft_status weft_json_write_entity(weft_contents from, weft_entity entity,
                                               weft_sink sink) {
    const weft_entity_set one = {&entity, 1};
    const weft_json_write_desc desc = {from, &one, NULL, NULL, 0, NULL, 0};
    return weft_json_write(&desc, sink);
}

/// Writes one value of a type that `from` describes.
WEFT_API weft_status weft_json_write_value(weft_contents from, const weft_component_desc *type,
                                           const void *value, weft_sink sink);

/// Sets the fields that the text names, or after a mistake none. A reference must be an id. A
/// buffer, and a value that only a `load` hook can make, are WEFT_ERR_INVALID.
WEFT_API weft_status weft_json_read_value(weft_contents from, const weft_component_desc *type,
                                          void *value, const char *text, size_t size);

/// Give one of `text` and `path`.
typedef struct weft_json_load_desc {
    const char *text;
    size_t size; ///< Default: up to the text's terminator.
    const char *path;
    const char *name;      ///< What messages call the text; default: the path.
    weft_entity parent;    ///< Of the scene's outermost entities; default: none.
    size_t max_size;       ///< The default and the most is WEFT_JSON_MAX_SIZE.
    uint32_t max_entities; ///< The default and the most is WEFT_JSON_MAX_ENTITIES.
    bool known_tags_only;  ///< A tag that the world has not named is a mistake.
    /// Translates an id that no entity of the text has; default: to 0, which drops a pair. It must
    /// not change the world.
    weft_entity (*resolve)(weft_entity written, void *user);
    /// Called for each new entity once all have arrived, with the id that the text gave it, or 0.
    void (*arrived)(weft_entity written, weft_entity loaded, void *user);
    void *user;
} weft_json_load_desc;

WEFT_API weft_status weft_json_load_sized(weft_world *world, const weft_json_load_desc *desc,
                                          size_t desc_size);

/// Adds a scene's prefabs and entities to the world and sets its resources, between ticks: all of
/// that, or none. Entry hooks fire once all is in place; their failure is returned, but undoes
/// nothing. A mistake's message starts "name:line:column: ".
WEFT_INLINE weft_status weft_json_load(weft_world *world, const weft_json_load_desc *desc) {
    return weft_json_load_sized(world, desc, sizeof *desc);
}

WEFT_INLINE weft_status weft_json_load_file(weft_world *world, const char *path) {
    const weft_json_load_desc desc = {NULL, 0, path, NULL, 0, 0, 0, false, NULL, NULL, NULL};
    return weft_json_load(world, &desc);
}

/// It lasts for the call that got it. Members may be added at the end.
typedef struct weft_json_difference {
    weft_difference_kind kind;
    weft_entity entity; ///< 0 if it concerns none.
    const char *path;   ///< What differs: "Position.x", "Cargo[2].count", "tag hot". May be empty.
    const char *a, *b;  ///< Each side as JSON; NULL where it is absent, or has no such form.
} weft_json_difference;

/// Returns false to stop.
typedef bool weft_json_difference_fn(const weft_json_difference *difference, void *user);

/// Visits the differences between two snapshots, maybe of two worlds: by entity slot, and then
/// what is not an entity's. The order of rows or pairs, the ids to come and systems' cursors are
/// told of only if nothing else differs. Nothing is visited just if weft_snapshot_diff() finds
/// nothing.
WEFT_API weft_status weft_json_diff(const weft_snapshot *a, const weft_snapshot *b,
                                    weft_json_difference_fn *visit, void *user);

WEFT_END_C

#endif

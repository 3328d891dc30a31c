// Writing one entity of a scene.
#ifndef WEFT_JSON_ENTITY_WRITE_H
#define WEFT_JSON_ENTITY_WRITE_H

#include "json/output.h"
#include "json/pair_list.h"

struct entity_writer {
    struct output *out;
    const struct pair_list *pairs;
    const weft_component *components; // None: all, with the tags and the pairs.
    size_t component_count;
};

bool weft__json_is_chosen(const struct entity_writer *writer, uint64_t component);

/// The entity is alive.
void weft__json_put_whole_entity(const struct entity_writer *writer, weft_entity entity);

#endif

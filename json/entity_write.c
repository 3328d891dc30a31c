// A key that would hold nothing, or its default, is left out.
#include "json/entity_write.h"

#include <weft/hierarchy.h>

#include "json/value_write.h"

bool weft__json_is_chosen(const struct entity_writer *writer, uint64_t component) {
    for (size_t i = 0; i < writer->component_count; i++) {
        if (writer->components[i].id == component) return true;
    }
    return !writer->component_count;
}

static void put_components(const struct entity_writer *writer, weft_entity entity) {
    struct output *const out = writer->out;
    size_t count = 0, disabled = 0;
    weft_entity_value held;
    for (size_t i = 0; (held = weft_entity_value_at(out->from, entity, i)).component.id; i++) {
        if (!weft__json_is_chosen(writer, held.component.id)) continue;
        if (!count) put_text(out, ", \"components\": {");
        put_key(out, &count, held.component.name);
        weft__json_put_value(out, held.component.type, held.value);
        disabled += !held.enabled;
    }
    if (count) put_text(out, "}");
    if (!disabled) return;
    put_text(out, ", \"disabled\": [");
    for (size_t i = 0, listed = 0; listed < disabled; i++) {
        held = weft_entity_value_at(out->from, entity, i);
        if (held.enabled || !weft__json_is_chosen(writer, held.component.id)) continue;
        put_comma(out, &listed);
        weft__json_put_name(out, held.component.name, strlen(held.component.name));
    }
    put_text(out, "]");
}

static void put_tags(struct output *out, weft_entity entity) {
    size_t count = 0;
    for (weft_item tag = {0}; (tag = weft_entity_next_tag(out->from, entity, tag.id)).id;) {
        if (!count) put_text(out, ", \"tags\": [");
        put_comma(out, &count);
        weft__json_put_name(out, tag.name, strlen(tag.name));
    }
    if (count) put_text(out, "]");
}

static void put_pair(struct output *out, const struct listed_relation *relation,
                     const struct listed_pair *pair) {
    const bool is_object = relation->item.type->size || relation->needs_order;
    if (is_object) put_text(out, "{\"target\": ");
    weft__json_put_entity(out, pair->target);
    if (relation->item.type->size) {
        put_text(out, ", \"value\": ");
        weft__json_put_value(out, relation->item.type, pair->value);
    }
    if (relation->needs_order) {
        put_text(out, ", \"order\": ");
        weft__json_put_integer(out, pair->age, false);
    }
    if (is_object) put_text(out, "}");
}

static void put_name_and_parent(const struct entity_writer *writer, struct pair_range pairs) {
    const struct listed_pair *name = NULL, *parent = NULL;
    const struct listed_relation *const relations = writer->pairs->relations.at;
    for (size_t i = 0; i < pairs.count; i++) {
        if (relations[pairs.at[i].relation].is_name) name = &pairs.at[i];
        if (relations[pairs.at[i].relation].is_parent) parent = &pairs.at[i];
    }
    if (name) {
        put_text(writer->out, ", \"name\": ");
        weft__json_put_name(writer->out, name->value, strnlen(name->value, WEFT_MAX_ENTITY_NAME));
    }
    if (parent) {
        put_text(writer->out, ", \"parent\": ");
        put_pair(writer->out, &relations[parent->relation], parent);
    }
}

static void put_pairs(const struct entity_writer *writer, struct pair_range pairs) {
    struct output *const out = writer->out;
    size_t count = 0;
    for (size_t i = 0; i < pairs.count;) {
        const uint32_t index = pairs.at[i].relation;
        const struct listed_relation *const relation = &writer->pairs->relations.at[index];
        if (relation->is_name || relation->is_parent) {
            i++;
            continue;
        }
        if (!count) put_text(out, ", \"pairs\": {");
        put_key(out, &count, relation->item.name);
        put_text(out, "[");
        for (size_t listed = 0; i < pairs.count && pairs.at[i].relation == index; i++) {
            put_comma(out, &listed);
            put_pair(out, relation, &pairs.at[i]);
        }
        put_text(out, "]");
    }
    if (count) put_text(out, "}");
}

void weft__json_put_whole_entity(const struct entity_writer *writer, weft_entity entity) {
    struct output *const out = writer->out;
    const struct pair_range pairs = weft__json_pairs_of(writer->pairs, entity);
    put_text(out, "{\"id\": ");
    weft__json_put_entity(out, entity);
    put_name_and_parent(writer, pairs);
    if (!(out->from.snapshot ? weft_snapshot_active(out->from.snapshot, entity)
                             : weft_active(out->from.world, entity))) {
        put_text(out, ", \"active\": false");
    }
    put_components(writer, entity);
    if (!writer->component_count) {
        put_tags(out, entity);
        put_pairs(writer, pairs);
    }
    put_text(out, "}");
}

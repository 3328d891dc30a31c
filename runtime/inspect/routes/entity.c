#include "runtime/inspect/routes/entity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <weft/hierarchy.h>

#include "runtime/inspect/routes/family.h"
#include "runtime/inspect/routes/value.h"
#include "runtime/inspect/text.h"

enum { MAX_PAIRS = 100, MAX_ANCESTORS = 32 };

struct pair_listing {
    struct request *request;
    const struct family *family;
    weft_entity entity;
    weft_item relation;
    json_t *pairs;
    size_t count;
};

static void list_pair(const weft_entry *pair, void *user) {
    struct pair_listing *const listing = user;
    if (listing->count++ >= MAX_PAIRS) return;
    const bool outgoing = pair->entity == listing->entity;
    json_t *const json = weft__link_json(listing->family, outgoing ? pair->target : pair->entity);
    weft__set_key(listing->request, json, "outgoing", json_boolean(outgoing));
    if (listing->relation.type->size)
        weft__put_value(listing->request, json, listing->relation.type, pair->value);
    weft__add_element(listing->request, listing->pairs, json);
}

static json_t *list_relations(struct request *request, const struct family *family,
                              weft_entity entity) {
    json_t *const relations = json_array();
    weft_item item;
    for (size_t i = 0; (item = weft_item_at(request->contents, WEFT_KIND_RELATION, i)).id; i++) {
        if (!strcmp(item.name, WEFT_NAME_RELATION) || !strcmp(item.name, WEFT_PARENT_RELATION))
            continue;
        struct pair_listing listing = {request, family, entity, item, json_array(), 0};
        (void)weft_item_each_entry(request->contents, item, entity, list_pair, &listing);
        if (!listing.count) {
            json_decref(listing.pairs);
            continue;
        }
        json_t *const json = weft__type_json(request, item);
        weft__set_key(request, json, "count", weft__count_json(listing.count));
        weft__set_key(request, json, "pairs", listing.pairs);
        weft__add_element(request, relations, json);
    }
    return relations;
}

static json_t *list_components(struct request *request, weft_entity entity) {
    json_t *const components = json_array();
    weft_entity_value held;
    for (size_t i = 0; (held = weft_entity_value_at(request->contents, entity, i)).component.id;
         i++) {
        json_t *const json = weft__type_json(request, held.component);
        weft__set_key(request, json, "enabled", json_boolean(held.enabled));
        weft__set_key(request, json, "editable",
                      json_boolean(weft__is_editable(held.component.type)));
        weft__put_value(request, json, held.component.type, held.value);
        weft__add_element(request, components, json);
    }
    return components;
}

static json_t *list_ancestors(struct request *request, const struct family *family,
                              weft_entity entity) {
    json_t *const ancestors = json_array();
    for (size_t i = 0; i < MAX_ANCESTORS && (entity = weft__family_member(family, entity).parent);
         i++)
        weft__add_element(request, ancestors, weft__link_json(family, entity));
    return ancestors;
}

json_t *weft__entity_route(struct request *request) {
    const weft_snapshot *const snapshot = request->contents.snapshot;
    const weft_entity entity = weft__count_argument(request, "id", 0, UINT64_MAX);
    if (!entity) return weft__reject(request, HTTP_BAD_REQUEST, "give an entity's id");
    if (!weft_snapshot_alive(snapshot, entity)) {
        return weft__reject(request, HTTP_NOT_FOUND, "0x%" PRIx64 " is not alive at tick %" PRIu64,
                            entity, request->tick);
    }
    const struct family family = weft__family_of(request);
    json_t *const json = weft__link_json(&family, entity);
    weft__set_key(request, json, "active", json_boolean(weft_snapshot_active(snapshot, entity)));
    weft__set_key(request, json, "ancestors", list_ancestors(request, &family, entity));
    weft__set_key(request, json, "children",
                  weft__count_json(weft__family_member(&family, entity).children));
    weft__set_key(request, json, "tags", weft__tag_names(request, entity));
    weft__set_key(request, json, "components", list_components(request, entity));
    weft__set_key(request, json, "relations", list_relations(request, &family, entity));
    free(family.members);
    return json;
}

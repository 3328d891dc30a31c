// Bytes are those of ids and values, without spare room.
#include "runtime/inspect/routes/storage.h"

#include "runtime/inspect/routes/value.h"
#include "runtime/inspect/text.h"

enum { EVENTS_SHOWN = 10 };

struct listing {
    struct request *request;
    json_t *list;
    const weft_component_desc *type;
    size_t count, bytes;
};

static void list_archetype(const weft_archetype_report *archetype, void *user) {
    struct listing *const listing = user;
    if (listing->count++ >= MAX_LISTED) return;
    weft__add_element(listing->request, listing->list,
                      json_pack("{so so so so}", "components",
                                weft__component_names(listing->request, archetype->first),
                                "entities", weft__count_json(archetype->entities), "chunks",
                                weft__count_json(archetype->chunks), "bytes",
                                weft__count_json(archetype->bytes)));
}

/// With no list, it only counts.
static void list_entry(const weft_entry *entry, void *user) {
    struct listing *const listing = user;
    listing->bytes += weft__value_bytes(listing->type, entry->value) +
                      (entry->target ? 2 * sizeof(weft_entity) : 0);
    if (listing->count++ >= EVENTS_SHOWN || !listing->list) return;
    json_t *const json = json_object();
    weft__put_value(listing->request, json, listing->type, entry->value);
    weft__add_element(listing->request, listing->list, json);
}

static json_t *item_json(struct request *request, weft_item item) {
    json_t *const json = weft__type_json(request, item);
    const bool shows_values = item.kind != WEFT_KIND_RELATION;
    struct listing entries = {request, shows_values ? json_array() : NULL, item.type, 0, 0};
    struct listing timers = {.type = item.type};
    (void)weft_item_each_entry(request->contents, item, 0, list_entry, &entries);
    if (item.kind == WEFT_KIND_QUEUE) {
        (void)weft_item_each_timer(request->contents, item, list_entry, &timers);
        weft__set_key(request, json, "timers", weft__count_json(timers.count));
    }
    const size_t bytes = entries.bytes + timers.bytes;
    // A snapshot has nothing of a transient resource, but the world has.
    const bool is_blank = item.kind == WEFT_KIND_RESOURCE && !entries.count;
    weft__set_key(request, json, "bytes", weft__count_json(is_blank ? item.type->size : bytes));
    weft__set_key(request, json, "count", weft__count_json(entries.count));
    if (shows_values) weft__set_key(request, json, "entries", entries.list);
    return json;
}

static json_t *list_kind(struct request *request, weft_kind kind) {
    json_t *const list = json_array();
    weft_item item;
    for (size_t i = 0; i < MAX_LISTED && (item = weft_item_at(request->contents, kind, i)).id; i++)
        weft__add_element(request, list, item_json(request, item));
    return list;
}

json_t *weft__storage_route(struct request *request) {
    struct listing archetypes = {.request = request, .list = json_array()};
    (void)weft_contents_each_archetype(request->contents, list_archetype, &archetypes);
    json_t *const json = json_pack("{so so}", "archetype_count", weft__count_json(archetypes.count),
                                   "archetypes", archetypes.list);
    weft__set_key(request, json, "resources", list_kind(request, WEFT_KIND_RESOURCE));
    weft__set_key(request, json, "queues", list_kind(request, WEFT_KIND_QUEUE));
    weft__set_key(request, json, "relations", list_kind(request, WEFT_KIND_RELATION));
    return json;
}

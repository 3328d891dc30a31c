// A node's parts are changed in the scene's draft, and then kept. The draft starts with what the
// node has inherited. A value's fields are laid over the inherited ones, or else over the defaults;
// a buffer, and a relation's pairs, are replaced whole.
#include "json/part_read.h"

#include <weft/hierarchy.h>
#include <weft/prefab.h>

#include "json/element_read.h"
#include "json/layout.h"
#include "json/tree.h"
#include "json/value_read.h"

static bool no_such_item(struct scene *scene, const struct site *site, weft_kind kind,
                         const char *name) {
    static const char *const places[] = {[WEFT_KIND_COMPONENT] = "an entity's \"components\"",
                                         [WEFT_KIND_TAG] = "an entity's \"tags\"",
                                         [WEFT_KIND_RESOURCE] = "the scene's \"resources\"",
                                         [WEFT_KIND_RELATION] = "an entity's \"pairs\""};
    for (weft_kind other = 0; other < sizeof places / sizeof *places; other++) {
        if (!places[other] || !weft_item_find(scene->reader.contents, other, name).id) continue;
        return weft__json_mistake(&scene->reader, site, WEFT_ERR_UNKNOWN,
                                  "it is a %s, not a %s; put it under %s", weft_kind_name(other),
                                  weft_kind_name(kind), places[other]);
    }
    struct nearest nearest = {.unknown = name};
    weft_item item;
    for (size_t i = 0; (item = weft_item_at(scene->reader.contents, kind, i)).id; i++)
        weft__json_consider(&nearest, item.name);
    return weft__json_unknown(&scene->reader, site, weft_kind_name(kind), &nearest);
}

/// Finds what a member's key names. The item is null for a dropped name, and after a mistake.
static weft_item item_for(struct scene *scene, const struct site *site, const json_t *object,
                          weft_kind kind) {
    const weft_item item = weft_item_find(scene->reader.contents, kind, site->key);
    if (!item.id) {
        if (!weft_is_dropped(scene->world, site->key)) no_such_item(scene, site, kind, site->key);
        return item;
    }
    if (strcmp(item.name, site->key) == 0) return item;
    const char *const *const formerly = item.type->details[count_fields(item.type)].formerly;
    bool repeated = json_object_get(object, item.name);
    for (size_t i = 0; i < WEFT_MAX_FORMER_NAMES && formerly[i]; i++)
        repeated |= strcmp(formerly[i], site->key) != 0 && json_object_get(object, formerly[i]);
    if (!repeated) return item;
    weft__json_mistake(&scene->reader, site, WEFT_ERR_DUPLICATE,
                       "%s is given twice: this is a former name of it", item.name);
    return (weft_item){0};
}

static bool get_elements(struct reader *reader, const struct site *site, json_t *value,
                         struct part *part) {
    const weft_component_desc *const type = part->item.type;
    const bool is_hex = json_is_string(value) && !type->fields[0].name;
    const size_t count =
        is_hex ? json_string_length(value) / 2 / type->element_size : json_array_size(value);
    if (is_hex && json_string_length(value) != 2 * count * type->element_size)
        return weft__json_misfit(reader, site, value, "the hex digits of whole elements");
    if (!is_hex && !json_is_array(value))
        return weft__json_misfit(reader, site, value, "an array of elements");
    if (count > WEFT_MAX_BUFFER_SIZE / type->element_size)
        return weft__json_mistake(reader, site, WEFT_ERR_LIMIT, "it passes WEFT_MAX_BUFFER_SIZE");
    part->form = WEFT_PART_ELEMENTS;
    part->size = count * type->element_size;
    char *const elements = weft__json_keep(reader, NULL, part->size, 1);
    part->data = elements;
    if (is_hex) return elements && weft__json_get_hex(reader, site, value, elements);
    for (size_t i = 0; !reader->status && i < json_array_size(value); i++) {
        char *const element = elements + i * type->element_size;
        weft_write_defaults(type, element);
        weft__json_get_record(reader, INDEX_SITE(site, i), json_array_get(value, i), type, element);
    }
    return !reader->status;
}

/// The hook is tried now, so that its refusal has a place in the text.
static bool get_saved(struct reader *reader, const struct site *site, json_t *value,
                      struct part *part) {
    const weft_component_desc *const type = part->item.type;
    part->form = WEFT_PART_SAVED;
    part->size = json_string_length(value) / 2;
    char *const bytes = weft__json_keep(reader, NULL, part->size, 1);
    void *const trial = weft__json_keep(reader, NULL, type->size, type->alignment);
    part->data = bytes;
    if (reader->status || !weft__json_get_hex(reader, site, value, bytes)) return false;
    if (!type->load(trial, bytes, part->size, type->user)) {
        return weft__json_mistake(reader, site, WEFT_ERR_FAILED,
                                  "the load hook of %s refused these bytes", type->name);
    }
    if (type->on_detach) type->on_detach(trial, 0, type->user);
    return true;
}

static bool get_value(struct reader *reader, const struct site *site, json_t *value,
                      struct part *part) {
    const weft_component_desc *const type = part->item.type;
    if (type->transient && json_is_object(value) && !json_object_size(value)) {
        if (is_buffer(type)) part->form = WEFT_PART_ELEMENTS;
        if (part->data || is_buffer(type)) return true;
    }
    if (is_buffer(type)) return get_elements(reader, site, value, part);
    if (type->load && json_is_string(value)) return get_saved(reader, site, value, part);
    if (part->form == WEFT_PART_SAVED) {
        return weft__json_mistake(reader, site, WEFT_ERR_FORMAT,
                                  "its prefab gives %s as hex, so only hex can override that",
                                  type->name);
    }
    char *const bytes = weft__json_keep(reader, part->data, type->size, type->alignment);
    if (!bytes) return false;
    if (!part->data) weft_write_defaults(type, bytes);
    part->data = bytes;
    part->size = type->size;
    return weft__json_get_record(reader, site, value, type, bytes);
}

/// Finds a part of the draft by the name that it has now.
static struct part *find_part(const struct scene *scene, weft_kind kind, const char *name) {
    for (size_t i = 0; i < scene->draft.count; i++) {
        struct part *const part = &scene->draft.at[i];
        if (part->item.kind == kind && strcmp(part->item.name, name) == 0) return part;
    }
    return NULL;
}

static const char *present_name(const struct scene *scene, weft_kind kind, const char *name) {
    const weft_item item = weft_item_find(scene->reader.contents, kind, name);
    return item.id ? item.name : name;
}

static struct part *add_part(struct scene *scene, weft_item item) {
    const struct part part = {.item = item, .order = NO_ORDER};
    if (!weft__json_granted(&scene->reader, ARRAY_PUSH(scene->draft, part))) return NULL;
    return &scene->draft.at[scene->draft.count - 1];
}

/// Returns whether there were any.
static bool remove_parts(struct scene *scene, weft_kind kind, const char *name) {
    const size_t count = scene->draft.count;
    scene->draft.count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct part part = scene->draft.at[i];
        if (part.item.kind != kind || strcmp(part.item.name, name) != 0)
            scene->draft.at[scene->draft.count++] = part;
    }
    return scene->draft.count < count;
}

static size_t count_parts(const struct scene *scene, weft_kind kind) {
    size_t count = 0;
    for (size_t i = 0; i < scene->draft.count; i++) count += scene->draft.at[i].item.kind == kind;
    return count;
}

/// With `any_kind`, the name may be that of a tag or a relation too.
static bool not_held(struct scene *scene, const struct site *site, const char *name,
                     bool any_kind) {
    struct nearest nearest = {.unknown = name};
    if (weft_is_dropped(scene->world, name)) return true;
    for (size_t i = 0; i < scene->draft.count; i++) {
        if (any_kind || scene->draft.at[i].item.kind == WEFT_KIND_COMPONENT)
            weft__json_consider(&nearest, scene->draft.at[i].item.name);
    }
    return weft__json_unknown(
        &scene->reader, site,
        any_kind ? "inherited component, tag or relation" : "component on this entity", &nearest);
}

static bool leave_out(struct scene *scene, const struct site *site, const char *name) {
    static const weft_kind kinds[] = {WEFT_KIND_COMPONENT, WEFT_KIND_TAG, WEFT_KIND_RELATION};
    bool removed = false;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        removed |= remove_parts(scene, kinds[i], present_name(scene, kinds[i], name));
    return removed || not_held(scene, site, name, true);
}

static bool disable(struct scene *scene, const struct site *site, const char *name) {
    struct part *const part =
        find_part(scene, WEFT_KIND_COMPONENT, present_name(scene, WEFT_KIND_COMPONENT, name));
    // A save tells that a resident component is absent by this bit.
    if (part && part->item.type->resident)
        return remove_parts(scene, WEFT_KIND_COMPONENT, part->item.name);
    if (part) part->disabled = true;
    return part || not_held(scene, site, name, false);
}

static bool add_tag(struct scene *scene, const struct site *site, const char *name) {
    weft_item tag = weft_item_find(scene->reader.contents, WEFT_KIND_TAG, name);
    if (!tag.id && weft_is_dropped(scene->world, name)) return true;
    if (!tag.id && scene->desc.known_tags_only)
        return no_such_item(scene, site, WEFT_KIND_TAG, name);
    if (!*name || strlen(name) > WEFT_MAX_NAME) {
        return weft__json_mistake(&scene->reader, site, WEFT_ERR_LIMIT, "a tag has 1 to %d bytes",
                                  WEFT_MAX_NAME);
    }
    if (!tag.id)
        tag = (weft_item){WEFT_KIND_TAG, .name = weft__json_keep_text(&scene->reader, name)};
    if (!tag.name) return false;
    if (find_part(scene, WEFT_KIND_TAG, tag.name)) return true;
    if (count_parts(scene, WEFT_KIND_TAG) < WEFT_JSON_MAX_TAGS) return add_part(scene, tag);
    return weft__json_mistake(&scene->reader, site, WEFT_ERR_LIMIT,
                              "the entity passes the limit of %d tags", WEFT_JSON_MAX_TAGS);
}

static bool add_component(struct scene *scene, const struct site *site, const json_t *object,
                          json_t *value) {
    if (strcmp(site->key, WEFT_PREFAB_MARKER) == 0) {
        node_of(scene, scene->reading)->is_prefab = true;
        return true;
    }
    const weft_item item = item_for(scene, site, object, WEFT_KIND_COMPONENT);
    if (!item.id) return !scene->reader.status;
    struct part *part = find_part(scene, WEFT_KIND_COMPONENT, item.name);
    // A prefab's marker takes a place too.
    if (!part &&
        count_parts(scene, WEFT_KIND_COMPONENT) + node_of(scene, scene->reading)->is_prefab >=
            WEFT_MAX_ENTITY_COMPONENTS) {
        return weft__json_mistake(&scene->reader, site, WEFT_ERR_LIMIT,
                                  "the entity passes the limit of %d components",
                                  WEFT_MAX_ENTITY_COMPONENTS);
    }
    if (!part) part = add_part(scene, item);
    return part && get_value(&scene->reader, site, value, part);
}

bool weft__json_get_pair(struct scene *scene, const struct site *site, json_t *value,
                         struct part *part) {
    static const char *const keys[] = {"value", "target", "order", NULL};
    struct reader *const reader = &scene->reader;
    const bool is_object = json_is_object(value);
    if (is_object && !weft__json_check_keys(reader, site, value, keys + !part->item.id))
        return false;
    const json_t *const target = is_object ? json_object_get(value, "target") : value;
    const json_t *const order = json_object_get(value, "order");
    json_t *const payload = json_object_get(value, "value");
    if (!target) return weft__json_mistake(reader, site, WEFT_ERR_FORMAT, "it has no \"target\"");
    struct site target_site = {.outer = site, .key = "target"};
    const struct site *const inner = is_object ? &target_site : site;
    if (!json_is_string(target)) return weft__json_misfit(reader, inner, target, "a path or an id");
    part->target = (uint32_t)weft__json_refer(reader, json_string_value(target), inner);
    part->site = weft__json_keep_site(reader, site);
    if (order)
        weft__json_get_element(reader, KEY_SITE(site, "order"), order, WEFT_U32, NULL,
                               &part->order);
    if (reader->status || !part->item.id) return !reader->status;
    if (payload) return get_value(reader, KEY_SITE(site, "value"), payload, part);
    char *const defaults = weft__json_keep(reader, NULL, part->size = part->item.type->size, 1);
    weft_write_defaults(part->item.type, defaults);
    return (part->data = defaults) != NULL;
}

static bool add_pairs(struct scene *scene, const struct site *site, const json_t *object,
                      json_t *value) {
    if (strcmp(site->key, WEFT_PARENT_RELATION) == 0 ||
        strcmp(site->key, WEFT_NAME_RELATION) == 0) {
        return weft__json_mistake(&scene->reader, site, WEFT_ERR_FORMAT,
                                  "give it by \"name\", \"children\" or \"parent\" instead");
    }
    const weft_item item = item_for(scene, site, object, WEFT_KIND_RELATION);
    if (!item.id) return !scene->reader.status;
    remove_parts(scene, WEFT_KIND_RELATION, item.name);
    const bool is_list = json_is_array(value);
    for (size_t i = 0; i < (is_list ? json_array_size(value) : 1); i++) {
        struct part *const part = add_part(scene, item);
        if (!part || !weft__json_get_pair(scene, is_list ? INDEX_SITE(site, i) : site,
                                          is_list ? json_array_get(value, i) : value, part)) {
            return false;
        }
    }
    return true;
}

typedef bool name_fn(struct scene *scene, const struct site *site, const char *name);
typedef bool member_fn(struct scene *scene, const struct site *site, const json_t *object,
                       json_t *value);

/// The value may be NULL, here and in each_member().
static bool each_name(struct scene *scene, const struct site *site, const json_t *names,
                      name_fn *take) {
    if (names && !json_is_array(names))
        return weft__json_misfit(&scene->reader, site, names, "an array of names");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *const name = json_array_get(names, i);
        if (!json_is_string(name))
            return weft__json_misfit(&scene->reader, INDEX_SITE(site, i), name, "a name");
        if (!take(scene, INDEX_SITE(site, i), json_string_value(name))) return false;
    }
    return true;
}

static bool each_member(struct scene *scene, const struct site *site, json_t *object,
                        member_fn *take) {
    if (object && !json_is_object(object))
        return weft__json_misfit(&scene->reader, site, object, "an object with names for keys");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        if (!take(scene, KEY_SITE(site, json_object_iter_key(at)), object,
                  json_object_iter_value(at))) {
            return false;
        }
    }
    return true;
}

static bool change_draft(struct scene *scene, const struct site *site, json_t *definition) {
#define MEMBER(key) KEY_SITE(site, key), json_object_get(definition, key)
    const bool lists_disabled = json_object_get(definition, "disabled");
    for (size_t i = 0; lists_disabled && i < scene->draft.count; i++)
        scene->draft.at[i].disabled = false;
    return each_name(scene, MEMBER("without"), leave_out) &&
           each_member(scene, MEMBER("components"), add_component) &&
           each_name(scene, MEMBER("disabled"), disable) &&
           each_name(scene, MEMBER("tags"), add_tag) &&
           each_member(scene, MEMBER("pairs"), add_pairs);
#undef MEMBER
}

bool weft__json_get_parts(struct scene *scene, const struct site *site, json_t *definition,
                          weft_entity entity) {
    struct reader *const reader = &scene->reader;
    struct node *const node = node_of(scene, entity);
    const json_t *const active = json_object_get(definition, "active");
    bool is_active = !node->inactive;
    if (active && !weft__json_get_element(reader, KEY_SITE(site, "active"), active, WEFT_BOOL, NULL,
                                          &is_active))
        return false;
    node->inactive = !is_active;
    scene->reading = entity;
    scene->draft.count = 0;
    if (!weft__json_granted(reader, ARRAY_ROOM(scene->draft, node->part_count))) return false;
    for (uint32_t i = 0; i < node->part_count; i++)
        scene->draft.at[scene->draft.count++] = node->parts[i];
    if (!change_draft(scene, site, definition)) return false;
    node->part_count = (uint32_t)scene->draft.count;
    node->parts = weft__json_keep(reader, scene->draft.at, node->part_count * sizeof(struct part),
                                  _Alignof(struct part));
    return node->parts;
}

void weft__json_borrow_value(struct part *part, const void *value) {
    size_t count;
    part->data = records_of(part->item.type, value, &count);
    part->size = count * record_size(part->item.type);
    part->form = is_buffer(part->item.type) ? WEFT_PART_ELEMENTS : WEFT_PART_VALUE;
}

weft_entity weft__json_refer_to_world(weft_entity entity, void *user) {
    return weft__json_add_reference(user, (struct reference){.state = RESOLVED, .target = entity});
}

static void borrow_resource(const weft_entry *entry, void *part) {
    weft__json_borrow_value(part, entry->value);
}

/// Its fields are laid over the present ones.
static bool add_resource(struct scene *scene, const struct site *site, const json_t *object,
                         json_t *value) {
    struct part part = {.item = item_for(scene, site, object, WEFT_KIND_RESOURCE)};
    if (!part.item.id) return !scene->reader.status;
    (void)weft_item_each_entry(scene->reader.contents, part.item, 0, borrow_resource, &part);
    return weft__json_map_part(scene, &part, weft__json_refer_to_world, scene) &&
           get_value(&scene->reader, site, value, &part) &&
           weft__json_granted(&scene->reader, ARRAY_PUSH(scene->resources, part));
}

bool weft__json_get_resources(struct scene *scene, const struct site *site, json_t *object) {
    scene->reading = 0;
    return each_member(scene, site, object, add_resource);
}

// Entities come in the order of their slots, and an entity's children in their own order.
#include "runtime/inspect/routes/search.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <weft/hierarchy.h>

#include "runtime/inspect/routes/family.h"
#include "runtime/inspect/routes/value.h"
#include "runtime/inspect/text.h"

enum { ENTITIES_IN_PAGE = 50, MAX_ENTITIES_IN_PAGE = 1000 };

/// A component and a tag may have the same name, and then either will do.
struct condition {
    weft_component component;
    weft_tag tag;
    bool wanted;
};

struct search {
    struct request *request;
    struct family family;
    const char *text;       // Part of a name, or NULL;
    weft_entity id, parent; // the same as an id, or 0.
    bool roots;
    struct condition conditions[MAX_ARGUMENTS];
    size_t condition_count, offset, limit, total;
    json_t *found;
};

static void read_conditions(struct search *search) {
    struct request *const request = search->request;
    for (size_t i = 0; i < request->argument_count; i++) {
        const struct argument argument = request->arguments[i];
        const bool wanted = strcmp(argument.name, "with") == 0;
        if (!wanted && strcmp(argument.name, "without") != 0) continue;
        const struct condition condition = {
            {weft_item_find(request->contents, WEFT_KIND_COMPONENT, argument.value).id},
            {weft_item_find(request->contents, WEFT_KIND_TAG, argument.value).id},
            wanted};
        if (!condition.component.id && !condition.tag.id) {
            weft__reject(request, HTTP_NOT_FOUND, "there is no component or tag \"%s\"",
                         argument.value);
        }
        search->conditions[search->condition_count++] = condition;
    }
}

static bool contains(const char *name, const char *text) {
    for (const size_t length = strlen(text); name && *name; name++) {
        if (strncasecmp(name, text, length) == 0) return true;
    }
    return false;
}

static bool matches(const struct search *search, weft_entity entity) {
    const weft_snapshot *const snapshot = search->request->contents.snapshot;
    const struct member member = weft__family_member(&search->family, entity);
    if (search->roots && (!member.entity || member.parent)) return false;
    if (search->text && entity != search->id && !contains(member.name, search->text)) return false;
    for (size_t i = 0; i < search->condition_count; i++) {
        const struct condition *const condition = &search->conditions[i];
        const bool has =
            (condition->component.id &&
             weft_snapshot_presence_of(snapshot, entity, condition->component) != WEFT_ABSENT) ||
            (condition->tag.id && weft_snapshot_has_tag(snapshot, entity, condition->tag));
        if (has != condition->wanted) return false;
    }
    return true;
}

static void consider(struct search *search, weft_entity entity) {
    if (!matches(search, entity) || search->total++ - search->offset >= search->limit) return;
    struct request *const request = search->request;
    const struct member member = weft__family_member(&search->family, entity);
    json_t *const json = weft__link_json(&search->family, entity);
    weft__set_key(request, json, "active",
                  json_boolean(weft_snapshot_active(request->contents.snapshot, entity)));
    weft__set_key(request, json, "parent", weft__entity_json(member.parent));
    weft__set_key(request, json, "children", weft__count_json(member.children));
    weft__set_key(request, json, "components", weft__component_names(request, entity));
    weft__set_key(request, json, "tags", weft__tag_names(request, entity));
    weft__add_element(request, search->found, json);
}

static void consider_child(const weft_entry *pair, void *user) {
    struct search *const search = user;
    if (pair->target == search->parent) consider(search, pair->entity);
}

static void run(struct search *search) {
    const weft_contents contents = search->request->contents;
    if (search->parent) {
        const weft_item parents =
            weft_item_find(contents, WEFT_KIND_RELATION, WEFT_PARENT_RELATION);
        if (parents.id)
            (void)weft_item_each_entry(contents, parents, search->parent, consider_child, search);
        return;
    }
    const bool takes_all = !search->text && !search->roots && !search->condition_count;
    for (weft_entity entity = 0; (entity = weft_contents_next_entity(contents, entity));) {
        if (takes_all && search->total == search->offset + search->limit) break;
        if (weft__subject_has_ended(search->request)) break;
        consider(search, entity);
    }
    if (takes_all) search->total = weft_snapshot_count(contents.snapshot);
}

json_t *weft__search_route(struct request *request) {
    const char *const text = weft__argument(request, "text");
    const char *const parent = weft__argument(request, "parent");
    struct search search = {
        .request = request,
        .family = weft__family_of(request),
        .text = text && *text ? text : NULL,
        .roots = parent && strcmp(parent, "none") == 0,
        .offset = weft__count_argument(request, "offset", 0, UINT32_MAX),
        .limit = weft__count_argument(request, "limit", ENTITIES_IN_PAGE, MAX_ENTITIES_IN_PAGE),
        .found = json_array(),
    };
    if (search.text && !weft__parse_count(text, &search.id)) search.id = 0;
    if (!search.roots) search.parent = weft__count_argument(request, "parent", 0, UINT64_MAX);
    read_conditions(&search);
    if (!is_refused(request)) run(&search);
    free(search.family.members);
    return json_pack("{so so}", "total", weft__count_json(search.total), "entities", search.found);
}

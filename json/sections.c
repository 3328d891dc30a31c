// Arrays go to Jansson an element at a time, so memory follows the entities and not their text.
#include "json/sections.h"

#include <string.h>

#include "json/element_read.h"
#include "json/entity_read.h"
#include "json/part_read.h"
#include "json/prefab_read.h"

enum section { VERSION, PREFABS, ENTITIES, RESOURCES, STATE, COMMENT, SCHEMA, SECTION_COUNT };

static const char *const keys[SECTION_COUNT] = {"weft",  "prefabs", "entities", "resources",
                                                "state", "comment", "$schema"};

typedef bool take_fn(struct scene *scene, const struct site *site, json_t *value);

/// `take` may be NULL, to check only that it is JSON.
static bool take_value(struct scene *scene, const struct site *site, struct span text,
                       take_fn *take) {
    json_t *const value = weft__json_parse(&scene->reader, text);
    if (value && take) take(scene, site, value);
    json_decref(value);
    return !scene->reader.status;
}

static bool take_elements(struct scene *scene, const struct site *site, struct span text,
                          take_fn *take) {
    struct members members = weft__json_members((struct span){text.begin, scene->reader.text.end});
    while (weft__json_next_member(&members)) {
        if (!take_value(scene, INDEX_SITE(site, members.count - 1), members.value, take))
            return false;
    }
    return !members.expected || weft__json_lacks(&scene->reader, members.at, members.expected);
}

/// Where the outermost object does not close as it should, the cause may lie far earlier.
static bool check_outline(struct scene *scene, struct span text) {
    struct members members = weft__json_members(text);
    while (weft__json_next_member(&members)) continue;
    const char *const rest = weft__json_skip_space(members.at, text.end);
    const char *const expected = members.expected;
    if (!expected && rest == text.end) return true;
    for (members = weft__json_members(text); weft__json_next_member(&members);) {
        if (!take_value(scene, NULL, members.key, NULL) ||
            !(*members.value.begin == '[' ? take_elements : take_value)(scene, NULL, members.value,
                                                                        NULL)) {
            return false;
        }
    }
    return weft__json_lacks(&scene->reader, rest, expected ? expected : "nothing after the scene");
}

static void note_section(struct reader *reader, const struct members *members, const char *key,
                         struct span sections[static SECTION_COUNT]) {
    struct nearest nearest = {.unknown = key};
    for (enum section section = 0; section < SECTION_COUNT; section++) {
        weft__json_consider(&nearest, keys[section]);
        if (strcmp(key, keys[section]) != 0) continue;
        if (sections[section].begin) weft__json_repeated(reader, members->key.begin, key);
        sections[section] = members->value;
        return;
    }
    weft__json_unknown(reader, KEY_SITE(NULL, key), "key", &nearest);
}

static bool check_version(struct scene *scene, const struct site *site, json_t *value) {
    uint32_t version = 0;
    if (!weft__json_get_element(&scene->reader, site, value, WEFT_U32, NULL, &version))
        return false;
    return (version && version <= WEFT_JSON_VERSION) ||
           weft__json_mistake(&scene->reader, site, WEFT_ERR_VERSION,
                              "the scene has version %u, and this Weft reads 1 to %d",
                              (unsigned)version, WEFT_JSON_VERSION);
}

static bool add_entity(struct scene *scene, const struct site *site, json_t *definition) {
    return weft__json_get_entity(scene, site, definition, false);
}

static bool refuse_as_list(struct scene *scene, const struct site *site, json_t *value) {
    return weft__json_misfit(&scene->reader, site, value, "an array of objects");
}

static bool take_section(struct scene *scene, const struct span sections[static SECTION_COUNT],
                         enum section section, take_fn *take) {
    const struct span text = sections[section];
    if (!text.begin) return true;
    const struct site *const site =
        weft__json_keep_site(&scene->reader, KEY_SITE(NULL, keys[section]));
    if (!site) return false;
    if (section != PREFABS && section != ENTITIES) return take_value(scene, site, text, take);
    return *text.begin == '[' ? take_elements(scene, site, text, take)
                              : take_value(scene, site, text, refuse_as_list);
}

bool weft__json_get_sections(struct scene *scene) {
    struct reader *const reader = &scene->reader;
    const struct span text = {weft__json_skip_space(reader->text.begin, reader->text.end),
                              reader->text.end};
    if (*text.begin != '{')
        return weft__json_lacks(reader, text.begin, "an object, with \"entities\" or \"prefabs\"");
    if (!check_outline(scene, text)) return false;
    struct span sections[SECTION_COUNT] = {0};
    for (struct members members = weft__json_members(text);
         !reader->status && weft__json_next_member(&members);) {
        json_t *const key = weft__json_parse(reader, members.key);
        if (key) note_section(reader, &members, json_string_value(key), sections);
        json_decref(key);
    }
    return !reader->status && take_section(scene, sections, VERSION, check_version) &&
           take_section(scene, sections, PREFABS, weft__json_declare_prefab) &&
           weft__json_build_prefabs(scene) && take_section(scene, sections, ENTITIES, add_entity) &&
           take_section(scene, sections, RESOURCES, weft__json_get_resources) &&
           take_section(scene, sections, STATE, NULL) &&
           take_section(scene, sections, COMMENT, NULL) &&
           take_section(scene, sections, SCHEMA, NULL);
}

// Prints a save, or the part of it that the flags choose, as a scene.
#include "cli/show.h"

#include <stdlib.h>
#include <string.h>
#include <weft/json.h>

#include "cli/input.h"
#include "cli/lookup.h"
#include "cli/print.h"

enum { ENTITY, WITH, COMPONENT, LIMIT };

/// Each list is a buffer of its elements.
struct choice {
    const weft_snapshot *snapshot;
    weft_buffer named, required, components, entities;
    uint64_t limit; // 0 for none.
};

static bool append(weft_buffer *list, const void *element, size_t size) {
    const weft_sink sink = weft_buffer_sink(list);
    return sink.write(sink.user, element, size) || !complain("there is no memory");
}

static weft_item find_item(const struct choice *choice, size_t flag, const char *name) {
    const weft_contents save = weft_snapshot_contents(choice->snapshot);
    const weft_item item = weft_item_find(save, WEFT_KIND_COMPONENT, name);
    return item.id || flag != WITH ? item : weft_item_find(save, WEFT_KIND_TAG, name);
}

static bool take_one(struct choice *choice, size_t flag, const char *text) {
    if (flag == ENTITY) {
        const weft_entity entity = look_up_entity(choice->snapshot, text);
        return entity && append(&choice->named, &entity, sizeof entity);
    }
    const weft_item item = find_item(choice, flag, text);
    if (!item.id) {
        return !complain("the save has no component%s \"%s\"; weft info lists what it has",
                         flag == WITH ? " or tag" : "", text);
    }
    return flag == WITH
               ? append(&choice->required, &item, sizeof item)
               : append(&choice->components, &(weft_component){item.id}, sizeof(weft_component));
}

/// A value is a list with commas, unless it is a name or a path that has one.
static bool take_list(struct choice *choice, struct setting setting) {
    const char *const value = setting.value;
    if (setting.flag == ENTITY ? *value == '/' : find_item(choice, setting.flag, value).id != 0)
        return take_one(choice, setting.flag, value);
    char *const copy = strdup(value);
    bool taken = copy || !complain("there is no memory");
    for (char *rest = copy; taken && rest;) {
        const char *const one = strsep(&rest, ",");
        taken = take_one(choice, setting.flag, one + strspn(one, " "));
    }
    free(copy);
    return taken;
}

static bool has(const weft_snapshot *snapshot, weft_entity entity, weft_item item) {
    return item.kind == WEFT_KIND_TAG
               ? weft_snapshot_has_tag(snapshot, entity, (weft_tag){item.id})
               : weft_snapshot_presence_of(snapshot, entity, (weft_component){item.id});
}

static bool offer(struct choice *choice, weft_entity entity) {
    const weft_item *const required = (const void *)choice->required.bytes;
    const weft_component *const components = (const void *)choice->components.bytes;
    bool wanted = !choice->components.size;
    for (size_t i = 0; i < choice->components.size / sizeof *components; i++)
        wanted |= weft_snapshot_presence_of(choice->snapshot, entity, components[i]) != WEFT_ABSENT;
    for (size_t i = 0; wanted && i < choice->required.size / sizeof *required; i++)
        wanted = has(choice->snapshot, entity, required[i]);
    if (choice->limit && choice->entities.size / sizeof entity == choice->limit) return true;
    return !wanted || append(&choice->entities, &entity, sizeof entity);
}

static bool choose(struct choice *choice, const struct arguments *arguments) {
    bool good = true;
    for (size_t i = 0; good && i < arguments->setting_count; i++) {
        const struct setting setting = arguments->settings[i];
        good = setting.flag == LIMIT
                   ? parse_number("limit", setting.value, 1, UINT32_MAX, &choice->limit)
                   : take_list(choice, setting);
    }
    const weft_entity *const named = (const void *)choice->named.bytes;
    for (size_t i = 0; good && i < choice->named.size / sizeof *named; i++)
        good = offer(choice, named[i]);
    const weft_contents save = weft_snapshot_contents(choice->snapshot);
    for (weft_entity entity = 0;
         good && !named && (entity = weft_contents_next_entity(save, entity));)
        good = offer(choice, entity);
    return good;
}

static int run(const struct arguments *arguments) {
    struct choice choice = {.snapshot = open_save(arguments->operands[0])};
    const bool chosen =
        choice.snapshot && (!arguments->setting_count || choose(&choice, arguments));
    const weft_entity_set set = {(const void *)choice.entities.bytes,
                                 choice.entities.size / sizeof(weft_entity)};
    const weft_json_write_desc desc = {.from = weft_snapshot_contents(choice.snapshot),
                                       .entities = arguments->setting_count ? &set : NULL,
                                       .components = (const void *)choice.components.bytes,
                                       .component_count =
                                           choice.components.size / sizeof(weft_component)};
    const bool shown = chosen && weft_json_write(&desc, stream_sink(stdout)) == WEFT_OK;
    weft_buffer_free(&choice.named);
    weft_buffer_free(&choice.required);
    weft_buffer_free(&choice.components);
    weft_buffer_free(&choice.entities);
    weft_snapshot_release(choice.snapshot);
    return shown ? EXIT_SUCCESS : EXIT_TROUBLE;
}

const struct command show_command = {
    .name = "show",
    .operands = "FILE",
    .summary = "print a save as JSON",
    .description =
        "Prints a save as a JSON scene, an entity to a line. With a flag it prints only\n"
        "entities. The first three may be repeated, or take a list with commas.\n",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {[ENTITY] = {"entity", 'e', "ID", "this entity, by id (0x100000003) or by path"},
              [WITH] = {"with", 'w', "NAME", "only entities that have this component or tag"},
              [COMPONENT] = {"component", 'c', "NAME",
                             "only this component, of the entities that have it"},
              [LIMIT] = {"limit", 'n', "N", "only the first N entities"}},
    .run = run,
};

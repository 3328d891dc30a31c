// A snapshot has no index of names, so each step of a path is a search of them all.
#include "cli/lookup.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <weft/hierarchy.h>

#include "cli/print.h"

struct search {
    weft_entity *parents; // By slot.
    weft_entity parent, found;
    const char *name;
    size_t length;
};

static void note_parent(const weft_entry *entry, void *user) {
    ((struct search *)user)->parents[(uint32_t)entry->entity] = entry->target;
}

static void match_name(const weft_entry *entry, void *user) {
    struct search *const search = user;
    if (search->parents[(uint32_t)entry->entity] == search->parent &&
        strnlen(entry->value, WEFT_MAX_ENTITY_NAME) == search->length &&
        memcmp(entry->value, search->name, search->length) == 0) {
        search->found = entry->entity;
    }
}

static weft_entity follow_path(weft_contents save, const char *path) {
    const weft_item names = weft_item_find(save, WEFT_KIND_RELATION, WEFT_NAME_RELATION);
    const weft_item parents = weft_item_find(save, WEFT_KIND_RELATION, WEFT_PARENT_RELATION);
    if (!names.id || names.type->size <= WEFT_MAX_ENTITY_NAME) return 0;
    size_t slots = 1;
    for (weft_entity entity = 0; (entity = weft_contents_next_entity(save, entity));)
        slots = (size_t)(uint32_t)entity + 1;
    struct search search = {.parents = calloc(slots, sizeof *search.parents)};
    if (!search.parents) return !complain("there is no memory to follow a path");
    if (parents.id) (void)weft_item_each_entry(save, parents, 0, note_parent, &search);
    do {
        search = (struct search){search.parents, search.found, 0, path, strcspn(path, "/")};
        (void)weft_item_each_entry(save, names, 0, match_name, &search);
        path += search.length + (path[search.length] == '/');
    } while (search.found && *path);
    free(search.parents);
    return search.found;
}

weft_entity look_up_entity(const weft_snapshot *snapshot, const char *text) {
    char *end;
    errno = 0;
    const weft_entity id = strtoull(text, &end, text[0] && (text[1] | ' ') == 'x' ? 16 : 10);
    const bool is_id = *text >= '0' && *text <= '9' && !*end && !errno;
    if (is_id && weft_snapshot_alive(snapshot, id)) return id;
    const weft_entity named = follow_path(weft_snapshot_contents(snapshot), text + (*text == '/'));
    if (!named) complain("the save has no entity with the %s %s", is_id ? "id" : "path", text);
    return named;
}

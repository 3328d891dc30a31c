// Loading a scene: gathering its text, reading all of it, and only then changing the world.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "json/sections.h"
#include "json/spawn.h"
#include "json/tree.h"

enum { READ_SIZE = 1 << 16 };

struct text {
    char *at;
    size_t count, capacity;
};

static weft_status refuse(const struct scene *scene, weft_status status, const char *reason) {
    char message[1024];
    (void)snprintf(message, sizeof message, "cannot load %.600s: %s", scene->reader.name, reason);
    return weft_contents_fail(scene->reader.contents, status, message);
}

/// It stops early in what is too long, or plainly not text.
static weft_status read_file(const struct scene *scene, struct text *text) {
    FILE *const file = fopen(scene->desc.path, "rb");
    if (!file) return refuse(scene, WEFT_ERR_OS, strerror(errno));
    weft_status status = WEFT_OK;
    for (bool more = true; more && !status && text->count <= scene->desc.max_size;) {
        if (!ARRAY_ROOM(*text, READ_SIZE)) {
            status = refuse(scene, WEFT_ERR_NO_MEMORY, "there is no memory for its text");
            break;
        }
        const size_t count = fread(text->at + text->count, 1, READ_SIZE, file);
        more = count == READ_SIZE && !memchr(text->at + text->count, 0, count);
        text->count += count;
        if (ferror(file)) status = refuse(scene, WEFT_ERR_OS, strerror(errno));
    }
    (void)fclose(file);
    return status;
}

static weft_status load_text(struct scene *scene, const char *text, size_t size) {
    struct reader *const reader = &scene->reader;
    if (size > scene->desc.max_size) {
        char reason[80];
        (void)snprintf(reason, sizeof reason, "it is longer than the limit of %zu bytes",
                       scene->desc.max_size);
        return refuse(scene, WEFT_ERR_LIMIT, reason);
    }
    scene->prefab_indices = json_object();
    const bool was_read =
        weft__json_granted(
            reader, scene->prefab_indices &&
                        ARRAY_PUSH(scene->references, (struct reference){.state = RESOLVED})) &&
        weft__json_reader_begin(reader, text, size) && weft__json_get_sections(scene);
    return was_read ? weft__json_spawn(scene) : reader->status;
}

static void free_scene(struct scene *scene) {
    for (size_t i = 0; i < scene->prefabs.count; i++) json_decref(scene->prefabs.at[i].definition);
    free(scene->names.entries);
    free(scene->ids.entries);
    json_decref(scene->prefab_indices);
    free(scene->nodes.at);
    free(scene->references.at);
    free(scene->prefabs.at);
    free(scene->resources.at);
    free(scene->draft.at);
    weft__json_arena_free(&scene->reader.arena);
}

weft_status weft_json_load_sized(weft_world *world, const weft_json_load_desc *given,
                                 size_t desc_size) {
    struct scene scene = {
        .reader = {.contents = weft_world_contents(world), .refer = weft__json_refer},
        .world = world};
    weft_json_load_desc *const desc = &scene.desc;
    const bool understood = weft__json_read_desc(desc, sizeof *desc, given, desc_size);
    weft_status status = weft_contents_check(scene.reader.contents);
    if (status) return status;
    scene.reader.name = desc->name ? desc->name : desc->path ? desc->path : "the scene";
    if (!understood) return refuse(&scene, WEFT_ERR_VERSION, "its descriptor is a newer Weft's");
    if (!desc->text == !desc->path)
        return refuse(&scene, WEFT_ERR_INVALID, "weft_json_load needs one of .text and .path");
    if (desc->parent && !weft_alive(world, desc->parent))
        return refuse(&scene, WEFT_ERR_STALE, "its .parent is dead");
    if (!desc->max_size || desc->max_size > WEFT_JSON_MAX_SIZE) desc->max_size = WEFT_JSON_MAX_SIZE;
    if (!desc->max_entities || desc->max_entities > WEFT_JSON_MAX_ENTITIES)
        desc->max_entities = WEFT_JSON_MAX_ENTITIES;
    struct text text = {0};
    if (desc->text) {
        status = load_text(&scene, desc->text, desc->size ? desc->size : strlen(desc->text));
    } else if (!(status = read_file(&scene, &text))) {
        status = load_text(&scene, text.at, text.count);
    }
    free_scene(&scene);
    free(text.at);
    return status;
}

// The list of scenes, and what they share.
#include "perf/scenes/scene.h"

const scene *scene_at(size_t index) {
    static const scene *const scenes[] = {&scene_arena, &scene_churn, &scene_costly,
                                          &scene_flock, &scene_melt,  &scene_synthetic};
    return index < sizeof scenes / sizeof *scenes ? scenes[index] : NULL;
}

const scene *scene_find(const char *name) {
    size_t index = 0;
    while (scene_at(index) && strcmp(scene_at(index)->name, name) != 0) index++;
    return scene_at(index);
}

#define SIZE_NAME "scene.Size"

bool scene_keep_size(weft_world *world, const scene_options *options) {
    const weft_resource size = weft_resource_register(
        world, &(weft_component_desc){.name = SIZE_NAME,
                                      .size = sizeof(uint64_t),
                                      .fields = {{"entities", WEFT_U64, 0, sizeof(uint64_t)}}});
    if (size.id) *WEFT_EDIT_RESOURCE(world, uint64_t, size) = options->entities;
    return size.id != 0;
}

uint64_t scene_kept_size(weft_world *world) {
    const weft_resource size = weft_resource_find(world, SIZE_NAME);
    return size.id ? *WEFT_EDIT_RESOURCE(world, uint64_t, size) : 0;
}

uint64_t scene_saved_size(const weft_snapshot *snapshot) {
    uint64_t size = 0;
    const weft_item item =
        snapshot ? weft_item_find(weft_snapshot_contents(snapshot), WEFT_KIND_RESOURCE, SIZE_NAME)
                 : (weft_item){0};
    const void *const value =
        item.id ? weft_snapshot_resource(snapshot, (weft_resource){item.id}, sizeof size) : NULL;
    if (value) memcpy(&size, value, sizeof size);
    return size;
}

// The list of scenes.
#include "perf/scenes/scene.h"

const scene *scene_at(size_t index) {
    static const scene *const scenes[] = {&scene_arena, &scene_churn, &scene_costly,
                                          &scene_synthetic};
    return index < sizeof scenes / sizeof *scenes ? scenes[index] : NULL;
}

const scene *scene_find(const char *name) {
    size_t index = 0;
    while (scene_at(index) && strcmp(scene_at(index)->name, name) != 0) index++;
    return scene_at(index);
}

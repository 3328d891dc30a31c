// The state crosses to the new world as bytes, since the file may have been a pipe.
#include "perf/scene_resize.h"

#include "perf/output.h"
#include <weft/save.h>

bool scene_take_size(setup_options *options, uint64_t entities) {
    char why[200] = "no scene has so many entities";
    options->shape.entities = entities;
    const scene *const chosen = options->scene;
    if (entities <= WEFT_MAX_ENTITIES &&
        (!chosen->accepts || chosen->accepts(&options->shape, why, sizeof why))) {
        return true;
    }
    return complain("the file has an impossible size: %s", why);
}

bool scene_fit_loaded(scene_setup *setup, setup_options *options) {
    const uint64_t kept = scene_kept_size(setup->world);
    if (!kept || kept == options->shape.entities) return true;
    weft_buffer state = {0};
    bool ok = scene_take_size(options, kept) &&
              weft_world_save(setup->world, weft_buffer_sink(&state)) == WEFT_OK;
    if (ok) scene_setup_close(setup);
    ok = ok && scene_setup_open(setup, options) &&
         weft_world_load(setup->world,
                         &(weft_load_desc){.bytes = state.bytes, .size = state.size}) == WEFT_OK;
    weft_buffer_free(&state);
    return ok;
}

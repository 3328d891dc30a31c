// Gathering the bytes of a load. They are all in memory before any is believed.
#include "ecs/base/text.h"
#include "ecs/core/check.h"
#include "ecs/format/file.h"
#include "ecs/format/parse.h"

static weft_status gather(const weft_world *world, const weft_load_desc *desc, const char *call,
                          struct input *input) {
    if (desc->path) return weft__read_file(world, desc->path, desc->max_size, input);
    const weft_status status = weft__read_source(world, desc->source, desc->max_size, input);
    return status == WEFT_ERR_FAILED ? weft__fail(world, status, "the source of %s failed", call)
                                     : status;
}

static weft_status load(weft_world *world, const weft_load_desc *given, size_t desc_size,
                        const char *call, weft_snapshot **snapshot, bool restores) {
    weft_load_desc desc;
    weft_status status = weft__check_idle(world, call);
    if (!status) status = weft__read_desc(world, &desc, sizeof desc, given, desc_size, call);
    if (status) return status;
    if (!!desc.bytes + !!desc.source.read + !!desc.path != 1) {
        return weft__fail(world, WEFT_ERR_INVALID, "%s needs one of .bytes, .source and .path",
                          call);
    }
    if (!desc.max_size) desc.max_size = WEFT_MAX_FILE_SIZE;
    char subject[WEFT_MAX_NAME] = "the snapshot";
    if (desc.path) weft__format(subject, sizeof subject, "the file \"%s\"", desc.path);
    struct input input = {0};
    if (!desc.bytes) {
        status = gather(world, &desc, call, &input);
        desc.bytes = input.bytes;
        desc.size = input.size;
    }
    if (!status && desc.size > desc.max_size) status = weft__too_long(world, desc.max_size);
    if (!status) status = weft__parse(world, &desc, subject, restores, snapshot);
    weft__release(&world->memory, input.bytes, input.capacity);
    return status;
}

weft_status weft_snapshot_load_sized(weft_world *world, weft_snapshot **snapshot,
                                     const weft_load_desc *desc, size_t desc_size) {
    const char *const call = "weft_snapshot_load";
    if (!snapshot) return weft__check_given(world, snapshot, "place for its result", call);
    *snapshot = NULL;
    return load(world, desc, desc_size, call, snapshot, false);
}

weft_status weft_world_load_sized(weft_world *world, const weft_load_desc *desc, size_t desc_size) {
    weft_snapshot *snapshot = NULL;
    weft_status status = load(world, desc, desc_size, "weft_world_load", &snapshot, true);
    if (snapshot) status = weft_world_restore(world, snapshot);
    weft_snapshot_release(snapshot);
    return status;
}

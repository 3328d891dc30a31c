// Saving a snapshot to a file, and reading one.
#include "ecs/format/file.h"

#include "ecs/base/os_file.h"
#include "ecs/core/check.h"
#include "ecs/format/replace.h"
#include "ecs/format/save.h"
#include "ecs/snapshot/take.h"

static void report_to_world(void *world, weft_status status, const char *message) {
    weft__fail(world, status, "%s", message);
}

static weft_diagnostics diagnostics_of(const weft_world *world) {
    return (weft_diagnostics){report_to_world, (void *)world};
}

static weft_status refused(const weft_world *world, int error, const char *verb, const char *path) {
    return weft__fail_file(diagnostics_of(world), error, verb, path);
}

static weft_status write_snapshot(const void *snapshot, weft_sink sink) {
    return weft__save(snapshot, sink, NULL);
}

weft_status weft_snapshot_save_file(const weft_snapshot *snapshot, const char *path) {
    if (!snapshot) return weft__check_given(NULL, snapshot, "snapshot", __func__);
    const weft_world *const schema_world = snapshot->schema_world;
    if (!path || !*path) return weft__check_given(schema_world, NULL, "path", __func__);
    return weft__replace_file(path, write_snapshot, snapshot, diagnostics_of(schema_world), NULL);
}

weft_status weft__read_file(const weft_world *world, const char *path, uint64_t most,
                            struct input *input) {
    struct file file = weft__os_file_open(path);
    if (file.error) return refused(world, file.error, "open", path);
    const weft_status status =
        file.size > most
            ? weft__too_long(world, most)
            : weft__read_source(world, (weft_source){weft__os_file_read, &file}, most, input);
    weft__os_file_close(&file);
    return file.error ? refused(world, file.error, "read", path) : status;
}

weft_status weft_world_save_file(weft_world *world, const char *path) {
    weft_snapshot *snapshot;
    weft_status status = weft__snapshot_take(world, __func__, &snapshot);
    if (!status) status = weft_snapshot_save_file(snapshot, path);
    weft_snapshot_release(snapshot);
    return status;
}

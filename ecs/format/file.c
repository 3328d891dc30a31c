// Saving a snapshot to a file, and reading one.
#ifndef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700
#endif
#include "ecs/format/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ecs/core/check.h"
#include "ecs/format/replace.h"
#include "ecs/format/save.h"
#include "ecs/snapshot/take.h"

/// A descriptor, and the first error that it met.
struct file {
    int fd, error;
};

static void report_to_world(void *world, weft_status status, const char *message) {
    weft__fail(world, status, "%s", message);
}

static weft_diagnostics diagnostics_of(const weft_world *world) {
    return (weft_diagnostics){report_to_world, (void *)world};
}

static weft_status refused(const weft_world *world, int error, const char *verb, const char *path) {
    return weft__fail_file(diagnostics_of(world), error, verb, path);
}

static bool check(struct file *file, bool done) {
    if (!done && !file->error) file->error = errno;
    return !file->error;
}

static ptrdiff_t read_some(void *user, void *bytes, size_t size) {
    struct file *const file = user;
    ssize_t count;
    while ((count = read(file->fd, bytes, size)) < 0 && errno == EINTR) {
    }
    check(file, count >= 0);
    return count;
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
    struct file file = {open(path, O_RDONLY | O_CLOEXEC), 0};
    if (!check(&file, file.fd >= 0)) return refused(world, file.error, "open", path);
    struct stat facts;
    const weft_status status =
        fstat(file.fd, &facts) == 0 && (uint64_t)facts.st_size > most
            ? weft__too_long(world, most)
            : weft__read_source(world, (weft_source){read_some, &file}, most, input);
    (void)close(file.fd);
    return file.error ? refused(world, file.error, "read", path) : status;
}

weft_status weft_world_save_file(weft_world *world, const char *path) {
    weft_snapshot *snapshot;
    weft_status status = weft__snapshot_take(world, __func__, &snapshot);
    if (!status) status = weft_snapshot_save_file(snapshot, path);
    weft_snapshot_release(snapshot);
    return status;
}

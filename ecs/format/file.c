// All that snapshots ask of the operating system. A path never names a partly written file.
#define _XOPEN_SOURCE 700
#include "ecs/format/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ecs/format/save.h"
#include "ecs/snapshot/take.h"

/// A descriptor, and the first error that it met.
struct file {
    int fd, error;
};

enum { NOT_A_FILE = -1 };

static weft_status refused(const weft_world *world, int error, const char *verb, const char *path) {
    char reason[128] = "it is not a regular file";
    if (error != NOT_A_FILE) (void)strerror_r(error, reason, sizeof reason);
    return weft__fail(world, WEFT_ERR_OS, "could not %s \"%s\": %s", verb, path, reason);
}

static bool check(struct file *file, bool done) {
    if (!done && !file->error) file->error = errno;
    return !file->error;
}

static bool write_all(void *user, const void *bytes, size_t size) {
    struct file *const file = user;
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(file->fd, (const char *)bytes + done, size - done);
        if (!check(file, count >= 0 || errno == EINTR)) return false;
        if (count > 0) done += (size_t)count;
    }
    return true;
}

static ptrdiff_t read_some(void *user, void *bytes, size_t size) {
    struct file *const file = user;
    ssize_t count;
    while ((count = read(file->fd, bytes, size)) < 0 && errno == EINTR) {
    }
    check(file, count >= 0);
    return count;
}

/// Makes a file that no other saver has, with the permissions of the one that it will replace.
static struct file create_beside(const char *path, char name[static PATH_MAX]) {
    struct stat old;
    const bool replaces = stat(path, &old) == 0;
    // A rename would put the file in place of a device, say.
    if (replaces && !S_ISREG(old.st_mode)) return (struct file){-1, NOT_A_FILE};
    struct file file = {-1, EEXIST};
    for (unsigned attempt = 0; file.error == EEXIST; attempt++) {
        if (snprintf(name, PATH_MAX, "%s.tmp-%ld-%u", path, (long)getpid(), attempt) >= PATH_MAX) {
            return (struct file){-1, ENAMETOOLONG};
        }
        file.fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
        file.error = file.fd < 0 ? errno : 0;
    }
    // Some file systems have no permissions to set.
    if (!file.error && replaces) (void)fchmod(file.fd, old.st_mode & 0777);
    return file;
}

/// Makes a rename durable. It cuts `name` down to its directory.
static int sync_directory(char *name) {
    char *const slash = strrchr(name, '/');
    if (slash) slash[1] = '\0';
    struct file directory = {open(slash ? name : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC), 0};
    if (!check(&directory, directory.fd >= 0)) return directory.error;
    check(&directory, fsync(directory.fd) == 0 || errno == EINVAL);
    (void)close(directory.fd);
    return directory.error;
}

weft_status weft_snapshot_save_file(const weft_snapshot *snapshot, const char *path) {
    if (!snapshot) return weft__check_given(NULL, snapshot, "snapshot", __func__);
    const weft_world *const schema_world = snapshot->schema_world;
    if (!path || !*path) return weft__check_given(schema_world, NULL, "path", __func__);
    char name[PATH_MAX], resolved[PATH_MAX];
    const char *const target = realpath(path, resolved) ? resolved : path; // Links stay links.
    struct file file = create_beside(target, name);
    if (file.error) return refused(schema_world, file.error, "save to", path);
    const weft_status status = weft__save(snapshot, (weft_sink){write_all, &file}, NULL);
    if (!status) check(&file, fsync(file.fd) == 0);
    check(&file, close(file.fd) == 0);
    if (status || file.error || !check(&file, rename(name, target) == 0)) {
        (void)unlink(name);
        return file.error ? refused(schema_world, file.error, "save to", path) : status;
    }
    const int error = sync_directory(name);
    return error ? refused(schema_world, error, "sync the directory of the new", path) : WEFT_OK;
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

// Files on POSIX.
//
// A folder's drafts are numbered from 0, and a writer takes the lowest number that is free. It
// holds a lock on its draft until the rename. A killed process loses its locks, so a draft that is
// not locked has been abandoned, and the next writer deletes it. Only a thread that holds a draft's
// lock may rename or delete that draft.
#ifndef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700
#endif
#include "ecs/base/os_file.h"

#ifndef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; // As many as Linux follows.

struct draft {
    int fd;
    int error; ///< The first that a write met.
    bool has_old;
    struct stat old; ///< The file that it will replace.
    char target[PATH_MAX], name[PATH_MAX];
};

// POSIX's strerror_r() fills the buffer. GNU's, which a host's _GNU_SOURCE selects, returns the
// text and may leave the buffer alone.
static const char *posix_reason(int failed, const char *buffer) {
    return failed ? "unknown error" : buffer;
}

static const char *gnu_reason(const char *text, const char *buffer) {
    (void)buffer;
    return text;
}

const char *weft__os_file_reason(int error, char *buffer, size_t size) {
    return _Generic(strerror_r(error, buffer, size), int: posix_reason, char *: gnu_reason)(
        strerror_r(error, buffer, size), buffer);
}

struct file weft__os_file_open(const char *path) {
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return (struct file){.error = errno};
    struct stat facts;
    return (struct file){.handle = fd,
                         .size = fstat(fd, &facts) == 0 ? (uint64_t)facts.st_size : 0};
}

ptrdiff_t weft__os_file_read(void *file, void *bytes, size_t size) {
    struct file *const from = file;
    ssize_t count;
    while ((count = read((int)from->handle, bytes, size)) < 0 && errno == EINTR) {
    }
    if (count < 0 && !from->error) from->error = errno;
    return count;
}

void weft__os_file_close(const struct file *file) {
    (void)close((int)file->handle);
}

/// The length of a path's folder, with its last slash.
static size_t folder_length(const char *path) {
    const char *const slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/// Sets `target` to the name that `path` leads to, which need not exist. Returns an errno.
static int follow_links(struct draft *draft, const char *path) {
    if (snprintf(draft->target, PATH_MAX, "%s", path) >= PATH_MAX) return ENAMETOOLONG;
    char *const link = draft->name; // The draft has no name yet.
    for (int followed = 0; followed <= MAX_LINKS; followed++) {
        const ssize_t length = readlink(draft->target, link, PATH_MAX);
        if (length < 0) {
            // A link in /proc may lead to a file that has no name, which nothing can replace.
            return errno == EINVAL || (errno == ENOENT && !draft->has_old) ? 0 : errno;
        }
        const size_t kept = link[0] == '/' ? 0 : folder_length(draft->target);
        if (kept + (size_t)length >= PATH_MAX) return ENAMETOOLONG;
        memcpy(draft->target + kept, link, (size_t)length);
        draft->target[kept + (size_t)length] = '\0';
    }
    return ELOOP;
}

static bool is_named(int fd, const char *name) {
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && lstat(name, &named) == 0 && S_ISREG(named.st_mode) &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

static void delete_if_abandoned(const char *name) {
    const int flags = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    // NFS locks only a file that is open for writing, but a draft may have a read-only mode.
    int fd = open(name, O_RDWR | flags);
    if (fd < 0 && errno == EACCES) fd = open(name, O_RDONLY | flags);
    if (fd < 0) return;
    if (flock(fd, LOCK_EX | LOCK_NB) == 0 && is_named(fd, name)) (void)unlink(name);
    (void)close(fd);
}

/// Returns 0 with the draft open and locked, EEXIST if another writer has its name, or an errno.
static int claim_name(struct draft *draft) {
    delete_if_abandoned(draft->name);
    const mode_t mode = draft->has_old ? 0600 : 0666;
    draft->fd = open(draft->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (draft->fd < 0) return errno;
    // Until it is locked, another writer may take it for abandoned. On a file system that has no
    // locks, no writer can.
    const bool taken = flock(draft->fd, LOCK_EX | LOCK_NB) == 0 ? !is_named(draft->fd, draft->name)
                                                                : errno == EWOULDBLOCK;
    if (taken) (void)close(draft->fd);
    return taken ? EEXIST : 0;
}

static int open_draft(struct draft *draft, const char *path) {
    draft->has_old = stat(path, &draft->old) == 0;
    // A rename would put the file in place of a FIFO or a device.
    if (draft->has_old && !S_ISREG(draft->old.st_mode)) return FILE_NOT_REGULAR;
    int error = follow_links(draft, path);
    if (error) return error;
    unsigned number = 0;
    do {
        if (snprintf(draft->name, PATH_MAX, "%.*sweft-draft-%u.tmp",
                     (int)folder_length(draft->target), draft->target, number++) >= PATH_MAX) {
            return ENAMETOOLONG;
        }
        // A user's own file may have the name of a draft.
        error = strcmp(draft->name, draft->target) == 0 ? EEXIST : claim_name(draft);
    } while (error == EEXIST);
    return error;
}

bool weft__os_draft_write(void *user, const void *bytes, size_t size) {
    struct draft *const draft = user;
    for (size_t done = 0; done < size && !draft->error;) {
        const ssize_t count = write(draft->fd, (const char *)bytes + done, size - done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            draft->error = count ? errno : EIO;
        }
    }
    return !draft->error;
}

/// Failures are ignored: few users may give a file away, and some file systems have no modes.
static void copy_permissions(const struct draft *draft) {
    (void)!fchown(draft->fd, (uid_t)-1, draft->old.st_gid);
    (void)fchmod(draft->fd, draft->old.st_mode & 0777);
    (void)!fchown(draft->fd, draft->old.st_uid, (gid_t)-1);
}

static int commit(const struct draft *draft) {
    if (draft->has_old) copy_permissions(draft);
    return fsync(draft->fd) == 0 && rename(draft->name, draft->target) == 0 ? 0 : errno;
}

/// Makes the rename durable. It cuts the draft's name down to its folder.
static int sync_folder(struct draft *draft) {
    draft->name[folder_length(draft->name)] = '\0';
    const int fd = open(*draft->name ? draft->name : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) return errno;
    const int error = fsync(fd) == 0 || errno == EINVAL ? 0 : errno;
    (void)close(fd);
    return error;
}

int weft__os_file_replace(const char *path, struct replacement *replacement) {
    if (!*path) return ENOENT;
    struct draft draft = {.fd = -1};
    int error = open_draft(&draft, path);
    if (error) return error;
    const bool filled = replacement->fill(replacement->user, &draft);
    error = draft.error ? draft.error : filled ? commit(&draft) : FILE_ABANDONED;
    if (error) {
        (void)unlink(draft.name);
        (void)close(draft.fd);
        return error;
    }
    (void)flock(draft.fd, LOCK_UN);
    if (replacement->descriptor) {
        *replacement->descriptor = draft.fd;
    } else {
        (void)close(draft.fd); // fsync() has reported all that this could.
    }
    replacement->sync_error = sync_folder(&draft);
    return 0;
}

#endif

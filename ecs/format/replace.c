// Replaces a file by writing a draft beside it, syncing the draft and renaming it, so that a path
// never names a partly written file.
//
// A folder's drafts are numbered from 0, and a writer takes the lowest number that is free. It
// holds a lock on its draft until the rename. A killed process loses its locks, so a draft that is
// not locked has been abandoned, and the next writer deletes it. Only a thread that holds a draft's
// lock may rename or delete that draft.
#ifndef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700
#endif
#include "ecs/format/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NOT_A_FILE = -1, ///< Used as an errno.
    MAX_LINKS = 40,  ///< As many as Linux follows.
    MAX_QUOTED_PATH = 1024,
};

struct draft {
    int fd;
    int error; ///< The first that a write met.
    bool has_old;
    struct stat old; ///< The file that it will replace.
    char target[PATH_MAX], name[PATH_MAX];
};

static void report(weft_diagnostics diagnostics, weft_status status, const char *message) {
    if (diagnostics.report) {
        diagnostics.report(diagnostics.user, status, message);
    } else {
        (void)fprintf(stderr, "weft: %s\n", message);
    }
}

// POSIX's strerror_r() fills the buffer. GNU's, which a host's _GNU_SOURCE selects, returns the
// text and may leave the buffer alone.
static const char *posix_reason(int failed, const char *buffer) {
    return failed ? "unknown error" : buffer;
}

static const char *gnu_reason(const char *text, const char *buffer) {
    (void)buffer;
    return text;
}

static const char *reason_for(int error, char *buffer, size_t size) {
    if (error == NOT_A_FILE) return "it is not a regular file";
    return _Generic(strerror_r(error, buffer, size), int: posix_reason, char *: gnu_reason)(
        strerror_r(error, buffer, size), buffer);
}

weft_status weft__fail_file(weft_diagnostics diagnostics, int error, const char *verb,
                            const char *path) {
    // A long path is cut between two UTF-8 characters, to leave room for the reason.
    size_t length = strnlen(path, MAX_QUOTED_PATH);
    while (length && ((unsigned char)path[length] & 0xC0) == 0x80) length--;
    char reason[128], message[MAX_QUOTED_PATH + 256];
    (void)snprintf(message, sizeof message, "could not %s \"%.*s%s\": %s", verb, (int)length, path,
                   path[length] ? "..." : "", reason_for(error, reason, sizeof reason));
    report(diagnostics, WEFT_ERR_OS, message);
    return WEFT_ERR_OS;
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
    if (draft->has_old && !S_ISREG(draft->old.st_mode)) return NOT_A_FILE;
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

static bool write_to_draft(void *user, const void *bytes, size_t size) {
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

weft_status weft__replace_file(const char *path, contents_fn *contents, const void *user,
                               weft_diagnostics diagnostics, int *descriptor) {
    struct draft draft = {.fd = -1};
    int error = open_draft(&draft, path);
    if (error) return weft__fail_file(diagnostics, error, "write", path);
    const weft_status status = contents(user, (weft_sink){write_to_draft, &draft});
    error = status || draft.error ? draft.error : commit(&draft);
    if (status || error) {
        (void)unlink(draft.name);
        (void)close(draft.fd);
        return error ? weft__fail_file(diagnostics, error, "write", path) : status;
    }
    (void)flock(draft.fd, LOCK_UN);
    if (descriptor) {
        *descriptor = draft.fd;
    } else {
        (void)close(draft.fd); // fsync() has reported all that this could.
    }
    // The old file is gone, so the call has succeeded whatever happens here.
    error = sync_folder(&draft);
    if (error) weft__fail_file(diagnostics, error, "sync the folder after writing", path);
    return WEFT_OK;
}

struct bytes {
    const void *at;
    size_t size;
};

static weft_status write_bytes(const void *user, weft_sink sink) {
    const struct bytes *const bytes = user;
    return sink.write(sink.user, bytes->at, bytes->size) ? WEFT_OK : WEFT_ERR_OS;
}

weft_status weft_file_replace(const char *path, const void *bytes, size_t size,
                              weft_diagnostics diagnostics, int *descriptor) {
    if (descriptor) *descriptor = -1;
    if (!path || (size && !bytes)) {
        report(diagnostics, WEFT_ERR_INVALID, "weft_file_replace needs a path and bytes, not NULL");
        return WEFT_ERR_INVALID;
    }
    if (!*path) return weft__fail_file(diagnostics, ENOENT, "write", path);
    return weft__replace_file(path, write_bytes, &(struct bytes){bytes, size}, diagnostics,
                              descriptor);
}

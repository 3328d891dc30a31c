// Files through libuv's synchronous calls, which need no loop. Short transfers are continued.
#include "runtime/file.h"

#include <stdio.h>
#include <string.h>
#include <uv.h>

enum { MAX_TRANSFER = 1 << 30, MAX_PATH_SIZE = 4096 };

static int cleaned(uv_fs_t *request, int result) {
    uv_fs_req_cleanup(request);
    return result;
}

static int open_with(const char *path, int flags) {
    uv_fs_t request;
    return cleaned(&request, uv_fs_open(NULL, &request, path, flags, 0666, NULL));
}

int weft__file_create(const char *path) {
    return open_with(path, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_TRUNC);
}

int weft__file_open(const char *path) {
    return open_with(path, UV_FS_O_RDONLY | UV_FS_O_NONBLOCK);
}

int64_t weft__file_size(int file) {
    uv_fs_t request;
    const int error = cleaned(&request, uv_fs_fstat(NULL, &request, file, NULL));
    if (error) return error;
    if (S_ISREG(request.statbuf.st_mode)) return (int64_t)request.statbuf.st_size;
    return S_ISDIR(request.statbuf.st_mode) ? UV_EISDIR : UV_ESPIPE;
}

static uv_buf_t next_part(const void *bytes, size_t done, size_t size) {
    const size_t left = size - done;
    return uv_buf_init((char *)bytes + done, left < MAX_TRANSFER ? (unsigned)left : MAX_TRANSFER);
}

int64_t weft__file_read(int file, uint64_t offset, void *bytes, size_t size) {
    // libuv takes a negative offset to mean the file's position.
    if (offset > INT64_MAX || size > INT64_MAX - offset) return UV_EINVAL;
    size_t done = 0;
    while (done < size) {
        uv_fs_t request;
        const uv_buf_t part = next_part(bytes, done, size);
        const int64_t at = (int64_t)(offset + done);
        const int count = cleaned(&request, uv_fs_read(NULL, &request, file, &part, 1, at, NULL));
        if (count == 0) break;
        if (count < 0 && count != UV_EINTR) return count;
        if (count > 0) done += (size_t)count;
    }
    return (int64_t)done;
}

int weft__file_write(int file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        uv_fs_t request;
        const uv_buf_t part = next_part(bytes, done, size);
        const int count = cleaned(&request, uv_fs_write(NULL, &request, file, &part, 1, -1, NULL));
        if (count <= 0) return count ? count : UV_EIO;
        done += (size_t)count;
    }
    return 0;
}

static int close_file(int file) {
    uv_fs_t request;
    return cleaned(&request, uv_fs_close(NULL, &request, file, NULL));
}

void weft__file_close(int file) {
    close_file(file);
}

int weft__file_commit(int file) {
    uv_fs_t request;
    const int unsynced = cleaned(&request, uv_fs_fsync(NULL, &request, file, NULL));
    const int unclosed = close_file(file);
    // Pipes and devices have nothing to make durable.
    return unsynced && unsynced != UV_EINVAL ? unsynced : unclosed;
}

// A rename is durable only once its folder is. This overwrites `path`.
static int commit_folder_of(char *path) {
    char *slash = strrchr(path, '/');
    if (slash) slash[1] = '\0';
    const int folder = weft__file_open(slash ? path : ".");
    return folder < 0 ? folder : weft__file_commit(folder);
}

int weft__file_replace(const char *path, const void *bytes, size_t size) {
    uint64_t nonce;
    int error = uv_random(NULL, NULL, &nonce, sizeof nonce, 0, NULL);
    if (error) return error;
    char draft[MAX_PATH_SIZE];
    if (snprintf(draft, sizeof draft, "%s.%016llx", path, (unsigned long long)nonce) >=
        MAX_PATH_SIZE)
        return UV_ENAMETOOLONG;
    const int file = open_with(draft, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL);
    if (file < 0) return file;

    error = weft__file_write(file, bytes, size);
    const int uncommitted = weft__file_commit(file);
    if (!error) error = uncommitted;
    uv_fs_t request;
    if (!error) error = cleaned(&request, uv_fs_rename(NULL, &request, draft, path, NULL));
    if (!error) return commit_folder_of(draft);
    cleaned(&request, uv_fs_unlink(NULL, &request, draft, NULL));
    return error;
}

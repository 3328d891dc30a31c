// Files through libuv's synchronous calls, which need no loop. Short transfers are continued.
#include "runtime/file.h"

#include <uv.h>

enum { MAX_TRANSFER = 1 << 30 };

static int cleaned(uv_fs_t *request, int result) {
    uv_fs_req_cleanup(request);
    return result;
}

static int open_with(const char *path, int flags) {
    uv_fs_t request;
    return cleaned(&request, uv_fs_open(NULL, &request, path, flags, 0, NULL));
}

bool weft__file_is_stream(const char *path) {
    uv_fs_t request;
    if (cleaned(&request, uv_fs_stat(NULL, &request, path, NULL))) return false;
    return !S_ISREG(request.statbuf.st_mode) || request.statbuf.st_nlink == 0;
}

int weft__file_open_stream(const char *path) {
    return open_with(path, UV_FS_O_WRONLY | UV_FS_O_TRUNC);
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

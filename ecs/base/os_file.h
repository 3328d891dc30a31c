// The platform's files. os_file_windows.c defines these for Windows, and os_file.c elsewhere. A
// path is UTF-8. An error is the platform's own code or one of those below, and 0 is none.
#ifndef WEFT_ECS_BASE_OS_FILE_H
#define WEFT_ECS_BASE_OS_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FILE_NOT_REGULAR = -1, FILE_NOT_UTF8 = -2, FILE_ABANDONED = -3 };

/// Returns the system's words for one of its own codes, in the buffer or static.
const char *weft__os_file_reason(int error, char *buffer, size_t size);

/// A file that is open for reading, and the first error that it met.
struct file {
    intptr_t handle;
    uint64_t size; ///< 0 if it is not known.
    int error;
};

/// Close the result, unless it has an error.
struct file weft__os_file_open(const char *path);
/// Reads from a `struct file` as a weft_source does.
ptrdiff_t weft__os_file_read(void *file, void *bytes, size_t size);
void weft__os_file_close(const struct file *file);

struct draft;

/// Appends to a `struct draft` as a weft_sink does.
bool weft__os_draft_write(void *user, const void *bytes, size_t size);

struct replacement {
    /// Writes the contents, or returns false, which makes the result FILE_ABANDONED unless a write
    /// has failed.
    bool (*fill)(void *user, struct draft *draft);
    void *user;
    int *descriptor; ///< As for weft_file_replace().
    int sync_error;  ///< Set if the file was replaced, but a power cut may still undo that.
};

/// Writes a draft beside the file, syncs it and renames it, so that the path never names a partly
/// written file. After an error the old file is still there.
int weft__os_file_replace(const char *path, struct replacement *replacement);

#endif

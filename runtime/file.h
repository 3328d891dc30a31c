// Blocking file calls, for any thread. Each returns a libuv error where it fails, and reports none.
#ifndef WEFT_RUNTIME_FILE_H
#define WEFT_RUNTIME_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// Whether the path leads to something that cannot be replaced: a FIFO, a device, or an open file
/// that has no name, as a path under /proc may.
bool weft__file_is_stream(const char *path);

/// Opens such a thing for writing, and returns its descriptor. Waits for a FIFO's reader.
int weft__file_open_stream(const char *path);

/// Opens a file for reading, and returns its descriptor. Never waits for a pipe's writer.
int weft__file_open(const char *path);

/// Returns the size of a regular file.
int64_t weft__file_size(int file);

/// Returns how many bytes were read: fewer than `size` only at the file's end.
int64_t weft__file_read(int file, uint64_t offset, void *bytes, size_t size);

int weft__file_write(int file, const void *bytes, size_t size);

/// Makes what was written durable, then closes the file whether or not that worked.
int weft__file_commit(int file);

void weft__file_close(int file);

#endif

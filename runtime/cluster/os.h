// All that a cluster asks of the platform: files, folders, and the program's build id. An error is
// an errno value, and 0 is none.
#ifndef WEFT_CLUSTER_OS_H
#define WEFT_CLUSTER_OS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { PATH_SIZE = 4096 };

/// Makes a folder whose name outlasts a power cut. Sets `*existed`, which is no error, if something
/// has that name.
int weft__os_make_folder(const char *path, bool *existed);

void weft__os_sync_folder(const char *path);

/// A file that did not exist before, and the first error that it met.
struct new_file {
    FILE *stream;
    int error;
};

struct new_file weft__os_file_create(const char *path);
/// Writes to a `struct new_file` as a weft_sink does.
bool weft__os_file_append(void *user, const void *bytes, size_t size);
/// Waits until the disk has it, and closes it. Returns its error.
int weft__os_file_finish(struct new_file file);

/// Calls `visit` with the path and the name of each entry. A folder that cannot be read has none.
void weft__os_each_entry(const char *folder,
                         void (*visit)(const char *path, const char *name, const void *arg),
                         const void *arg);

/// Whether it is a folder itself, and no link to one.
bool weft__os_is_folder(const char *path);

/// Removes a file or an empty folder, if it can.
void weft__os_remove(const char *path);

/// Hashes the build ids of the program, of Weft, and of the object that holds this address.
uint64_t weft__os_build_id(uintptr_t address);

#endif

// All that a cluster asks of the platform: folders, and the program's build id. An error is an
// errno value, and 0 is none.
#ifndef WEFT_CLUSTER_OS_H
#define WEFT_CLUSTER_OS_H

#include <stdbool.h>
#include <stdint.h>

enum { PATH_SIZE = 4096 };

/// Makes a folder whose name outlasts a power cut. Sets `*existed`, which is no error, if something
/// has that name.
int weft__os_make_folder(const char *path, bool *existed);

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

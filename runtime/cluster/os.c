// POSIX folders, and ELF notes.
#define _GNU_SOURCE
#include "runtime/cluster/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "ecs/base/memory.h"

// Some file systems cannot, and a checkpoint is whole all the same.
void weft__os_sync_folder(const char *path) {
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return;
    (void)fsync(folder);
    (void)close(folder);
}

int weft__os_make_folder(const char *path, bool *existed) {
    const int error = mkdir(path, 0777) ? errno : 0;
    *existed = error == EEXIST;
    if (error) return *existed ? 0 : error;
    char parent[PATH_SIZE + 4];
    (void)snprintf(parent, sizeof parent, "%s/..", path);
    weft__os_sync_folder(parent);
    return 0;
}

struct new_file weft__os_file_create(const char *path) {
    FILE *const stream = fopen(path, "wbxe");
    return (struct new_file){stream, stream ? 0 : errno};
}

bool weft__os_file_append(void *user, const void *bytes, size_t size) {
    struct new_file *const file = user;
    if (!file->error && fwrite(bytes, 1, size, file->stream) != size) file->error = errno;
    return !file->error;
}

int weft__os_file_finish(struct new_file file) {
    if (!file.error && (fflush(file.stream) || fsync(fileno(file.stream)))) file.error = errno;
    if (file.stream && fclose(file.stream) && !file.error) file.error = errno;
    return file.error;
}

void weft__os_each_entry(const char *folder,
                         void (*visit)(const char *path, const char *name, const void *arg),
                         const void *arg) {
    DIR *const listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char path[PATH_SIZE];
        if (snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) < PATH_SIZE)
            visit(path, entry->d_name, arg);
    }
    (void)closedir(listing);
}

bool weft__os_is_folder(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

void weft__os_remove(const char *path) {
    (void)remove(path);
}

struct id_search {
    uintptr_t address;
    uint64_t hash;
    bool past_program; // Which is listed first.
};

static bool holds(const struct dl_phdr_info *object, uintptr_t address) {
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *const segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static uint64_t hash_notes(const char *at, size_t size, size_t alignment) {
    uint64_t hash = 0;
    for (size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= size;) {
        ElfW(Nhdr) note;
        memcpy(&note, at + offset, sizeof note);
        const size_t value = align_up(offset + sizeof note + note.n_namesz, alignment);
        if (note.n_type == NT_GNU_BUILD_ID && value + note.n_descsz <= size)
            hash = XXH3_64bits_withSeed(at + value, note.n_descsz, hash);
        offset = align_up(value + note.n_descsz, alignment);
    }
    return hash;
}

static int hash_object(struct dl_phdr_info *object, size_t size, void *arg) {
    (void)size;
    struct id_search *const search = arg;
    const bool wanted = !search->past_program || holds(object, search->address) ||
                        holds(object, (uintptr_t)hash_object);
    search->past_program = true;
    for (size_t i = 0; wanted && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *const segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_NOTE) continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
        const char *const notes = (const char *)(object->dlpi_addr + segment->p_vaddr);
        search->hash += hash_notes(notes, segment->p_memsz, segment->p_align == 8 ? 8 : 4);
    }
    return 0;
}

uint64_t weft__os_build_id(uintptr_t address) {
    struct id_search search = {.address = address};
    (void)dl_iterate_phdr(hash_object, &search);
    return search.hash;
}

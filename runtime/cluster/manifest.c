// Writing and reading manifests. Nothing in one is believed before its checksum holds.
#include "runtime/cluster/manifest.h"

#include <xxhash.h>

#include "ecs/base/os_file.h"
#include "ecs/core/check.h"
#include "runtime/cluster/os.h"

#define MAGIC "WEFTTILE"

enum { MAGIC_BYTES = sizeof MAGIC - 1, VERSION = 1, MOST_BYTES = 1 << 28, PIECE = 1 << 16 };

void weft__manifest_write(const struct manifest *manifest, struct bytes *to) {
    put_bytes(to, MAGIC, MAGIC_BYTES);
    put_number(to, VERSION, 4);
    for (int a = 0; a < 3; a++) put_number(to, manifest->tiles[a], 4);
    put_number(to, manifest->subfolder, 4);
    const uint64_t numbers[] = {manifest->seed, manifest->chunk_size, manifest->next_tick,
                                manifest->build.program, manifest->build.maths};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) put_number(to, numbers[i], 8);
    put_block(to, manifest->description.at, manifest->description.left);
    put_block(to, manifest->enabled.at, manifest->enabled.left);
    put_block(to, manifest->hashes.at, manifest->hashes.left);
    if (to->at && !to->failed) put_number(to, XXH64(to->at, to->size, 0), 8);
}

static bool starts_well(struct reader bytes) {
    return bytes.at && bytes.left >= MAGIC_BYTES && memcmp(bytes.at, MAGIC, MAGIC_BYTES) == 0;
}

static bool take_manifest(struct reader *from, struct manifest *manifest) {
    uint64_t tiles = 1;
    for (int a = 0; a < 3; a++)
        tiles *= manifest->tiles[a] = take_index(from, 4, WEFT_MAX_TILES + 1);
    manifest->subfolder = (uint32_t)take_number(from, 4);
    uint64_t *const numbers[] = {&manifest->seed, &manifest->chunk_size, &manifest->next_tick,
                                 &manifest->build.program, &manifest->build.maths};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        *numbers[i] = take_number(from, 8);
    manifest->description = take_block(from);
    manifest->enabled = take_block(from);
    manifest->hashes = take_block(from);
    const struct reader strings = manifest->description;
    return expect(from, !from->left && tiles && tiles <= WEFT_MAX_TILES &&
                            manifest->hashes.left == tiles * 8 && strings.left &&
                            !strings.at[strings.left - 1]);
}

/// Returns a status, and with a failure sets `*fault` to a phrase that follows the file's name.
static weft_status manifest_parse(struct reader bytes, struct manifest *manifest,
                                  const char **fault) {
    *fault = "is not a manifest of Weft's";
    if (!starts_well(bytes)) return WEFT_ERR_FORMAT;
    *fault = "is cut short or damaged";
    if (bytes.left < MAGIC_BYTES + 8) return WEFT_ERR_FORMAT;
    bytes.left -= 8;
    if (take_number(&(struct reader){bytes.at + bytes.left, 8, false}, 8) !=
        XXH64(bytes.at, bytes.left, 0))
        return WEFT_ERR_FORMAT;
    (void)take_bytes(&bytes, MAGIC_BYTES);
    const uint64_t version = take_number(&bytes, 4);
    if (version > VERSION) {
        *fault = "is from a newer Weft";
        return WEFT_ERR_VERSION;
    }
    return version && take_manifest(&bytes, manifest) ? WEFT_OK : WEFT_ERR_FORMAT;
}

/// It stops early at what is plainly no manifest. Returns the system's error.
static int read_file(const char *path, struct bytes *bytes) {
    struct file file = weft__os_file_open(path);
    if (file.error) return file.error;
    while (bytes->size < MAGIC_BYTES ||
           (bytes->size <= MOST_BYTES && starts_well(reader_of(bytes)))) {
        char *const room = extend(bytes, PIECE);
        if (!room) break;
        const ptrdiff_t count = weft__os_file_read(&file, room, PIECE);
        bytes->size -= PIECE - (count > 0 ? (size_t)count : 0);
        if (count <= 0) break;
    }
    weft__os_file_close(&file);
    return file.error;
}

bool weft__check_folder_name(const char *folder, struct failure *failure) {
    if (folder && *folder && strlen(folder) < PATH_SIZE - 64) return true;
    weft__note_failure(failure, (struct cause){.status = WEFT_ERR_INVALID},
                       "the name of a checkpoint's folder is %s",
                       folder && *folder ? "too long" : "missing");
    return false;
}

bool weft__manifest_read(const char *folder, struct bytes *bytes, struct manifest *manifest,
                         struct failure *failure) {
    if (!weft__check_folder_name(folder, failure)) return false;
    char path[PATH_SIZE], reason[128];
    (void)weft__format(path, sizeof path, "%s/" MANIFEST_NAME, folder);
    const int error = read_file(path, bytes);
    if (error) {
        weft__note_failure(failure, (struct cause){.status = WEFT_ERR_OS},
                           "\"%s\" holds no checkpoint, since its " MANIFEST_NAME
                           " cannot be read: %s",
                           folder, weft__os_file_reason(error, reason, sizeof reason));
        return false;
    }
    const char *fault = "needs more memory than there is";
    const weft_status status =
        bytes->failed ? WEFT_ERR_NO_MEMORY : manifest_parse(reader_of(bytes), manifest, &fault);
    if (status)
        weft__note_failure(failure, (struct cause){.status = status}, "the file \"%s\" %s", path,
                           fault);
    return !status;
}

weft_status weft_cluster_get_manifest_sized(const char *folder, weft_diagnostics diagnostics,
                                            weft_cluster_manifest *info, size_t info_size) {
    if (!info)
        return weft__tell(diagnostics, WEFT_ERR_INVALID,
                          "weft_cluster_get_manifest got no place for its result");
    const weft_allocator memory = weft__allocator_or_default((weft_allocator){0});
    struct bytes bytes = {.memory = &memory};
    struct manifest manifest = {0};
    struct failure failure = {0};
    const bool read = weft__manifest_read(folder, &bytes, &manifest, &failure);
    weft__bytes_free(&bytes);
    if (!read) return weft__tell(diagnostics, failure.cause.status, "%s", failure.text);
    weft_cluster_manifest known = {.seed = manifest.seed,
                                   .next_tick = manifest.next_tick,
                                   .chunk_size = (size_t)manifest.chunk_size};
    memcpy(known.tiles, manifest.tiles, sizeof known.tiles);
    (void)weft__format(known.subfolder, sizeof known.subfolder, SUBFOLDER_PREFIX "%u",
                       manifest.subfolder);
    memset(info, 0, info_size);
    memcpy(info, &known, min_size(info_size, sizeof known));
    return WEFT_OK;
}

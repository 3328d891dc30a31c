// Saving a checkpoint. The tiles go into a new subfolder, and only then does the manifest name it,
// so the old checkpoint is untouched until the new one is whole.
#include "ecs/base/os_file.h"
#include "ecs/private_api.h"
#include "runtime/cluster/hash.h"
#include "runtime/cluster/manifest.h"
#include "runtime/cluster/os.h"
#include "runtime/cluster/tile.h"

/// Whether the name is a prefix, digits and a suffix.
static bool is_numbered(const char *name, const char *prefix, const char *suffix) {
    if (strncmp(name, prefix, strlen(prefix)) != 0) return false;
    name += strlen(prefix);
    const size_t digits = strspn(name, "0123456789");
    return digits && strcmp(name + digits, suffix) == 0;
}

static void remove_tile_file(const char *path, const char *name, const void *arg) {
    (void)arg;
    if (is_numbered(name, "", ".weft")) weft__os_remove(path);
}

/// It leaves whatever a checkpoint would not have put there.
static void remove_subfolder(const char *path) {
    if (!weft__os_is_folder(path)) return;
    weft__os_each_entry(path, remove_tile_file, NULL);
    weft__os_remove(path);
}

static void remove_if_stale(const char *path, const char *name, const void *current) {
    if (is_numbered(name, SUBFOLDER_PREFIX, "") && strcmp(path, current) != 0)
        remove_subfolder(path);
}

static void name_subfolder(char path[static PATH_SIZE], const char *folder, uint32_t number) {
    (void)weft__format(path, PATH_SIZE, "%s/" SUBFOLDER_PREFIX "%u", folder, number);
}

/// Returns its number, or 0 after noting a failure.
static uint32_t make_subfolder(struct peers *peers, const char *folder) {
    bool existed = false;
    int error = weft__os_make_folder(folder, &existed);
    for (uint32_t number = 1; !error; number++) {
        char path[PATH_SIZE];
        name_subfolder(path, folder, number);
        error = weft__os_make_folder(path, &existed);
        if (!error && !existed) return number;
    }
    char reason[128];
    RANK_FAILS(peers, WEFT_ERR_OS, false, "cannot make a checkpoint in the folder \"%s\": %s",
               folder, weft__os_file_reason(error, reason, sizeof reason));
    return 0;
}

/// It makes no draft: drafts share names, under locks that a shared file system may keep to one
/// node.
static void save_tile(struct tile *tile, const void *subfolder) {
    char path[PATH_SIZE];
    (void)weft__format(path, sizeof path, "%s/%u.weft", (const char *)subfolder,
                       tile->shown.number);
    struct new_file file = weft__os_file_create(path);
    const weft_status status =
        file.error ? WEFT_OK
                   : weft_world_save(tile->shown.world, (weft_sink){weft__os_file_append, &file});
    const int error = weft__os_file_finish(file);
    char reason[128];
    if (error) {
        weft__note_failure(&tile->failure,
                           (struct cause){.status = WEFT_ERR_OS, .tile = tile->shown.number},
                           "cannot write the file \"%s\": %s", path,
                           weft__os_file_reason(error, reason, sizeof reason));
    }
    if (status && !error) weft__tile_failed(tile, status, 0, "it could not be saved");
}

static void keep_message(void *user, weft_status status, const char *message) {
    (void)status;
    (void)weft__format(user, FAILURE_TEXT, "%s", message);
}

static bool write_manifest(weft_cluster *cluster, const char *folder, uint32_t subfolder) {
    const struct model *const model = &cluster->model;
    struct bytes enabled = {.memory = memory_of(cluster)}, hashes = enabled, bytes = enabled;
    for (uint32_t i = 0; i < model->systems.count; i++)
        put_number(&enabled, model->systems.at[i].enabled, 1);
    for (uint32_t tile = 0; tile < cluster->grid.count; tile++)
        put_number(&hashes, cluster->numbers[tile], 8);
    struct manifest manifest = {.subfolder = subfolder,
                                .seed = cluster->desc.seed,
                                .chunk_size = model_world(cluster)->chunk_size,
                                .next_tick = cluster->next_tick,
                                .build = weft__this_build(&cluster->desc),
                                .description = reader_of(&model->description),
                                .enabled = reader_of(&enabled),
                                .hashes = reader_of(&hashes)};
    memcpy(manifest.tiles, cluster->desc.tiles, sizeof manifest.tiles);
    weft__manifest_write(&manifest, &bytes);

    char path[PATH_SIZE], message[FAILURE_TEXT] = "";
    (void)weft__format(path, sizeof path, "%s/" MANIFEST_NAME, folder);
    const weft_status status =
        enabled.failed || hashes.failed || bytes.failed
            ? WEFT_ERR_NO_MEMORY
            : weft_file_replace(path, bytes.at, bytes.size,
                                (weft_diagnostics){keep_message, message}, NULL);
    if (status)
        RANK_FAILS(&cluster->peers, status, false, "%s",
                   *message ? message : "there is no memory for a checkpoint's manifest");
    if (!status && *message) weft__tell(cluster->peers.diagnostics, WEFT_ERR_OS, "%s", message);
    weft__bytes_free(&enabled);
    weft__bytes_free(&hashes);
    weft__bytes_free(&bytes);
    return !status;
}

/// Returns whether rank 0, and only it, has put the new checkpoint in place.
static bool fill_subfolder(weft_cluster *cluster, const char *folder, uint32_t number) {
    char subfolder[PATH_SIZE];
    name_subfolder(subfolder, folder, number);
    weft__each_tile(cluster, false, save_tile, subfolder);
    weft__os_sync_folder(subfolder);
    if (!weft__share_hashes(cluster)) return false;
    const bool written = own_rank(cluster) == 0 && write_manifest(cluster, folder, number);
    if (written) weft__os_each_entry(folder, remove_if_stale, subfolder);
    (void)weft__exchange(&cluster->peers);
    return written;
}

weft_status weft_cluster_save(weft_cluster *cluster, const char *folder) {
    const weft_status refused = begin_call(cluster, CALL_SAVE, hash_of_name(folder), __func__);
    if (refused) return refused;
    struct peers *const peers = &cluster->peers;
    // Nothing is written until all ranks are known to be saving to this folder.
    (void)weft__check_folder_name(folder, &peers->failure);
    if (weft__exchange(peers)) return weft__call_end(peers);

    const uint32_t made = own_rank(cluster) == 0 ? make_subfolder(peers, folder) : 0;
    if (made) weft__put_to_all(peers, &made, sizeof made);
    uint32_t number = 0;
    if (!weft__exchange(peers) && !take_item(&peers->at[0].body, &number, sizeof number))
        weft__check_body(peers, 0);
    const bool in_place = number && fill_subfolder(cluster, folder, number);
    if (made && !in_place) {
        char subfolder[PATH_SIZE];
        name_subfolder(subfolder, folder, made);
        remove_subfolder(subfolder);
    }
    return weft__call_end(peers);
}

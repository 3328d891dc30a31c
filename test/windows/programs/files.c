// Saving and loading on Windows. It works in the current folder, which must be empty.
#ifdef _WIN32
#include <io.h>
#include <string.h>
#include <weft/weft.h>
#include <windows.h>

#include "ecs/private_api.h"
#include "test/windows/programs/require.h"

static char message[2048];

static void keep_message(void *user, weft_status status, const char *text) {
    (void)user, (void)status;
    snprintf(message, sizeof message, "%s", text);
}

static const weft_diagnostics quiet = {keep_message, NULL};

static weft_status replace(const char *path, const char *text) {
    return weft_file_replace(path, text, strlen(text), quiet, NULL);
}

/// Opens a file as most programs do, so that it cannot be replaced meanwhile.
static HANDLE hold(const wchar_t *path) {
    const HANDLE file =
        CreateFileW(path, GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    REQUIRE(file != INVALID_HANDLE_VALUE);
    return file;
}

static bool holds(const wchar_t *path, const char *text) {
    char bytes[64] = {0};
    DWORD count;
    const HANDLE file = hold(path);
    REQUIRE(ReadFile(file, bytes, sizeof bytes - 1, &count, NULL) && CloseHandle(file));
    return strcmp(bytes, text) == 0;
}

static bool has_draft(void) {
    WIN32_FIND_DATAW found;
    const HANDLE search = FindFirstFileW(L"weft-draft-*", &found);
    return search != INVALID_HANDLE_VALUE && FindClose(search);
}

static void paths_are_utf8_and_bytes_are_kept(void) {
    REQUIRE(replace("säve-世界-🌾", "a\nb\x1a") == WEFT_OK);
    REQUIRE(holds(L"säve-世界-🌾", "a\nb\x1a"));
    REQUIRE(replace("s\xe4ve", "x") == WEFT_ERR_OS && strstr(message, "not UTF-8"));
}

static void paths_may_pass_max_path(void) {
    char path[600] = {0};
    wchar_t folder[MAX_PATH + 600] = L"\\\\?\\";
    GetCurrentDirectoryW(MAX_PATH, folder + 4);
    for (int depth = 0; depth < 30; depth++) {
        strcat(path, "a-long-name/");
        REQUIRE(CreateDirectoryW(wcscat(folder, L"\\a-long-name"), NULL));
    }
    REQUIRE(replace(strcat(path, "save"), "deep") == WEFT_OK);
    REQUIRE(holds(wcscat(folder, L"\\save"), "deep"));
}

static void refusals_name_their_cause(void) {
    REQUIRE(replace("a-long-name", "x") == WEFT_ERR_OS && strstr(message, "not a regular file"));
    REQUIRE(replace("NUL", "x") == WEFT_ERR_OS && strstr(message, "not a regular file"));
    REQUIRE(replace("nowhere\\save", "x") == WEFT_ERR_OS && strstr(message, "not found"));
    REQUIRE(replace("", "x") == WEFT_ERR_OS && !has_draft());
}

static DWORD WINAPI close_soon(void *file) {
    Sleep(100);
    return CloseHandle(file);
}

static void a_save_waits_briefly_for_another_program(void) {
    REQUIRE(replace("held", "old") == WEFT_OK);
    const HANDLE file = hold(L"held");
    REQUIRE(replace("held", "new") == WEFT_ERR_OS && holds(L"held", "old") && !has_draft());
    CloseHandle(CreateThread(NULL, 0, close_soon, file, 0, NULL));
    REQUIRE(replace("held", "new") == WEFT_OK && holds(L"held", "new"));
}

static void only_abandoned_drafts_are_deleted(void) {
    REQUIRE(replace("weft-draft-0.tmp", "in use") == WEFT_OK);
    const HANDLE draft = hold(L"weft-draft-0.tmp");
    REQUIRE(replace("save", "one") == WEFT_OK && holds(L"weft-draft-0.tmp", "in use"));
    CloseHandle(draft);
    REQUIRE(replace("save", "two") == WEFT_OK && holds(L"save", "two") && !has_draft());
}

static void the_descriptor_appends(void) {
    int fd = -1;
    REQUIRE(weft_file_replace("log", "a\n", 2, quiet, &fd) == WEFT_OK);
    REQUIRE(_write(fd, "b\n", 2) == 2 && _close(fd) == 0 && holds(L"log", "a\nb\n"));
}

static void save_and_load(size_t begin, size_t end, void *arg) {
    (void)end, (void)arg;
    weft_world *world = weft_world_create(NULL);
    const weft_component number = WEFT_COMPONENT(world, size_t);
    for (int i = 0; i < 1000; i++) WEFT_SPAWN(world, WEFT_VALUE(number, begin));
    for (int i = 0; i < 10; i++) {
        REQUIRE(weft_world_save_file(world, "shared-ü") == WEFT_OK);
        REQUIRE(weft_world_load(world, &(weft_load_desc){.path = "shared-ü"}) == WEFT_OK);
    }
    weft_world_destroy(world);
}

static void savers_of_one_path_leave_whole_files(void) {
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.workers = 3});
    REQUIRE(weft_pool_for(pool, 3, 1, save_and_load, NULL) == WEFT_OK && !has_draft());
    weft_pool_destroy(pool);
}

int main(void) {
    paths_are_utf8_and_bytes_are_kept();
    paths_may_pass_max_path();
    refusals_name_their_cause();
    a_save_waits_briefly_for_another_program();
    only_abandoned_drafts_are_deleted();
    the_descriptor_appends();
    savers_of_one_path_leave_whole_files();
    return 0;
}
#endif

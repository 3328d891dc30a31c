// Files on Windows.
//
// A folder's drafts are numbered from 0, and a writer takes the lowest number that is free. It
// keeps its draft open, in a way that lets nobody else delete it, and renames it by that handle. So
// a draft that can be deleted has been abandoned.
#include "ecs/base/os_file.h"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

enum {
    MAX_WIDE_PATH = 32768,
    DRAFT_NAME_ROOM = 32,
    MAX_TRANSFER = 1 << 24,
    // Virus scanners, indexers and other savers hold a file for a moment.
    PATIENCE_MS = 1000,
    RETRY_MS = 10,
    // A draft that is being deleted looks the same as a folder that may not be written.
    MAX_DENIED_DRAFTS = 16,
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
};

struct draft {
    HANDLE handle;
    int error; ///< The first that a write met.
    wchar_t name[MAX_WIDE_PATH + DRAFT_NAME_ROOM];
    FILE_RENAME_INFO rename; ///< Its FileName, which runs on into the next member, is the target.
    wchar_t rest_of_target[MAX_WIDE_PATH];
};

static int last_error(void) {
    return (int)GetLastError();
}

const char *weft__os_file_reason(int error, char *buffer, size_t size) {
    wchar_t words[256];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  (DWORD)error, 0, words, ARRAYSIZE(words), NULL);
    while (length && wcschr(L".\r\n", words[length - 1])) words[--length] = L'\0';
    if (!length || !WideCharToMultiByte(CP_UTF8, 0, words, -1, buffer, (int)size, NULL, NULL))
        (void)snprintf(buffer, size, "Windows error %d", error);
    return buffer;
}

/// Writes the absolute form of a path that MAX_PATH does not limit. Each of the two buffers holds
/// MAX_WIDE_PATH.
static int widen(const char *path, wchar_t *wide, wchar_t *scratch) {
    if (!*path) return ERROR_PATH_NOT_FOUND;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, MAX_WIDE_PATH))
        return last_error() == ERROR_INSUFFICIENT_BUFFER ? ERROR_FILENAME_EXCED_RANGE
                                                         : FILE_NOT_UTF8;
    const DWORD room = MAX_WIDE_PATH - 8, length = GetFullPathNameW(wide, room, scratch, NULL);
    if (!length) return last_error();
    if (length >= room) return ERROR_FILENAME_EXCED_RANGE;
    const bool on_drive = scratch[1] == L':';
    const bool on_share =
        !on_drive && wcsncmp(scratch, L"\\\\?\\", 4) && wcsncmp(scratch, L"\\\\.\\", 4);
    wcscpy(wide, on_drive ? L"\\\\?\\" : on_share ? L"\\\\?\\UNC" : L"");
    wcscat(wide, scratch + on_share);
    return 0;
}

/// Pauses and returns true while it is worth trying again, for a wait that began at `since`.
static bool wait_for_holder(ULONGLONG since) {
    if (GetTickCount64() - since >= PATIENCE_MS) return false;
    Sleep(RETRY_MS);
    return true;
}

static int open_to_read(const wchar_t *path, HANDLE *handle) {
    for (const ULONGLONG since = GetTickCount64();;) {
        *handle = CreateFileW(path, GENERIC_READ, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
        const int error = *handle == INVALID_HANDLE_VALUE ? last_error() : 0;
        if (error != ERROR_SHARING_VIOLATION || !wait_for_holder(since)) return error;
    }
}

struct file weft__os_file_open(const char *path) {
    wchar_t *const wide = malloc(2 * MAX_WIDE_PATH * sizeof *wide);
    HANDLE handle = NULL;
    int error = wide ? widen(path, wide, wide + MAX_WIDE_PATH) : ERROR_NOT_ENOUGH_MEMORY;
    if (!error) error = open_to_read(wide, &handle);
    free(wide);
    if (error) return (struct file){.error = error};
    LARGE_INTEGER size;
    return (struct file){.handle = (intptr_t)handle,
                         .size = GetFileSizeEx(handle, &size) ? (uint64_t)size.QuadPart : 0};
}

static DWORD transfer_size(size_t size) {
    return size < MAX_TRANSFER ? (DWORD)size : MAX_TRANSFER;
}

ptrdiff_t weft__os_file_read(void *file, void *bytes, size_t size) {
    struct file *const from = file;
    DWORD count;
    if (ReadFile((HANDLE)from->handle, bytes, transfer_size(size), &count, NULL)) return count;
    if (last_error() == ERROR_BROKEN_PIPE) return 0; // How a pipe ends.
    if (!from->error) from->error = last_error();
    return -1;
}

void weft__os_file_close(const struct file *file) {
    CloseHandle((HANDLE)file->handle);
}

/// Makes `target` the name that its links lead to, if the file exists.
static int follow_links(wchar_t *target, wchar_t *scratch) {
    if (wcsncmp(target, L"\\\\.\\", 4) == 0) return FILE_NOT_REGULAR; // A device or a pipe.
    const HANDLE old =
        CreateFileW(target, 0, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (old == INVALID_HANDLE_VALUE) return 0;
    BY_HANDLE_FILE_INFORMATION facts;
    const bool regular = GetFileType(old) == FILE_TYPE_DISK &&
                         GetFileInformationByHandle(old, &facts) &&
                         !(facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
    // A file that another saver replaces meanwhile has no final name, so only a link's is asked
    // for.
    const DWORD attributes = GetFileAttributesW(target);
    if (attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_REPARSE_POINT) {
        const DWORD length = GetFinalPathNameByHandleW(old, scratch, MAX_WIDE_PATH, 0);
        if (length && length < MAX_WIDE_PATH) wcscpy(target, scratch);
    }
    CloseHandle(old);
    return regular ? 0 : FILE_NOT_REGULAR;
}

static wchar_t *target_of(struct draft *draft) {
    return (wchar_t *)((char *)draft + offsetof(struct draft, rename.FileName));
}

static int open_draft(struct draft *draft, const char *path) {
    wchar_t *const target = target_of(draft);
    int error = widen(path, target, draft->name);
    if (!error) error = follow_links(target, draft->name);
    if (error) return error;
    wchar_t *const own_name = wcsrchr(wcscpy(draft->name, target), L'\\') + 1;
    for (unsigned number = 0, denied = 0;; number++) {
        (void)swprintf(own_name, DRAFT_NAME_ROOM, L"weft-draft-%u.tmp", number);
        // A user's own file may have the name of a draft.
        if (_wcsicmp(draft->name, target) == 0) continue;
        DeleteFileW(draft->name);
        draft->handle = CreateFileW(draft->name, GENERIC_WRITE | DELETE, FILE_SHARE_READ, NULL,
                                    CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
        if (draft->handle != INVALID_HANDLE_VALUE) return 0;
        error = last_error();
        if (error == ERROR_FILE_EXISTS || error == ERROR_SHARING_VIOLATION) continue;
        if (error != ERROR_ACCESS_DENIED || ++denied == MAX_DENIED_DRAFTS) return error;
    }
}

bool weft__os_draft_write(void *user, const void *bytes, size_t size) {
    struct draft *const draft = user;
    for (size_t done = 0; done < size && !draft->error;) {
        DWORD count = 0;
        if (!WriteFile(draft->handle, (const char *)bytes + done, transfer_size(size - done),
                       &count, NULL)) {
            draft->error = last_error();
        } else if (!count) {
            draft->error = ERROR_WRITE_FAULT;
        }
        done += count;
    }
    return !draft->error;
}

static int commit(struct draft *draft) {
    if (!FlushFileBuffers(draft->handle)) return last_error();
    draft->rename.ReplaceIfExists = TRUE;
    draft->rename.FileNameLength = (DWORD)(wcslen(target_of(draft)) * sizeof(wchar_t));
    const DWORD size = (DWORD)sizeof draft->rename + draft->rename.FileNameLength;
    for (const ULONGLONG since = GetTickCount64();;) {
        if (SetFileInformationByHandle(draft->handle, FileRenameInfo, &draft->rename, size))
            return 0;
        const int error = last_error();
        const bool held = error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION;
        if (!held || !wait_for_holder(since)) return error;
    }
}

static int fill_and_commit(struct draft *draft, struct replacement *replacement) {
    // The descriptor, which comes to own the handle, is made while a failure still changes nothing.
    const int fd = _open_osfhandle((intptr_t)draft->handle, _O_WRONLY | _O_BINARY | _O_NOINHERIT);
    const bool filled = fd >= 0 && replacement->fill(replacement->user, draft);
    if (fd < 0) draft->error = ERROR_TOO_MANY_OPEN_FILES;
    const int error = draft->error ? draft->error : filled ? commit(draft) : FILE_ABANDONED;
    if (error) {
        FILE_DISPOSITION_INFO discard = {TRUE};
        SetFileInformationByHandle(draft->handle, FileDispositionInfo, &discard, sizeof discard);
    } else if (!FlushFileBuffers(draft->handle)) {
        replacement->sync_error = last_error();
    }
    if (fd < 0) {
        CloseHandle(draft->handle);
    } else if (error || !replacement->descriptor) {
        _close(fd);
    } else {
        *replacement->descriptor = fd;
    }
    return error;
}

int weft__os_file_replace(const char *path, struct replacement *replacement) {
    struct draft *const draft = calloc(1, sizeof *draft);
    int error = draft ? open_draft(draft, path) : ERROR_NOT_ENOUGH_MEMORY;
    if (!error) error = fill_and_commit(draft, replacement);
    free(draft);
    return error;
}

#endif

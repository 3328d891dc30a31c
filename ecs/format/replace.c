// Replaces a file, and puts the failures of file calls into words.
#include "ecs/format/replace.h"

#include <stdio.h>

#include "ecs/base/os_file.h"
#include "ecs/base/text.h"
#include "ecs/private_api.h"

enum { MAX_QUOTED_PATH = 1024 };

static const char *reason_for(int error, char *buffer, size_t size) {
    if (error == FILE_NOT_REGULAR) return "it is not a regular file";
    if (error == FILE_NOT_UTF8) return "the path is not UTF-8";
    return weft__os_file_reason(error, buffer, size);
}

weft_status weft__fail_file(weft_diagnostics diagnostics, int error, const char *verb,
                            const char *path) {
    // A long path is cut between two UTF-8 characters, to leave room for the reason.
    const int length = weft__text_prefix(path, MAX_QUOTED_PATH);
    char reason[128], message[MAX_QUOTED_PATH + 256];
    (void)snprintf(message, sizeof message, "could not %s \"%.*s%s\": %s", verb, length, path,
                   path[length] ? "..." : "", reason_for(error, reason, sizeof reason));
    weft__report(diagnostics, WEFT_ERR_OS, message);
    return WEFT_ERR_OS;
}

struct filling {
    contents_fn *contents;
    const void *user;
    weft_status status;
};

static bool fill(void *user, struct draft *draft) {
    struct filling *const filling = user;
    filling->status = filling->contents(filling->user, (weft_sink){weft__os_draft_write, draft});
    return !filling->status;
}

weft_status weft__replace_file(const char *path, contents_fn *contents, const void *user,
                               weft_diagnostics diagnostics, int *descriptor) {
    struct filling filling = {contents, user, WEFT_OK};
    struct replacement replacement = {.fill = fill, .user = &filling, .descriptor = descriptor};
    const int error = weft__os_file_replace(path, &replacement);
    if (error == FILE_ABANDONED) return filling.status;
    if (error) return weft__fail_file(diagnostics, error, "write", path);
    // The old file is gone, so the call has succeeded all the same.
    if (replacement.sync_error)
        weft__fail_file(diagnostics, replacement.sync_error, "sync the folder after writing", path);
    return WEFT_OK;
}

struct bytes {
    const void *at;
    size_t size;
};

static weft_status write_bytes(const void *user, weft_sink sink) {
    const struct bytes *const bytes = user;
    return sink.write(sink.user, bytes->at, bytes->size) ? WEFT_OK : WEFT_ERR_OS;
}

weft_status weft_file_replace(const char *path, const void *bytes, size_t size,
                              weft_diagnostics diagnostics, int *descriptor) {
    if (descriptor) *descriptor = -1;
    if (!path || (size && !bytes)) {
        weft__report(diagnostics, WEFT_ERR_INVALID,
                     "weft_file_replace needs a path and bytes, not NULL");
        return WEFT_ERR_INVALID;
    }
    return weft__replace_file(path, write_bytes, &(struct bytes){bytes, size}, diagnostics,
                              descriptor);
}

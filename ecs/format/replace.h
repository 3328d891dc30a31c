// The one way in which Weft replaces a file, and the message for a file call that failed.
#ifndef WEFT_ECS_FORMAT_REPLACE_H
#define WEFT_ECS_FORMAT_REPLACE_H

#include <weft/save.h>

/// Writes a file's contents. It must not report a failure of the sink, but reports any other.
typedef weft_status contents_fn(const void *user, weft_sink sink);

/// weft_file_replace(), with contents that are written in pieces.
weft_status weft__replace_file(const char *path, contents_fn *contents, const void *user,
                               weft_diagnostics diagnostics, int *descriptor);

/// Reports "could not <verb> "<path>"" with the reason for `error`, which is one of os_file.h.
/// Returns WEFT_ERR_OS.
weft_status weft__fail_file(weft_diagnostics diagnostics, int error, const char *verb,
                            const char *path);

#endif

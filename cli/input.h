// Reading the files that the command is given. Each function complains when it fails.
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <weft/file.h>
#include <weft/save.h>

struct input {
    const char *name; // For messages.
    weft_buffer bytes;
};

/// "-" is the standard input. Either way, free the bytes.
bool read_input(const char *path, struct input *input);

bool is_log(const struct input *input);

/// Opens a save, a delta or a transfer; or NULL.
weft_file *open_bytes(const char *name, const void *bytes, size_t size);

/// Returns a save's snapshot, which the caller releases; or NULL.
weft_snapshot *open_save(const char *path);

const char *name_of_path(const char *path);
const char *name_of_kind(weft_file_kind kind);

#endif

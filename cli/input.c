// A file is read whole, but only if it starts as one of Weft's does.
#include "cli/input.h"

#include <errno.h>
#include <string.h>

#include "cli/print.h"

static bool starts_with(const weft_buffer *bytes, const char *text) {
    return bytes->size >= strlen(text) && memcmp(bytes->bytes, text, strlen(text)) == 0;
}

const char *name_of_path(const char *path) {
    return strcmp(path, "-") == 0 ? "the standard input" : path;
}

const char *name_of_kind(weft_file_kind kind) {
    return kind == WEFT_FILE_SAVE ? "save" : kind == WEFT_FILE_DELTA ? "delta" : "transfer";
}

static bool read_stream(FILE *file, struct input *input) {
    const weft_sink sink = weft_buffer_sink(&input->bytes);
    char block[1 << 16];
    for (size_t count; (count = fread(block, 1, sizeof block, file));) {
        if (!sink.write(sink.user, block, count))
            return !complain("there is no memory to read %s", input->name);
        if (!starts_with(&input->bytes, "WEFT")) break;
    }
    if (ferror(file)) return !complain("cannot read %s: %s", input->name, strerror(errno));
    if (!input->bytes.size) return !complain("%s is empty", input->name);
    return starts_with(&input->bytes, "WEFT") ||
           !complain("%s is not a Weft save, delta, transfer or log", input->name);
}

bool read_input(const char *path, struct input *input) {
    *input = (struct input){.name = name_of_path(path)};
    if (strcmp(path, "-") == 0) return read_stream(stdin, input);
    FILE *const file = fopen(path, "rb");
    if (!file) return !complain("cannot open %s: %s", path, strerror(errno));
    const bool was_read = read_stream(file, input);
    (void)fclose(file);
    return was_read;
}

bool is_log(const struct input *input) {
    return starts_with(&input->bytes, "WEFTL");
}

weft_file *open_bytes(const char *name, const void *bytes, size_t size) {
    return weft_file_open(
        &(weft_file_desc){bytes, size, name, .diagnostics = complaining_diagnostics(NULL)});
}

weft_snapshot *open_save(const char *path) {
    struct input input;
    const bool was_read = read_input(path, &input), logged = was_read && is_log(&input);
    weft_file *const file =
        was_read && !logged ? open_bytes(input.name, input.bytes.bytes, input.bytes.size) : NULL;
    weft_buffer_free(&input.bytes);
    const weft_file_report *const report = weft_file_get_report(file);
    weft_snapshot *const snapshot =
        report && report->snapshot ? weft_snapshot_retain(report->snapshot) : NULL;
    if (logged || (report && !snapshot)) {
        complain("%s is a %s, not a save; weft info reads it", input.name,
                 report ? name_of_kind(report->kind) : "log");
    }
    weft_file_close(file);
    return snapshot;
}

// Errors and output files. Writes are checked once, through the stream's error flag, on closing.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "perf/output.h"

#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>
#include <weft/save.h>

#include "ecs/private_api.h"

/// An open output that will replace a regular file. Its bytes are in memory until then.
typedef struct pending_file {
    FILE *stream;
    char *bytes;
    size_t size;
    LIST_ENTRY(pending_file) link;
} pending_file;

static LIST_HEAD(, pending_file) pending_files;
static int reserved_stdout = -1;

int whole_characters(const char *text, int limit) {
    size_t length = strnlen(text, (size_t)limit);
    while (length && ((unsigned char)text[length] & 0xC0) == 0x80) length--;
    return (int)length;
}

bool complain(const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *at = message; *at; at++) {
        if ((unsigned char)*at < ' ') *at = '?';
    }
    // One byte is left over, to show whether the cut is inside a character.
    fprintf(stderr, "weft-bench: %.*s\n", whole_characters(message, sizeof message - 2), message);
    return false;
}

bool is_standard_stream(const char *path) {
    return path && strcmp(path, "-") == 0;
}

bool output_reserve_stdout(void) {
    if (reserved_stdout >= 0) return true;
    reserved_stdout = dup(STDOUT_FILENO);
    if (reserved_stdout >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0) return true;
    return complain("cannot write to the standard output: %s", strerror(errno));
}

static bool is_open_as(const struct stat *file, int descriptor) {
    struct stat opened;
    return fstat(descriptor, &opened) == 0 && opened.st_dev == file->st_dev &&
           opened.st_ino == file->st_ino;
}

// /dev/stdout may lead to a regular file, and replacing that would lose what else is printed.
static bool is_stream(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 &&
           (!S_ISREG(file.st_mode) || file.st_nlink == 0 || is_open_as(&file, STDOUT_FILENO) ||
            is_open_as(&file, STDERR_FILENO));
}

// The check of the folder makes a mistyped path fail before the work, and not after it.
static FILE *open_pending(const char *path) {
    char *const copy = strdup(path);
    const bool writable = copy && access(dirname(copy), W_OK) == 0;
    free(copy);
    pending_file *const file = writable ? calloc(1, sizeof *file) : NULL;
    if (file) file->stream = open_memstream(&file->bytes, &file->size);
    if (!file || !file->stream) {
        free(file);
        return NULL;
    }
    LIST_INSERT_HEAD(&pending_files, file, link);
    return file->stream;
}

FILE *output_open(const char *path) {
    if (is_standard_stream(path) && !output_reserve_stdout()) return NULL;
    FILE *const file = is_standard_stream(path) ? fdopen(reserved_stdout, "wb")
                       : is_stream(path)        ? fopen(path, "ab")
                                                : open_pending(path);
    if (!file) complain("cannot create %s: %s", path, strerror(errno));
    return file;
}

/// Returns NULL if the stream is written as its bytes come.
static pending_file *take_pending(const FILE *stream) {
    pending_file *file = LIST_FIRST(&pending_files);
    while (file && file->stream != stream) file = LIST_NEXT(file, link);
    if (file) LIST_REMOVE(file, link);
    return file;
}

static void free_pending(pending_file *file) {
    if (file) free(file->bytes);
    free(file);
}

static void pass_on(void *user, weft_status status, const char *message) {
    (void)user, (void)status;
    complain("%s", message);
}

bool output_close(FILE *file, const char *path) {
    pending_file *const pending = take_pending(file);
    const bool failed = ferror(file);
    bool ok = fclose(file) == 0 && !failed;
    if (!ok) {
        complain("cannot write %s: %s", path, strerror(errno));
    } else if (pending) {
        ok = weft_file_replace(path, pending->bytes, pending->size,
                               (weft_diagnostics){pass_on, NULL}, NULL) == WEFT_OK;
    }
    free_pending(pending);
    return ok;
}

void output_discard(FILE *file) {
    pending_file *const pending = take_pending(file);
    fclose(file);
    free_pending(pending);
}

static bool write_file(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

weft_sink output_sink(FILE *file) {
    return (weft_sink){write_file, file};
}

#include "test/pinned/pinned.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <xxhash.h>

const uint32_t worker_counts[WORKER_COUNTS] = {0, 1, 2, 7};

void check_pinned(const char *file, int line, const char *text, uint64_t got, uint64_t pinned) {
    cr_expect(got == pinned, "%s:%d: %s is 0x%016" PRIx64 ", not 0x%016" PRIx64, file, line, text,
              got, pinned);
}

uint64_t checksum_and_free(weft_buffer bytes) {
    const uint64_t checksum = XXH64(bytes.bytes, bytes.size, 0);
    weft_buffer_free(&bytes);
    return checksum;
}

void check_pinned_file(const char *name, weft_buffer bytes) {
    char stored_path[PATH_MAX], actual_path[PATH_MAX];
    snprintf(stored_path, sizeof stored_path, PINNED_FOLDER "%s", name);
    FILE *const stored = fopen(stored_path, "rb");
    cr_assert(stored, "cannot open %s", stored_path);
    size_t equal = 0;
    while (equal < bytes.size && fgetc(stored) == bytes.bytes[equal]) equal++;
    const bool same = equal == bytes.size && fgetc(stored) == EOF;
    fclose(stored);
    if (same) return;

    snprintf(actual_path, sizeof actual_path, WEFT_BIN_DIR "/actual-%s", name);
    FILE *const actual = fopen(actual_path, "wb");
    cr_assert(actual, "%s differs, and %s cannot be written", stored_path, actual_path);
    fwrite(bytes.bytes, 1, bytes.size, actual);
    fclose(actual);
    cr_assert_fail("these differ from byte %zu on: %s %s", equal, stored_path, actual_path);
}

weft_buffer read_stored(const char *path) {
    static unsigned char bytes[4096];
    FILE *const file = fopen(path, "rb");
    cr_assert(file, "cannot open %s", path);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    CHECK(feof(file) && fclose(file) == 0);
    return (weft_buffer){.bytes = bytes, .size = size};
}

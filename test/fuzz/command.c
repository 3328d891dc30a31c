// Fuzzes what the `weft` command does with a file, past its checksums: describing it, writing a
// save as JSON, and comparing that with another.
#include <assert.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/info.h"
#include "runtime/log.h"
#include "test/snapshot/sample_world.h"

static void reseal_log(unsigned char *bytes, size_t size) {
    const size_t frame = RECORD_HEAD_SIZE + RECORD_TAIL_SIZE;
    for (size_t at = LOG_HEADER_SIZE; at + frame <= size;) {
        const uint64_t payload = log_load(bytes + at + RECORD_SIZE_AT, 8);
        if (payload > size - at - frame) return;
        log_seal(bytes + at, payload);
        at += frame + payload;
    }
}

static void ignore(void *user, weft_status status, const char *message) {
    assert(!user && status != WEFT_OK && *message);
}

static bool count_difference(const weft_json_difference *difference, void *count) {
    assert(!strchr(difference->path, '\n'));
    return ++*(size_t *)count < 1000;
}

static void check_save(const weft_snapshot *save) {
    static weft_snapshot *first;
    if (!first) first = weft_snapshot_retain(save);
    weft_buffer text = {0};
    weft_status status = weft_json_write(
        &(weft_json_write_desc){.from = weft_snapshot_contents(save)}, weft_buffer_sink(&text));
    json_t *const parsed = json_loadb((const char *)text.bytes, text.size, 0, NULL);
    assert(status == WEFT_OK && parsed);
    json_decref(parsed);
    weft_buffer_free(&text);
    size_t count = 0;
    status = weft_json_diff(save, save, count_difference, &count);
    assert(status == WEFT_OK && count == 0);
    weft_difference difference;
    status = weft_json_diff(first, save, count_difference, &count);
    assert(status == WEFT_OK && !weft_snapshot_diff(first, save, &difference));
    assert(count || difference.kind == WEFT_SAME);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static bool silenced;
    if (!silenced) silenced = freopen("/dev/null", "w", stdout);
    if (!size) return 0;
    const struct input input = {"the input", {memcpy(malloc(size), data, size), size, size}};
    (is_log(&input) ? reseal_log : sample_world_reseal)(input.bytes.bytes, size);
    if (print_info(&input) && !is_log(&input)) {
        weft_file *const file = weft_file_open(
            &(weft_file_desc){input.bytes.bytes, size, .diagnostics.report = ignore});
        assert(file);
        if (weft_file_get_report(file)->snapshot) check_save(weft_file_get_report(file)->snapshot);
        weft_file_close(file);
    }
    free(input.bytes.bytes);
    return 0;
}

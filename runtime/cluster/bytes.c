// The memory of bytes that grow.
#include "runtime/cluster/bytes.h"

#include "ecs/core/check.h"

enum { LEAST_CAPACITY = 64, MOST_IDLE = 16 };

bool weft__bytes_grow(struct bytes *bytes, size_t more) {
    const size_t capacity =
        max_size(max_size(bytes->size + more, bytes->capacity * 2), LEAST_CAPACITY);
    char *const at =
        bytes->failed || more > SIZE_MAX / 4 ? NULL : weft__allocate(bytes->memory, capacity, 16);
    if (!at) {
        bytes->failed = true;
        return false;
    }
    if (bytes->size) memcpy(at, bytes->at, bytes->size);
    weft__release(bytes->memory, bytes->at, bytes->capacity);
    bytes->at = at;
    bytes->capacity = capacity;
    return true;
}

void weft__bytes_clear(struct bytes *bytes) {
    bytes->idle = bytes->size < bytes->capacity / 4 ? bytes->idle + 1 : 0;
    if (bytes->idle == MOST_IDLE) weft__bytes_free(bytes);
    bytes->size = 0;
    bytes->failed = false;
}

void weft__bytes_free(struct bytes *bytes) {
    weft__release(bytes->memory, bytes->at, bytes->capacity);
    *bytes = (struct bytes){.memory = bytes->memory};
}

static bool append(void *user, const void *from, size_t size) {
    struct bytes *const bytes = user;
    put_bytes(bytes, from, size);
    return !bytes->failed;
}

weft_sink weft__bytes_sink(struct bytes *bytes) {
    return (weft_sink){append, bytes};
}

void weft__bytes_print(struct bytes *bytes, const char *format, ...) {
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    const size_t length = weft__vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    put_bytes(bytes, text, length + 1);
}

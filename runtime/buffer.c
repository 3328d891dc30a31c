// Growing bytes; a failure is quiet, and keeps what was there.
#include "runtime/buffer.h"

#include <string.h>

static bool grow(struct buffer *buffer, size_t extra) {
    if (extra > SIZE_MAX / 4 - buffer->size) return false;
    size_t capacity = buffer->capacity ? buffer->capacity * 2 : 256;
    if (capacity < buffer->size + extra) capacity = buffer->size + extra;
    unsigned char *bytes = weft__env_allocate(buffer->env, capacity);
    if (!bytes) return false;
    if (buffer->bytes) memcpy(bytes, buffer->bytes, buffer->size);
    weft__env_release(buffer->env, buffer->bytes, buffer->capacity);
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

unsigned char *weft__buffer_extend(struct buffer *buffer, size_t size) {
    if (!buffer->failed && (!buffer->bytes || size > buffer->capacity - buffer->size))
        buffer->failed = !grow(buffer, size);
    if (buffer->failed) return NULL;
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

bool weft__buffer_append(void *buffer, const void *bytes, size_t size) {
    unsigned char *end = weft__buffer_extend(buffer, size);
    if (end && size) memcpy(end, bytes, size);
    return end != NULL;
}

void weft__buffer_free(struct buffer *buffer) {
    weft__env_release(buffer->env, buffer->bytes, buffer->capacity);
    *buffer = (struct buffer){.env = buffer->env};
}

// Growing bytes. Once an append fails, the later ones do nothing, so writers check once at the end.
#ifndef WEFT_RUNTIME_BUFFER_H
#define WEFT_RUNTIME_BUFFER_H

#include "runtime/env.h"

/// Start with `{.env = env}`.
struct buffer {
    const struct env *env;
    unsigned char *bytes;
    size_t size, capacity;
    bool failed;
};

/// Appends `size` uninitialised bytes and returns them, or NULL if the buffer has failed.
unsigned char *weft__buffer_extend(struct buffer *buffer, size_t size);

/// Has the shape of a weft_sink's `write`.
bool weft__buffer_append(void *buffer, const void *bytes, size_t size);

/// Leaves it empty and usable.
void weft__buffer_free(struct buffer *buffer);

#endif

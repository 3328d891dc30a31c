// What each of the layer's objects is given by its user: memory, and somewhere to report failures.
#ifndef WEFT_RUNTIME_OWNER_H
#define WEFT_RUNTIME_OWNER_H

#include <weft/base.h>

typedef struct Owner {
    weft_allocator allocator;
    weft_diagnostics diagnostics;
} Owner;

/// Reports a failure and returns its status. `owner` may be NULL. Call it with no lock held.
__attribute__((cold, format(printf, 3, 4))) weft_status
weft__owner_fail(const Owner *owner, weft_status status, const char *format, ...);

/// Reports "cannot <verb> "<path>"" with libuv's reason. `path` may be NULL.
weft_status weft__owner_fail_os(const Owner *owner, int error, const char *verb, const char *path);

/// Reports that there was no memory "to <purpose>".
weft_status weft__owner_no_memory(const Owner *owner, const char *purpose);

weft_status weft__owner_check_allocator(const Owner *owner);

/// Uninitialised memory for any ordinary type, or NULL, quietly.
void *weft__owner_allocate(const Owner *owner, size_t size);
void weft__owner_release(const Owner *owner, void *memory, size_t size);

char *weft__owner_copy_text(const Owner *owner, const char *text);
void weft__owner_release_text(const Owner *owner, char *text);

/// Copies between two versions of a struct, zeroing what `from` lacks. Returns false if `from` sets
/// something that `to` lacks. A NULL `from` is all zero.
bool weft__copy_versioned(void *to, size_t to_size, const void *from, size_t from_size);

/// Reports a descriptor that weft__copy_versioned() refused.
weft_status weft__owner_fail_version(const Owner *owner, const char *call);

#endif

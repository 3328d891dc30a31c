// The environment that the user gives a runtime, a recorder or a replay: an allocator, and a
// callback for failures.
#ifndef WEFT_RUNTIME_ENV_H
#define WEFT_RUNTIME_ENV_H

#include <weft/base.h>

struct env {
    weft_allocator allocator;
    weft_diagnostics diagnostics;
};

/// Reports a failure and returns its status. `env` may be NULL. Call it with no lock held.
__attribute__((cold, format(printf, 3, 4))) weft_status
weft__env_fail(const struct env *env, weft_status status, const char *format, ...);

/// Reports "cannot <verb> "<path>"" with libuv's reason. `path` may be NULL.
weft_status weft__env_fail_os(const struct env *env, int error, const char *verb, const char *path);

/// Reports that there was no memory "to <purpose>".
weft_status weft__env_no_memory(const struct env *env, const char *purpose);

weft_status weft__env_check_allocator(const struct env *env);

/// Returns uninitialised memory for any ordinary type, or NULL without reporting it.
void *weft__env_allocate(const struct env *env, size_t size);
void weft__env_release(const struct env *env, void *memory, size_t size);

char *weft__env_copy_text(const struct env *env, const char *text);
void weft__env_release_text(const struct env *env, char *text);

/// Copies between two versions of a struct, zeroing what `from` lacks. Returns false if `from` sets
/// something that `to` lacks. A NULL `from` is all zero.
bool weft__copy_versioned(void *to, size_t to_size, const void *from, size_t from_size);

/// Reports a descriptor that weft__copy_versioned() refused.
weft_status weft__env_fail_version(const struct env *env, const char *call);

#endif

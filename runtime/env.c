// Memory and diagnostics, with the C library and stderr where the user gave none.
#include "runtime/env.h"
#include "ecs/base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

weft_status weft__env_fail(const struct env *env, weft_status status, const char *format, ...) {
    char text[2560]; // Fits two names at their limit, or a shortened path.
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (env && env->diagnostics.report)
        env->diagnostics.report(env->diagnostics.user, status, text);
    else
        fprintf(stderr, "weft: %s\n", text);
    return status;
}

weft_status weft__env_fail_os(const struct env *env, int error, const char *verb,
                              const char *path) {
    char reason[128];
    uv_strerror_r(error, reason, sizeof reason);
    if (!path) return weft__env_fail(env, WEFT_ERR_OS, "cannot %s: %s", verb, reason);
    return weft__env_fail(env, WEFT_ERR_OS, "cannot %s \"%.*s\": %s", verb,
                          weft__text_prefix(path, 2000), path, reason);
}

weft_status weft__env_no_memory(const struct env *env, const char *purpose) {
    return weft__env_fail(env, WEFT_ERR_NO_MEMORY,
                          "no memory to %s; free some, or raise the allocator's limit", purpose);
}

weft_status weft__env_check_allocator(const struct env *env) {
    if (!env->allocator.allocate == !env->allocator.release) return WEFT_OK;
    return weft__env_fail(env, WEFT_ERR_INVALID,
                          "an allocator needs both .allocate and .release, or neither");
}

void *weft__env_allocate(const struct env *env, size_t size) {
    const weft_allocator *allocator = &env->allocator;
    if (!allocator->allocate) return malloc(size);
    return allocator->allocate(allocator->user, size, _Alignof(max_align_t));
}

void weft__env_release(const struct env *env, void *memory, size_t size) {
    const weft_allocator allocator = env->allocator; // `env` may be inside `memory`.
    if (!allocator.release)
        free(memory);
    else if (memory)
        allocator.release(allocator.user, memory, size);
}

char *weft__env_copy_text(const struct env *env, const char *text) {
    const size_t size = strlen(text) + 1;
    char *copy = weft__env_allocate(env, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void weft__env_release_text(const struct env *env, char *text) {
    if (text) weft__env_release(env, text, strlen(text) + 1);
}

bool weft__copy_versioned(void *to, size_t to_size, const void *from, size_t from_size) {
    memset(to, 0, to_size);
    if (!from) return true;
    memcpy(to, from, from_size < to_size ? from_size : to_size);
    while (from_size > to_size)
        if (((const char *)from)[--from_size]) return false;
    return true;
}

weft_status weft__env_fail_version(const struct env *env, const char *call) {
    return weft__env_fail(env, WEFT_ERR_VERSION,
                          "the descriptor for %s comes from newer headers; link that Weft", call);
}

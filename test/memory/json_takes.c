// Brings Jansson's allocations into a sweep, and each take from the arena of weft_json.
#include <jansson.h>
#include <stdlib.h>

#include "test/memory/refusals.h"
#include "json/memory.h"

static _Thread_local bool is_parsing;

/// Jansson's parser takes no notice when it cannot double the buffer of a token
/// (https://github.com/akheron/jansson/issues/362), so those sizes are granted.
static void *jansson_malloc(size_t size) {
    return is_parsing && size >= 32 && !(size & (size - 1)) ? spared_malloc(size) : malloc(size);
}

void sweep_jansson(void) {
    json_set_alloc_funcs(jansson_malloc, free);
}

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names.
__typeof__(json_loadb) __real_json_loadb, __wrap_json_loadb;
__typeof__(weft__json_take) __real_weft__json_take, __wrap_weft__json_take;

json_t *__wrap_json_loadb(const char *text, size_t size, size_t flags, json_error_t *error) {
    is_parsing = true;
    json_t *const json = __real_json_loadb(text, size, flags, error);
    is_parsing = false;
    return json;
}

void *__wrap_weft__json_take(struct arena *arena, size_t size, size_t alignment) {
    return is_refused() ? NULL : __real_weft__json_take(arena, size, alignment);
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

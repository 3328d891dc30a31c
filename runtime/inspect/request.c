// A reply is made whole in memory before any of it is sent, so no client holds up a subject.
#include "runtime/inspect/request.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "runtime/inspect/text.h"

json_t *weft__reject(struct request *request, enum http_status status, const char *format, ...) {
    if (is_refused(request)) return NULL;
    request->status = status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(request->error, sizeof request->error, format, arguments);
    va_end(arguments);
    return NULL;
}

json_t *weft__reject_no_memory(struct request *request) {
    return weft__reject(request, HTTP_FAILED, "there is no memory for the reply");
}

bool weft__subject_has_ended(struct request *request) {
    if (!request->subject->ended) return false;
    weft__reject(request, HTTP_NOT_FOUND, "\"%s\" has ended", request->subject->name);
    return true;
}

const char *weft__argument(const struct request *request, const char *name) {
    for (size_t i = 0; i < request->argument_count; i++) {
        if (strcmp(request->arguments[i].name, name) == 0) return request->arguments[i].value;
    }
    return NULL;
}

uint64_t weft__count_argument(struct request *request, const char *name, uint64_t fallback,
                              uint64_t most) {
    const char *const text = weft__argument(request, name);
    uint64_t count;
    if (!text) return fallback;
    if (weft__parse_count(text, &count) && count <= most) return count;
    weft__reject(request, HTTP_BAD_REQUEST, "%s takes a whole number up to %" PRIu64 ", not \"%s\"",
                 name, most, text);
    return fallback;
}

weft_item weft__named_item(struct request *request, weft_kind kind, const char *name) {
    const weft_item item = weft_item_find(request->contents, kind, name);
    if (!name)
        weft__reject(request, HTTP_BAD_REQUEST, "name a %s", weft_kind_name(kind));
    else if (!item.id)
        weft__reject(request, HTTP_NOT_FOUND, "there is no %s \"%s\"", weft_kind_name(kind), name);
    return item;
}

void weft__add_element(struct request *request, json_t *array, json_t *value) {
    if (json_array_append_new(array, value) != 0) weft__reject_no_memory(request);
}

void weft__set_key(struct request *request, json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) weft__reject_no_memory(request);
}

void weft__reply_bytes(struct request *request, const void *bytes, size_t size) {
    const weft_sink sink = weft_buffer_sink(&request->reply);
    if (size > MAX_REPLY_BYTES - request->reply.size)
        weft__reject(request, HTTP_FAILED, "the reply would be over the limit of %d MiB",
                     MAX_REPLY_BYTES >> 20);
    else if (size && !sink.write(sink.user, bytes, size))
        weft__reject_no_memory(request);
}

static int write_text(const char *text, size_t size, void *user) {
    struct request *const request = user;
    const size_t before = request->reply.size;
    weft__reply_bytes(request, text, size);
    return request->reply.size == before + size ? 0 : -1;
}

void weft__reply_json(struct request *request, json_t *json) {
    if (json_dump_callback(json, write_text, request, JSON_COMPACT) != 0)
        weft__reject_no_memory(request);
    request->type = "application/json";
    json_decref(json);
}

void weft__reply_finish(struct request *request) {
    if (!is_refused(request)) return;
    request->reply.size = 0;
    weft__reply_json(request, json_pack("{so}", "error", weft__text_json(request->error)));
}

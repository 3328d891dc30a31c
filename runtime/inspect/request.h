// One request, as routes see it: its arguments, the state that it reads, and its reply.
#ifndef WEFT_INSPECT_REQUEST_H
#define WEFT_INSPECT_REQUEST_H

#include <jansson.h>
#include <weft/describe.h>
#include <weft/save.h>

#include "runtime/inspect/guard.h"
#include "runtime/inspect/state.h"

enum { MAX_ARGUMENTS = 32, MAX_BODY_BYTES = 64 << 10, MAX_REPLY_BYTES = 8 << 20 };

enum http_status {
    HTTP_OK = 200,
    HTTP_ACCEPTED = 202,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_CONFLICT = 409,
    HTTP_GONE = 410,
    HTTP_TOO_LARGE = 413,
    HTTP_FAILED = 500,
    HTTP_UNAVAILABLE = 503,
};

/// What does not change while the inspector serves.
struct site {
    struct hub *hub;
    struct guard guard;
    bool metrics_only;
    char *title;
    char instance[17]; // Tells this run from the last on the same port.
};

struct argument {
    const char *name, *value;
};

struct request {
    const struct site *site;
    bool is_post, has_token;
    const char *path;
    struct argument arguments[MAX_ARGUMENTS];
    size_t argument_count;
    const json_t *body; // A POST's; always an object.

    struct subject *subject;     // If the route takes one, whose turn it then has.
    const struct sample *sample; // If the route reads the world: the newest.
    weft_contents contents;      // Likewise: that, or the tick that was asked for.
    uint64_t tick;
    size_t value_bytes; // Of the values that have been written.

    enum http_status status;
    const char *type;
    weft_buffer reply;
    char error[2 * WEFT_MAX_NAME];
};

/// Makes the reply an error, unless it is one already. Returns NULL, for a route to return.
__attribute__((format(printf, 3, 4))) json_t *
weft__reject(struct request *request, enum http_status status, const char *format, ...);
json_t *weft__reject_no_memory(struct request *request);

static inline bool is_refused(const struct request *request) {
    return request->status >= HTTP_BAD_REQUEST;
}

/// Refuses the request if its subject has ended. A long route asks as it goes: whoever ends the
/// subject waits for it, since the world's allocator and hooks may go next.
bool weft__subject_has_ended(struct request *request);

/// NULL if it is absent.
const char *weft__argument(const struct request *request, const char *name);

/// Refuses one that is not a whole number up to `most`, and then returns the fallback too.
uint64_t weft__count_argument(struct request *request, const char *name, uint64_t fallback,
                              uint64_t most);

/// Refuses, and returns a null item, unless the name is that of an item of the kind.
weft_item weft__named_item(struct request *request, weft_kind kind, const char *name);

/// These take the value, and refuse the request if it is NULL or there is no memory.
void weft__add_element(struct request *request, json_t *array, json_t *value);
void weft__set_key(struct request *request, json_t *object, const char *key, json_t *value);

/// Adds bytes to the reply, or refuses the request.
void weft__reply_bytes(struct request *request, const void *bytes, size_t size);

/// Takes the value, and adds it to the reply as text.
void weft__reply_json(struct request *request, json_t *json);

/// If the request was refused, makes the reply say why.
void weft__reply_finish(struct request *request);

#endif

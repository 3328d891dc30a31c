// A test's inspector, its client on loopback, and a thread that ticks.
#ifndef WEFT_TEST_INSPECT_CLIENT_H
#define WEFT_TEST_INSPECT_CLIENT_H

#include <criterion/criterion.h>
#include <jansson.h>

#include "test/inspect/fleet.h"

#define TOKEN "sesame"
#define AUTHORISED "Authorization: Bearer " TOKEN "\r\n"

typedef struct reply {
    int status; ///< 0 if the connection closed without one.
    const char *head, *body;
    size_t size;
    json_t *json; ///< Of the body's first line, or NULL.
} reply;

extern weft_inspector *inspector;

/// Makes `inspector`, with TOKEN.
void inspect(weft_inspector_desc desc);

int dial(void);

/// The headers end with "\r\n", and Host is not among them unless given. All that is in a reply
/// lasts until the next.
reply exchange(const char *method, const char *path, const char *headers, const char *body);
__attribute__((format(printf, 1, 2))) reply get(const char *format, ...);
__attribute__((format(printf, 2, 3))) reply post(const char *path, const char *format, ...);

/// Follows keys and indices that are joined by '/'. The test fails if nothing is there.
json_t *at(reply from, const char *path);
#define NUMBER_AT(from, path) json_integer_value(at(from, path))
#define TEXT_AT(from, path) json_string_value(at(from, path))

/// Ticks on another thread, through the recorder if there is one, until stop_ticking(). That stops
/// the inspector too.
void start_ticking(weft_sched *sched, weft_recorder *recorder);
void stop_ticking(void);

#endif

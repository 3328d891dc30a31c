// A text that is being read, and its first mistake, which is reported with its place and kept.
#ifndef WEFT_JSON_READER_H
#define WEFT_JSON_READER_H

#include <jansson.h>
#include <weft/json.h>

#include "ecs/private_api.h"
#include "json/memory.h"
#include "json/span.h"

/// A value's place in the text: a member of another, or with NULL the outermost.
struct site {
    const struct site *outer;
    const char *key; // NULL in an array.
    size_t index;
    const struct site *kept; // A copy that lasts as long as the reader; NULL until there is one.
};

#define KEY_SITE(outer_site, name) (&(struct site){.outer = (outer_site), .key = (name)})
#define INDEX_SITE(outer_site, nth) (&(struct site){.outer = (outer_site), .index = (nth)})

struct reader {
    weft_contents contents;
    const char *name;
    struct span text; // After any byte-order mark.
    weft_status status;
    struct arena arena;
    /// Gives what a WEFT_ENTITY field is to hold for a path or an id.
    weft_entity (*refer)(struct reader *reader, const char *text, const struct site *site);
};

/// Sets `text`, and checks that it is neither empty nor in another encoding.
bool weft__json_reader_begin(struct reader *reader, const char *text, size_t size);

// Those that return bool give false after a failure, and the others NULL.

__attribute__((cold, format(printf, 4, 5))) bool weft__json_mistake(struct reader *reader,
                                                                    const struct site *site,
                                                                    weft_status status,
                                                                    const char *format, ...);

/// Reports that the value is not what was `wanted`: "an object", say.
bool weft__json_misfit(struct reader *reader, const struct site *site, const json_t *value,
                       const char *wanted);

/// Reports text that is not JSON.
bool weft__json_lacks(struct reader *reader, const char *at, const char *expected);

/// Reports a key that an object has had before.
void weft__json_repeated(struct reader *reader, const char *at, const char *key);

/// Returns `granted`, and reports if that is false.
bool weft__json_granted(struct reader *reader, bool granted);

/// Parses a part of the text that is one value. json_decref() the result.
json_t *weft__json_parse(struct reader *reader, struct span span);

// These results lie in the arena.

void *weft__json_keep(struct reader *reader, const void *bytes, size_t size, size_t alignment);
const char *weft__json_keep_text(struct reader *reader, const char *text);
const struct site *weft__json_keep_site(struct reader *reader, const struct site *site);

/// The search for the known name that is most like an unknown one. Start it with `unknown`.
struct nearest {
    const char *unknown, *name;
    size_t distance;
};

void weft__json_consider(struct nearest *nearest, const char *known);

/// Reports "there is no WHAT "NAME"", and the nearest.
bool weft__json_unknown(struct reader *reader, const struct site *site, const char *what,
                        const struct nearest *nearest);

/// Checks that the value is an object whose keys are among these, which end with NULL.
bool weft__json_check_keys(struct reader *reader, const struct site *site, json_t *object,
                           const char *const *keys);

#endif

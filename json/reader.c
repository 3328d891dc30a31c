// A message is one line: "name:line:column: path: what is wrong".
#include "json/reader.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 3072, PATH_SIZE = 256, COMPARED_BYTES = 80 };

static void report(struct reader *reader, const char *at, weft_status status, const char *path,
                   const char *what) {
    size_t line = 1, column = 1;
    for (const char *next = reader->text.begin; next < at; next++) {
        column += (*next & 0xc0) != 0x80;
        if (*next == '\n' || (*next == '\r' && (next + 1 == reader->text.end || next[1] != '\n'))) {
            line++;
            column = 1;
        }
    }
    char message[MESSAGE_SIZE + PATH_SIZE + 700];
    (void)snprintf(message, sizeof message, "%.600s:%zu:%zu: %s%s%s", reader->name, line, column,
                   path, *path ? ": " : "", what);
    for (char *next = message; *next; next++) {
        if ((unsigned char)*next < ' ' || *next == 0x7f) *next = '?';
    }
    reader->status = weft_contents_fail(reader->contents, status, message);
}

static bool is_member(const struct members *members, const struct site *site) {
    if (!site->key) return members->count == site->index + 1;
    json_t *const key =
        json_loadb(members->key.begin, span_size(members->key), JSON_DECODE_ANY, NULL);
    const bool same = json_is_string(key) && strcmp(json_string_value(key), site->key) == 0;
    json_decref(key);
    return same;
}

/// Returns where the value starts, and sets `*at` to where its key does.
static const char *locate(const struct reader *reader, const struct site *site, const char **at) {
    const char *const end = reader->text.end;
    if (!site) return *at = weft__json_skip_space(reader->text.begin, end);
    const char *const outer = locate(reader, site->outer, at);
    if (outer == end || *outer != (site->key ? '{' : '[')) return end;
    for (struct members members = weft__json_members((struct span){outer, end});
         weft__json_next_member(&members);) {
        if (!is_member(&members, site)) continue;
        *at = site->key ? members.key.begin : members.value.begin;
        return members.value.begin;
    }
    return end;
}

/// Writes as many of the innermost steps as fit, so that they end at `end`, and returns their
/// start.
static const char *write_path(const struct site *site, const char *begin, char *end) {
    for (*end = 0; site; site = site->outer) {
        char step[PATH_SIZE];
        const int size =
            site->key ? snprintf(step, sizeof step, "%s%s", site->outer ? "." : "", site->key)
                      : snprintf(step, sizeof step, "[%zu]", site->index);
        if (size + 3 > end - begin) return memcpy(end - 3, "...", 3);
        end = memcpy(end - size, step, (size_t)size);
    }
    return end;
}

bool weft__json_mistake(struct reader *reader, const struct site *site, weft_status status,
                        const char *format, ...) {
    if (reader->status) return false;
    char what[MESSAGE_SIZE], path[PATH_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    const char *at;
    (void)locate(reader, site, &at);
    report(reader, at, status, write_path(site, path, path + sizeof path - 1), what);
    return false;
}

bool weft__json_misfit(struct reader *reader, const struct site *site, const json_t *value,
                       const char *wanted) {
    static const char *const kinds[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number",  [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null"};
    if (json_is_string(value) && json_string_length(value) <= COMPARED_BYTES) {
        return weft__json_mistake(reader, site, WEFT_ERR_FORMAT, "expected %s, not \"%s\"", wanted,
                                  json_string_value(value));
    }
    return weft__json_mistake(reader, site, WEFT_ERR_FORMAT, "expected %s, not %s", wanted,
                              kinds[json_typeof(value)]);
}

static bool starts_with(const char *at, const char *end, const char *text) {
    return (size_t)(end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0;
}

/// What people often write that JSON does not allow.
static const char *hint_at(const struct reader *reader, const char *at) {
    const char *const end = reader->text.end, *before = at;
    if (at == end) return "; the text ends too early";
    if (*at == '/' || *at == '#') return "; JSON has no comments, so use a \"comment\" key";
    if (*at == '\'' || starts_with(at, end, "\xe2\x80\x9c")) return "; use straight double quotes";
    while (before > reader->text.begin && (unsigned char)before[-1] <= ' ') before--;
    if ((*at == ']' || *at == '}') && before > reader->text.begin && before[-1] == ',')
        return "; remove the comma before it";
    while (at > reader->text.begin && (*at | ' ') >= 'a' && (*at | ' ') <= 'z' &&
           (at[-1] | ' ') >= 'a' && (at[-1] | ' ') <= 'z') {
        at--;
    }
    if (starts_with(at, end, "NaN") || starts_with(at, end, "nan") ||
        starts_with(at + (*at == '-'), end, "Inf") || starts_with(at + (*at == '-'), end, "inf")) {
        return "; write \"nan\", \"inf\" or \"-inf\", in quotes";
    }
    return "";
}

bool weft__json_lacks(struct reader *reader, const char *at, const char *expected) {
    char what[200];
    (void)snprintf(what, sizeof what, "expected %s%s", expected, hint_at(reader, at));
    if (!reader->status) report(reader, at, WEFT_ERR_FORMAT, "", what);
    return false;
}

void weft__json_repeated(struct reader *reader, const char *at, const char *key) {
    if (!reader->status) report(reader, at, WEFT_ERR_DUPLICATE, key, "duplicate object key");
}

bool weft__json_granted(struct reader *reader, bool granted) {
    if (granted || reader->status) return granted;
    char message[700];
    (void)snprintf(message, sizeof message, "there is no memory to read %.600s", reader->name);
    reader->status = weft_contents_fail(reader->contents, WEFT_ERR_NO_MEMORY, message);
    return false;
}

/// Whether Jansson met another member or element where it wanted the closing bracket.
static bool lacks_comma(const json_error_t *error, const char *at) {
    return json_error_code(error) == json_error_invalid_syntax && error->text[0] == '\'' &&
           (error->text[1] == '}' || error->text[1] == ']') &&
           (*at == '"' || *at == '{' || *at == '[');
}

json_t *weft__json_parse(struct reader *reader, struct span span) {
    json_error_t error = {0};
    errno = 0; // Jansson gives a string that it has no memory for as a mistake in the syntax.
    json_t *const value =
        json_loadb(span.begin, span_size(span), JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    const enum json_error_code code = json_error_code(&error);
    if (value || reader->status || !weft__json_granted(reader, *error.text && errno != ENOMEM))
        return value;
    // Jansson's position is just past the token that it could not take.
    const bool cut = code == json_error_premature_end_of_input;
    const char *at = span.begin + error.position - (!cut && error.position);
    while (at > span.begin && at < span.end && (*at & 0xc0) == 0x80) at--;
    const char *const hint = code == json_error_numeric_overflow
                                 ? "; put an integer past 2^63 in quotes, or give it an exponent"
                             : code == json_error_invalid_utf8 ? "; save the file as UTF-8"
                             : lacks_comma(&error, at)         ? "; is a comma missing before it?"
                                                               : hint_at(reader, at);
    char what[sizeof error.text + 100];
    (void)snprintf(what, sizeof what, "%s%s",
                   code == json_error_null_character ? "a string cannot hold \\u0000" : error.text,
                   hint);
    report(reader, at,
           code == json_error_duplicate_key    ? WEFT_ERR_DUPLICATE
           : code == json_error_stack_overflow ? WEFT_ERR_LIMIT
                                               : WEFT_ERR_FORMAT,
           "", what);
    return NULL;
}

bool weft__json_reader_begin(struct reader *reader, const char *text, size_t size) {
    const char *const end = text + size;
    reader->text = (struct span){text + (starts_with(text, end, "\xef\xbb\xbf") ? 3 : 0), end};
    const char *fault = NULL;
    if (weft__json_skip_space(reader->text.begin, end) == end) {
        fault = "it is empty";
    } else if (starts_with(text, end, "WEFT")) {
        fault = "it is one of Weft's binary files, not JSON; `weft show` prints a save as JSON";
    } else if (size >= 2 && ((unsigned char)text[0] >= 0xfe || !text[0] || !text[1])) {
        fault = "it is UTF-16, or not text at all; save it as UTF-8";
    }
    if (fault) report(reader, reader->text.begin, WEFT_ERR_FORMAT, "", fault);
    return !fault;
}

void *weft__json_keep(struct reader *reader, const void *bytes, size_t size, size_t alignment) {
    void *const copy = weft__json_take(&reader->arena, size, alignment);
    if (weft__json_granted(reader, copy) && copy && bytes) memcpy(copy, bytes, size);
    return copy;
}

const char *weft__json_keep_text(struct reader *reader, const char *text) {
    return weft__json_keep(reader, text, strlen(text) + 1, 1);
}

const struct site *weft__json_keep_site(struct reader *reader, const struct site *site) {
    if (!site || site->kept) return site ? site->kept : NULL;
    struct site *const copy = weft__json_keep(reader, site, sizeof *site, _Alignof(struct site));
    if (!copy) return NULL;
    copy->outer = weft__json_keep_site(reader, site->outer);
    if (site->key) copy->key = weft__json_keep_text(reader, site->key);
    // No site is defined const.
    return ((struct site *)site)->kept = copy->kept = copy;
}

static char lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c + 'a' - 'A') : c;
}

/// The edit distance, whatever the case.
static size_t distance_between(const char *a, const char *b) {
    const size_t width = strnlen(b, COMPARED_BYTES);
    size_t row[COMPARED_BYTES + 1];
    for (size_t j = 0; j <= width; j++) row[j] = j;
    for (size_t i = 0; a[i] && i < COMPARED_BYTES; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < width; j++) {
            const size_t replaced = diagonal + (lower(a[i]) != lower(b[j]));
            const size_t moved = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
            diagonal = row[j + 1];
            row[j + 1] = replaced < moved ? replaced : moved;
        }
    }
    return row[width];
}

void weft__json_consider(struct nearest *nearest, const char *known) {
    const size_t distance = distance_between(nearest->unknown, known);
    if (nearest->name && distance >= nearest->distance) return;
    nearest->name = known;
    nearest->distance = distance;
}

bool weft__json_unknown(struct reader *reader, const struct site *site, const char *what,
                        const struct nearest *nearest) {
    const char *const name = nearest->name;
    const bool close = name && nearest->distance <= (strlen(name) + 1) / 2;
    return weft__json_mistake(reader, site, WEFT_ERR_UNKNOWN, "there is no %s \"%s\"%s%s%s", what,
                              nearest->unknown,
                              close  ? "; did you mean \""
                              : name ? "; the nearest known name is \""
                                     : "",
                              name ? name : "",
                              close  ? "\"?"
                              : name ? "\""
                                     : "");
}

bool weft__json_check_keys(struct reader *reader, const struct site *site, json_t *object,
                           const char *const *keys) {
    if (!json_is_object(object)) return weft__json_misfit(reader, site, object, "an object");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        struct nearest nearest = {.unknown = json_object_iter_key(at)};
        const char *const *key = keys;
        while (*key && strcmp(*key, nearest.unknown) != 0) key++;
        if (*key) continue;
        bool takes_components = false;
        for (key = keys; *key; key++) {
            weft__json_consider(&nearest, *key);
            takes_components |= strcmp(*key, "components") == 0;
        }
        if (takes_components &&
            weft_item_find(reader->contents, WEFT_KIND_COMPONENT, nearest.unknown).id) {
            return weft__json_mistake(reader, KEY_SITE(site, nearest.unknown), WEFT_ERR_UNKNOWN,
                                      "it is a component; put it under \"components\"");
        }
        return weft__json_unknown(reader, KEY_SITE(site, nearest.unknown), "key", &nearest);
    }
    return true;
}

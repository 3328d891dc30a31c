#include "runtime/inspect/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ecs/base/utf8.h"

char *weft__valid_text(const char *text, size_t size) {
    static const char replacement[] = "\xEF\xBF\xBD";
    char *const copy = strndup(text, size);
    char *const valid = copy ? malloc(3 * strlen(copy) + 1) : NULL;
    size_t written = 0;
    for (const char *at = copy; valid && *at;) {
        const size_t length = weft__utf8_length(at);
        memcpy(valid + written, length ? at : replacement, length ? length : 3);
        written += length ? length : 3;
        at += length ? length : 1;
    }
    if (valid) valid[written] = '\0';
    free(copy);
    return valid;
}

json_t *weft__text_json(const char *text) {
    if (!text) return json_null();
    json_t *json = json_string(text);
    if (json) return json;
    char *const valid = weft__valid_text(text, SIZE_MAX);
    json = json_string(valid);
    free(valid);
    return json;
}

json_t *weft__count_json(uint64_t count) {
    return count >> 53 ? json_sprintf("%" PRIu64, count) : json_integer((json_int_t)count);
}

json_t *weft__entity_json(weft_entity entity) {
    return entity ? json_sprintf("0x%" PRIx64, entity) : json_null();
}

bool weft__parse_count(const char *text, uint64_t *count) {
    const bool hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    const char *const digits = hex ? text + 2 : text;
    if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")])
        return false;
    errno = 0;
    *count = strtoull(digits, NULL, hex ? 16 : 10);
    return errno == 0;
}

// Only brackets, quotes and separators are read here. Whether a value is JSON is for Jansson to
// say.
#include "json/span.h"

static bool is_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

const char *weft__json_skip_space(const char *at, const char *end) {
    while (at < end && is_space(*at)) at++;
    return at;
}

static const char *skip_string(const char *at, const char *end) {
    for (at++; at < end; at++) {
        if (*at == '"') return at + 1;
        if (*at == '\\' && at + 1 < end) at++;
    }
    return end;
}

static const char *skip_value(const char *at, const char *end) {
    if (at < end && *at == '"') return skip_string(at, end);
    if (at == end || (*at != '{' && *at != '[')) {
        while (at < end && !is_space(*at) && *at != ',' && *at != '}' && *at != ']') at++;
        return at;
    }
    for (size_t depth = 0; at < end;) {
        if (*at == '"') {
            at = skip_string(at, end);
            continue;
        }
        const char c = *at++;
        if (c == '{' || c == '[') depth++;
        if ((c == '}' || c == ']') && !--depth) break;
    }
    return at;
}

struct members weft__json_members(struct span text) {
    return (struct members){text.begin + 1, text.end, .close = *text.begin == '{' ? '}' : ']'};
}

static bool comes_next(struct members *members, char c) {
    members->at = weft__json_skip_space(members->at, members->end);
    return members->at < members->end && *members->at == c;
}

static bool take(struct members *members, char c) {
    if (!comes_next(members, c)) return false;
    members->at++;
    return true;
}

static bool lacks(struct members *members, const char *expected) {
    members->expected = expected;
    return false;
}

bool weft__json_next_member(struct members *members) {
    const bool keyed = members->close == '}';
    if (take(members, members->close)) return false;
    if (members->count && !take(members, ','))
        return lacks(members, keyed ? "',' or '}'" : "',' or ']'");
    if (keyed) {
        if (!comes_next(members, '"')) return lacks(members, "a key in double quotes");
        members->key = (struct span){members->at, skip_string(members->at, members->end)};
        members->at = members->key.end;
        if (!take(members, ':')) return lacks(members, "':'");
    }
    members->at = weft__json_skip_space(members->at, members->end);
    members->value = (struct span){members->at, skip_value(members->at, members->end)};
    if (!span_size(members->value)) return lacks(members, "a value");
    members->at = members->value.end;
    members->count++;
    return true;
}

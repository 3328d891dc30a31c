// Nested keys are joined into the names that registered fields have: "at.x", "slots[2].item".
#include "json/value_read.h"

#include <stdio.h>

#include "json/element_read.h"
#include "json/layout.h"

struct record {
    struct reader *reader;
    const weft_component_desc *type;
    char *bytes;
    uint64_t given; // A bit for each field.
    char name[WEFT_MAX_NAME + 24];
};

static bool get_text(struct reader *reader, const struct site *site, const json_t *value,
                     char *bytes, size_t size) {
    const size_t length = json_string_length(value);
    if (length >= size) {
        return weft__json_mistake(reader, site, WEFT_ERR_SIZE,
                                  "it has %zu bytes, and the field has room for %zu", length,
                                  size - 1);
    }
    memset(bytes, 0, size);
    memcpy(bytes, json_string_value(value), length);
    return true;
}

static bool get_field(struct record *record, const struct site *site, const json_t *value,
                      size_t index) {
    struct reader *const reader = record->reader;
    const weft_field *const field = &record->type->fields[index];
    const weft_enumerator *const enumerators = enumerators_of(record->type, index);
    const size_t size = weft_type_size(field->type), length = field->size / size;
    char *const bytes = record->bytes + field->offset;
    if (record->given >> index & 1) {
        return weft__json_mistake(reader, site, WEFT_ERR_DUPLICATE,
                                  "the field \"%s\" is given twice", field->name);
    }
    record->given |= (uint64_t)1 << index;
    if (!json_is_array(value)) {
        if (field->type == WEFT_STRING) {
            return json_is_string(value) ? get_text(reader, site, value, bytes, field->size)
                                         : weft__json_misfit(reader, site, value, "a string");
        }
        return length == 1
                   ? weft__json_get_element(reader, site, value, field->type, enumerators, bytes)
                   : weft__json_misfit(reader, site, value, "an array");
    }
    if (json_array_size(value) > length) {
        return weft__json_mistake(reader, site, WEFT_ERR_SIZE,
                                  "it has %zu elements, and the field has room for %zu",
                                  json_array_size(value), length);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!weft__json_get_element(reader, INDEX_SITE(site, i), json_array_get(value, i),
                                    field->type, enumerators, bytes + i * size)) {
            return false;
        }
    }
    return true;
}

/// The '.' or '[' that follows the name so far in some field's name, or a former one; else 0.
static char nesting_after(const struct record *record, size_t length) {
    const weft_component_desc *const type = record->type;
    for (size_t i = 0; i < count_fields(type); i++) {
        const char *name = type->fields[i].name;
        for (size_t nth = 0; name; nth++) {
            if (strncmp(name, record->name, length) == 0 &&
                (name[length] == '.' || name[length] == '[')) {
                return name[length];
            }
            name = type->details && nth < WEFT_MAX_FORMER_NAMES ? type->details[i].formerly[nth]
                                                                : NULL;
        }
    }
    return 0;
}

static bool no_such_field(struct record *record, const struct site *site) {
    struct nearest nearest = {.unknown = record->name};
    for (size_t i = 0; i < count_fields(record->type); i++)
        weft__json_consider(&nearest, record->type->fields[i].name);
    return weft__json_unknown(record->reader, site, "field", &nearest);
}

static bool get_member(struct record *record, const struct site *site, json_t *value,
                       size_t length);

/// The name so far has `length` bytes, and is empty or ends with a '.'.
static bool get_members(struct record *record, const struct site *site, json_t *object,
                        size_t length) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *const key = json_object_iter_key(at);
        const size_t size = strnlen(key, WEFT_MAX_NAME + 1 - length);
        memcpy(record->name + length, key, size);
        record->name[length + size] = 0;
        if (!get_member(record, KEY_SITE(site, key), json_object_iter_value(at), length + size))
            return false;
    }
    return true;
}

static bool get_member(struct record *record, const struct site *site, json_t *value,
                       size_t length) {
    const int index = weft_field_index(record->type, record->name);
    if (index >= 0) return get_field(record, site, value, (size_t)index);
    const char nesting = nesting_after(record, length);
    if (!nesting) return no_such_field(record, site);
    if (nesting == '.') {
        if (!json_is_object(value))
            return weft__json_misfit(record->reader, site, value, "an object of fields");
        record->name[length] = '.';
        return get_members(record, site, value, length + 1);
    }
    if (!json_is_array(value)) return weft__json_misfit(record->reader, site, value, "an array");
    for (size_t i = 0; i < json_array_size(value); i++) {
        const int size = snprintf(record->name + length, sizeof record->name - length, "[%zu]", i);
        if (!get_member(record, INDEX_SITE(site, i), json_array_get(value, i),
                        length + (size_t)size)) {
            return false;
        }
    }
    return true;
}

static bool get_bytes(struct reader *reader, const struct site *site, const json_t *value,
                      const weft_component_desc *type, char *bytes) {
    const size_t size = record_size(type), digits = json_string_length(value);
    const bool extends = type->details && type->details[count_fields(type)].extends_bytes;
    if (json_is_string(value) && (digits == 2 * size || (extends && digits < 2 * size)))
        return weft__json_get_hex(reader, site, value, bytes);
    return weft__json_mistake(reader, site, WEFT_ERR_SIZE,
                              "%s declares no fields, so it takes a string of %zu hex digits, or "
                              "{}; register it with fields to give them by name",
                              type->name, 2 * size);
}

bool weft__json_get_record(struct reader *reader, const struct site *site, json_t *value,
                           const weft_component_desc *type, char *bytes) {
    const bool has_fields = type->fields[0].name != NULL;
    if (!has_fields && json_is_object(value) && !json_object_size(value)) return true;
    if (!has_fields && type->size && !has_hooks(type))
        return get_bytes(reader, site, value, type, bytes);
    if (!json_is_object(value))
        return weft__json_misfit(reader, site, value, has_fields ? "an object of fields" : "{}");
    struct record record;
    record.reader = reader;
    record.type = type;
    record.bytes = bytes;
    record.given = 0;
    return get_members(&record, site, value, 0);
}

static weft_entity refer_by_id(struct reader *reader, const char *text, const struct site *site) {
    weft_entity id = 0;
    if (!weft__json_is_id(text, &id))
        weft__json_mistake(reader, site, WEFT_ERR_FORMAT,
                           "expected an id, such as \"0x100000003\"");
    return id;
}

weft_status weft_json_read_value(weft_contents from, const weft_component_desc *type, void *value,
                                 const char *text, size_t size) {
    if (!type || !value || !text || size > WEFT_JSON_MAX_SIZE || is_buffer(type) ||
        (type->load && !type->fields[0].name)) {
        return weft_contents_fail(from, WEFT_ERR_INVALID,
                                  "weft_json_read_value needs a text within WEFT_JSON_MAX_SIZE, "
                                  "and a value that is plain or has fields");
    }
    struct reader reader = {.contents = from, .name = type->name, .refer = refer_by_id};
    json_t *const json = weft__json_reader_begin(&reader, text, size)
                             ? weft__json_parse(&reader, reader.text)
                             : NULL;
    char *const draft = json ? weft__json_keep(&reader, value, type->size, 1) : NULL;
    if (draft && weft__json_get_record(&reader, NULL, json, type, draft))
        memcpy(value, draft, type->size);
    json_decref(json);
    weft__json_arena_free(&reader.arena);
    return reader.status;
}

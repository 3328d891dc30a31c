// Fields with names such as "at.x" and "slots[2].item" are nested again, where that is certain to
// give each key once. The reader joins the keys back into those names.
#include "json/value_write.h"

#include <stdio.h>

#include "json/layout.h"

struct record {
    struct output *out;
    const weft_component_desc *type;
    const char *bytes;
};

/// Fields whose names agree in their first `prefix` bytes.
struct range {
    size_t first, end, prefix;
    unsigned depth;
};

static void put_element(struct output *out, weft_type type, const weft_enumerator *enumerator,
                        const char *element) {
    const size_t size = weft_type_size(type);
    uint64_t bits = load_bits(element, size);
    const bool negative = is_signed(type) && bits >> (8 * size - 1);
    if (negative) bits |= UINT64_MAX << (8 * size - 1);
    while (enumerator && enumerator->name && (uint64_t)enumerator->value != bits) enumerator++;
    if (enumerator && enumerator->name &&
        weft__json_put_string(out, enumerator->name, strlen(enumerator->name))) {
        return;
    }
    if (is_real(type)) {
        weft__json_put_real(out, type, bits);
    } else if (type == WEFT_ENTITY) {
        weft__json_put_entity(out, bits);
    } else if (type == WEFT_BOOL && bits <= 1) {
        put_text(out, bits ? "true" : "false");
    } else {
        weft__json_put_integer(out, negative ? -bits : bits, negative);
    }
}

/// Returns false unless the bytes are UTF-8, and then one or more zeros.
static bool put_as_text(struct output *out, const char *bytes, size_t size) {
    const char *const end = memchr(bytes, 0, size);
    for (const char *at = end; end && at < bytes + size; at++) {
        if (*at) return false;
    }
    return end && weft__json_put_string(out, bytes, (size_t)(end - bytes));
}

static void put_field(const struct record *record, size_t index) {
    const weft_field *const field = &record->type->fields[index];
    const char *const bytes = record->bytes + field->offset;
    if (field->type == WEFT_STRING && put_as_text(record->out, bytes, field->size)) return;
    const size_t size = weft_type_size(field->type);
    const bool listed = field->size > size || field->type == WEFT_STRING;
    if (listed) put_text(record->out, "[");
    for (size_t count = 0; count * size < field->size;) {
        const char *const element = bytes + count * size;
        put_comma(record->out, &count);
        put_element(record->out, field->type, enumerators_of(record->type, index), element);
    }
    if (listed) put_text(record->out, "]");
}

static const char *rest_of(const struct record *record, struct range range, size_t index) {
    return record->type->fields[index].name + range.prefix;
}

/// The fields from `range.first` on whose names go on with this text.
static struct range run_of(const struct record *record, struct range range, const char *text,
                           size_t size) {
    struct range run = {range.first, range.first, range.prefix + size, range.depth + 1};
    while (run.end < range.end && strncmp(rest_of(record, range, run.end), text, size) == 0)
        run.end++;
    return run;
}

/// The members of an array's next element. `rest.prefix` ends with the '['.
static struct range element_of(const struct record *record, struct range rest, size_t index) {
    char text[24];
    return run_of(record, rest, text, (size_t)snprintf(text, sizeof text, "%zu].", index));
}

static bool is_whole_array(const struct record *record, struct range rest) {
    for (size_t index = 0; rest.first < rest.end; index++) {
        const struct range element = element_of(record, rest, index);
        if (element.first == element.end) return false;
        rest.first = element.end;
    }
    return true;
}

/// The fields of the struct, or array of them, that starts at `index`; or none.
static struct range nested_at(const struct record *record, struct range range, size_t index) {
    const struct range none = {0};
    const char *const name = rest_of(record, range, index);
    const size_t head = strcspn(name, ".[");
    if (!name[head] || range.depth == WEFT_MAX_NESTING) return none;
    const struct range nested =
        run_of(record, (struct range){index, range.end, range.prefix, range.depth}, name, head + 1);
    for (size_t i = range.first; i < range.end; i++) {
        const char *const other = rest_of(record, range, i);
        if ((i < index || i >= nested.end) && strncmp(other, name, head) == 0 &&
            strchr(".[", other[head])) {
            return none;
        }
    }
    return name[head] == '.' || is_whole_array(record, nested) ? nested : none;
}

static void put_fields(const struct record *record, struct range range);

static void put_elements(const struct record *record, struct range rest) {
    put_text(record->out, "[");
    for (size_t count = 0; rest.first < rest.end;) {
        struct range element = element_of(record, rest, count);
        element.depth = rest.depth;
        put_comma(record->out, &count);
        put_fields(record, element);
        rest.first = element.end;
    }
    put_text(record->out, "]");
}

static void put_fields(const struct record *record, struct range range) {
    put_text(record->out, "{");
    for (size_t index = range.first, count = 0; index < range.end;) {
        const char *const name = rest_of(record, range, index);
        const struct range nested = nested_at(record, range, index);
        const size_t head = nested.end ? nested.prefix - range.prefix - 1 : strlen(name);
        put_comma(record->out, &count);
        weft__json_put_name(record->out, name, head);
        put_text(record->out, ": ");
        if (!nested.end) {
            put_field(record, index++);
            continue;
        }
        (name[head] == '.' ? put_fields : put_elements)(record, nested);
        index = nested.end;
    }
    put_text(record->out, "}");
}

static void put_bytes(struct output *out, const char *bytes, size_t size) {
    put_text(out, "\"");
    weft__json_put_hex(out, bytes, size);
    put_text(out, "\"");
}

static void put_record(struct output *out, const weft_component_desc *type, const char *bytes) {
    if (type->fields[0].name || has_hooks(type)) {
        put_fields(&(struct record){out, type, bytes}, (struct range){.end = count_fields(type)});
        return;
    }
    put_bytes(out, bytes, type->size);
}

static bool put_saved(void *out, const void *bytes, size_t size) {
    weft__json_put_hex(out, bytes, size);
    return true;
}

void weft__json_put_value(struct output *out, const weft_component_desc *type, const void *value) {
    if (type->transient || !type->size) {
        put_text(out, "{}");
    } else if (is_buffer(type)) {
        size_t length;
        const char *element = records_of(type, value, &length);
        if (!type->fields[0].name) {
            put_bytes(out, element, length * type->element_size);
            return;
        }
        put_text(out, "[");
        for (size_t count = 0; count < length; element += type->element_size) {
            put_comma(out, &count);
            put_record(out, type, element);
        }
        put_text(out, "]");
    } else if (type->save) {
        put_text(out, "\"");
        if (!type->save(value, &(weft_sink){put_saved, out}, type->user)) {
            char message[WEFT_MAX_NAME + 32];
            (void)snprintf(message, sizeof message, "the save hook of %s failed", type->name);
            weft__json_output_fail(out, WEFT_ERR_FAILED, message);
        }
        put_text(out, "\"");
    } else {
        put_record(out, type, value);
    }
}

weft_status weft_json_write_value(weft_contents from, const weft_component_desc *type,
                                  const void *value, weft_sink sink) {
    if (!type || (!value && type->size)) {
        return weft_contents_fail(from, WEFT_ERR_INVALID,
                                  "weft_json_write_value needs a type and a value");
    }
    struct output out;
    weft__json_output_begin(&out, from, sink);
    weft__json_put_value(&out, type, value);
    return weft__json_output_end(&out);
}

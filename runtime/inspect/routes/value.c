// Values are written by weft_json, so that they read here as they do in a scene.
#include "runtime/inspect/routes/value.h"

#include <errno.h>
#include <weft/buffer.h>
#include <weft/json.h>

#include "runtime/inspect/text.h"

enum { MAX_VALUE_BYTES = 64 << 10, MAX_REPLY_VALUE_BYTES = 256 << 10 };

static json_t *field_json(struct request *request, const weft_component_desc *type, size_t index) {
    const weft_field *const field = &type->fields[index];
    json_t *const json = json_pack("{so ss so}", "name", weft__text_json(field->name), "type",
                                   weft_type_name(field->type), "count",
                                   weft__count_json(field->size / weft_type_size(field->type)));
    const weft_enumerator *each = type->details ? type->details[index].enumerators : NULL;
    if (!each) return json;
    json_t *const names = json_array();
    for (; each->name; each++) weft__add_element(request, names, weft__text_json(each->name));
    weft__set_key(request, json, "enumerators", names);
    return json;
}

json_t *weft__type_json(struct request *request, weft_item item) {
    json_t *const fields = json_array();
    for (size_t i = 0; i < WEFT_MAX_FIELDS && item.type->fields[i].name; i++)
        weft__add_element(request, fields, field_json(request, item.type, i));
    return json_pack("{so so sb sb so}", "name", weft__text_json(item.name), "size",
                     weft__count_json(item.type->size), "buffer", item.type->element_size != 0,
                     "transient", item.type->transient, "fields", fields);
}

static size_t length_of(const weft_component_desc *type, const void *value) {
    size_t length = 0;
    if (type->element_size && !type->transient)
        (void)weft_elements_of(value, weft_shape_of(type), &length);
    return length;
}

size_t weft__value_bytes(const weft_component_desc *type, const void *value) {
    return type->size + length_of(type, value) * type->element_size;
}

void weft__put_value(struct request *request, json_t *object, const weft_component_desc *type,
                     const void *value) {
    if (type->element_size)
        weft__set_key(request, object, "length", weft__count_json(length_of(type, value)));
    const size_t bytes = type->transient ? 0 : weft__value_bytes(type, value);
    weft_buffer text = {0};
    errno = 0;
    if (bytes > MAX_VALUE_BYTES || request->value_bytes + bytes > MAX_REPLY_VALUE_BYTES ||
        weft_json_write_value(request->contents, type, value, weft_buffer_sink(&text))) {
        if (errno == ENOMEM) weft__reject_no_memory(request);
        weft__set_key(request, object, "omitted", json_true());
    } else {
        request->value_bytes += bytes;
        weft__set_key(request, object, "value",
                      json_loadb((const char *)text.bytes, text.size, JSON_DECODE_ANY, NULL));
    }
    weft_buffer_free(&text);
}

json_t *weft__component_names(struct request *request, weft_entity entity) {
    json_t *const names = json_array();
    weft_item item;
    for (size_t i = 0; (item = weft_entity_value_at(request->contents, entity, i).component).id;
         i++)
        weft__add_element(request, names, weft__text_json(item.name));
    return names;
}

json_t *weft__tag_names(struct request *request, weft_entity entity) {
    json_t *const names = json_array();
    weft_item tag = {0};
    for (size_t i = 0;
         i < MAX_LISTED && (tag = weft_entity_next_tag(request->contents, entity, tag.id)).id;
         i++) {
        weft__add_element(request, names, weft__text_json(tag.name));
    }
    return names;
}

bool weft__is_editable(const weft_component_desc *type) {
    return type->size && !type->element_size && !type->transient && !type->on_attach &&
           !type->on_detach && !type->copy && !type->save && !type->load;
}

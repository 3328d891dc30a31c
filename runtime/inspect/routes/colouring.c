#include "runtime/inspect/routes/colouring.h"

#include <float.h>

#include "runtime/inspect/routes/value.h"

struct colouring weft__colouring_of(struct request *request) {
    struct colouring colouring = {.request = request, .legend = json_array()};
    const char *const tag = weft__argument(request, "colour_tag");
    const char *const component = weft__argument(request, "colour_component");
    const char *const field = weft__argument(request, "colour_field");
    if (tag) {
        colouring.source = COLOUR_TAG;
        colouring.item = weft__named_item(request, WEFT_KIND_TAG, tag);
    } else if (component || field) {
        colouring.source = field ? COLOUR_FIELD : COLOUR_COMPONENT;
        colouring.item = weft__named_item(request, WEFT_KIND_COMPONENT, component);
        if (field) colouring.number = weft__find_number(request, colouring.item, field);
    }
    return colouring;
}

void weft__colour_view(struct colouring *colouring, weft_entity entity) {
    if (colouring->source != COLOUR_ARCHETYPE) return;
    struct request *const request = colouring->request;
    uint64_t key = 0, id;
    for (size_t i = 0; (id = weft_entity_value_at(request->contents, entity, i).component.id); i++)
        key = (key ^ key >> 29 ^ id) * 0x9E3779B97F4A7C15u;
    size_t index = 0;
    while (index < colouring->key_count && colouring->keys[index] != key) index++;
    if (index == colouring->key_count && index < MAX_LEGEND) {
        colouring->keys[colouring->key_count++] = key;
        weft__add_element(request, colouring->legend, weft__component_names(request, entity));
    }
    colouring->archetype = index < MAX_LEGEND ? (float)index : NAN;
}

float weft__colour_of(const struct colouring *colouring, weft_entity entity) {
    const weft_snapshot *const snapshot = colouring->request->contents.snapshot;
    const weft_component component = {colouring->item.id};
    if (colouring->source == COLOUR_ARCHETYPE) return colouring->archetype;
    if (colouring->source == COLOUR_TAG)
        return weft_snapshot_has_tag(snapshot, entity, (weft_tag){colouring->item.id});
    if (colouring->source == COLOUR_COMPONENT)
        return weft_snapshot_presence_of(snapshot, entity, component) == WEFT_ENABLED;
    const char *const value =
        weft_snapshot_get(snapshot, entity, component, colouring->item.type->size);
    const double number = value ? read_number(value, colouring->number) : NAN;
    return fabs(number) <= FLT_MAX ? (float)number : NAN;
}

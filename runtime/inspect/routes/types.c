#include "runtime/inspect/routes/types.h"

#include "runtime/inspect/routes/value.h"
#include "runtime/inspect/text.h"

static json_t *list_counted(struct request *request, weft_kind kind) {
    json_t *const list = json_array();
    weft_item item;
    for (size_t i = 0; i < MAX_LISTED && (item = weft_item_at(request->contents, kind, i)).id;
         i++) {
        json_t *const json = item.type ? weft__type_json(request, item)
                                       : json_pack("{so}", "name", weft__text_json(item.name));
        weft__set_key(request, json, "entities",
                      weft__count_json(weft_item_count(request->contents, item)));
        weft__add_element(request, list, json);
    }
    return list;
}

static json_t *list_spaces(struct request *request) {
    json_t *const list = json_array();
    weft_item item;
    for (size_t i = 0; i < request->sample->space_count &&
                       (item = weft_item_at(request->contents, WEFT_KIND_SPACE, i)).id;
         i++) {
        const weft_space_desc *const space = &request->sample->spaces[i];
        json_t *const low = json_array(), *const high = json_array();
        for (uint32_t axis = 0; axis < space->dimensions; axis++) {
            weft__add_element(request, low, json_real(space->low[axis]));
            weft__add_element(request, high, json_real(space->high[axis]));
        }
        weft__add_element(
            request, list,
            json_pack("{so so so}", "name", weft__text_json(item.name), "low", low, "high", high));
    }
    return list;
}

json_t *weft__types_route(struct request *request) {
    return json_pack("{so so so}", "components", list_counted(request, WEFT_KIND_COMPONENT), "tags",
                     list_counted(request, WEFT_KIND_TAG), "spaces", list_spaces(request));
}

// Types and values in replies.
#ifndef WEFT_INSPECT_ROUTES_VALUE_H
#define WEFT_INSPECT_ROUTES_VALUE_H

#include "ecs/private_api.h"
#include "runtime/inspect/request.h"

enum { MAX_LISTED = 1000 }; // Of each kind of thing that comes in no pages.

/// The name, size and fields of an item that has a type.
json_t *weft__type_json(struct request *request, weft_item item);

/// Bytes of a value, with the elements of a buffer.
size_t weft__value_bytes(const weft_component_desc *type, const void *value);

/// Gives the object a "value", as in a scene; or "omitted" if the reply has no room for it. A
/// buffer also gets its "length".
void weft__put_value(struct request *request, json_t *object, const weft_component_desc *type,
                     const void *value);

/// The names of an entity's components, or of its tags.
json_t *weft__component_names(struct request *request, weft_entity entity);
json_t *weft__tag_names(struct request *request, weft_entity entity);

/// Whether its fields can be changed in a copy of its bytes.
bool weft__is_editable(const weft_component_desc *type);

#endif

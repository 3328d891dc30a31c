// Writing a value by its type's description.
#ifndef WEFT_JSON_VALUE_WRITE_H
#define WEFT_JSON_VALUE_WRITE_H

#include "json/output.h"

void weft__json_put_value(struct output *out, const weft_component_desc *type, const void *value);

#endif

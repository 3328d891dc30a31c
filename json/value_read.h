// Reading a value by its type's description.
#ifndef WEFT_JSON_VALUE_READ_H
#define WEFT_JSON_VALUE_READ_H

#include "json/reader.h"

/// Sets what the JSON gives of a value, or of a buffer's element, and leaves the rest. Bytes land
/// only in declared fields, or in types that are plain bytes throughout.
bool weft__json_get_record(struct reader *reader, const struct site *site, json_t *value,
                           const weft_component_desc *type, char *bytes);

#endif

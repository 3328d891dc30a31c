// Reading one element of a field. Nothing is rounded or cut but a number that goes into a float.
#ifndef WEFT_JSON_ELEMENT_READ_H
#define WEFT_JSON_ELEMENT_READ_H

#include "json/reader.h"

/// `enumerators` may be NULL. The element need not be aligned.
bool weft__json_get_element(struct reader *reader, const struct site *site, const json_t *value,
                            weft_type type, const weft_enumerator *enumerators, void *element);

/// Reads a string of hex digits into half as many bytes.
bool weft__json_get_hex(struct reader *reader, const struct site *site, const json_t *value,
                        char *bytes);

/// Whether the text is "0x" and 1 to 16 hex digits.
bool weft__json_is_id(const char *text, weft_entity *id);

#endif

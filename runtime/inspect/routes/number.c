#include "runtime/inspect/routes/number.h"

#include <stdio.h>

#include "runtime/inspect/routes/value.h"

static bool is_element_name(const char *name, const weft_field *field, size_t *index) {
    const size_t length = strlen(field->name);
    int end = 0;
    *index = 0;
    if (strncmp(name, field->name, length) != 0) return false;
    // NOLINTNEXTLINE(cert-err34-c): seven digits cannot overflow.
    return !name[length] || (sscanf(name + length, "[%7zu]%n", index, &end) == 1 && end &&
                             !name[length + (size_t)end]);
}

struct number weft__find_number(struct request *request, weft_item component, const char *name) {
    const weft_component_desc *const type = component.type;
    const bool has_fields = name && type && !type->element_size && !type->transient;
    for (size_t i = 0; has_fields && i < WEFT_MAX_FIELDS && type->fields[i].name; i++) {
        const weft_field *const field = &type->fields[i];
        const size_t size = weft_type_size(field->type);
        size_t index;
        if (field->type != WEFT_ENTITY && field->type != WEFT_STRING &&
            is_element_name(name, field, &index) && index < field->size / size) {
            return (struct number){field->type, field->offset + index * size};
        }
    }
    weft__reject(request, HTTP_NOT_FOUND, "%s has no numeric field \"%s\"",
                 component.id ? component.name : "", name ? name : "");
    return (struct number){0};
}

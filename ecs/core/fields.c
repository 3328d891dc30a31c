// A type's fields are flat: a nested struct becomes its members, under names such as "at.x" and
// "slots[2].item", so nothing that hashes, copies or writes a value knows of nesting.
#include "ecs/core/fields.h"

#include "ecs/core/buffer.h"
#include "ecs/core/check.h"
#include "ecs/private_api.h"

struct kept_block {
    struct kept_block *next;
    size_t size;
    _Alignas(max_align_t) char bytes[];
};

/// The first failure is reported and kept.
struct filling {
    const weft_world *world;
    struct type *type;
    weft_detail *details; // Room for all fields, the type's own and the end; NULL if none is given.
    weft_status status;
};

static const weft_detail no_detail;

const weft_detail *weft__field_detail(const struct type *type, uint32_t index) {
    return type->desc.details ? &type->desc.details[index] : &no_detail;
}

void weft__fields_free(const weft_allocator *memory, struct type *type) {
    for (struct kept_block *block; (block = type->kept);) {
        type->kept = block->next;
        weft__release(memory, block, block->size);
    }
}

/// Returns a copy that lasts as long as the type.
static void *keep(struct filling *filling, const void *bytes, size_t size) {
    if (filling->status) return NULL;
    struct kept_block *const block =
        weft__allocate(&filling->world->memory, sizeof *block + size, _Alignof(struct kept_block));
    if (!block) {
        filling->status = weft__no_memory(filling->world, "register a type");
        return NULL;
    }
    block->next = filling->type->kept;
    block->size = sizeof *block + size;
    filling->type->kept = block;
    return memcpy(block->bytes, bytes, size);
}

static const char *keep_text(struct filling *filling, const char *text) {
    return text ? keep(filling, text, strlen(text) + 1) : NULL;
}

static void refuse(struct filling *filling, weft_status status, const char *field,
                   const char *fault) {
    if (filling->status || !fault) return;
    const char *const type = filling->type->named.name;
    filling->status =
        *field ? weft__fail(filling->world, status, "field \"%s\" of %s %s", field, type, fault)
               : weft__fail(filling->world, status, "%s %s", type, fault);
}

/// Keeps "outer[index].inner"; `index` is NO_INDEX for a single struct, and `outer` NULL for none.
static const char *keep_path(struct filling *filling, const char *outer, uint32_t index,
                             const char *inner) {
    char path[2 * WEFT_MAX_NAME];
    if (!filling->status) filling->status = weft__check_name(filling->world, inner, "field");
    if (filling->status || !outer) return keep_text(filling, inner);
    if (index == NO_INDEX) {
        weft__format(path, sizeof path, "%s.%s", outer, inner);
    } else {
        weft__format(path, sizeof path, "%s[%u].%s", outer, index, inner);
    }
    filling->status = weft__check_name(filling->world, path, "field");
    return keep_text(filling, path);
}

static void add_former(struct filling *filling, weft_detail *detail, const char *name) {
    const uint32_t count = former_count(detail);
    if (count < WEFT_MAX_FORMER_NAMES) {
        detail->formerly[count] = name;
    } else {
        refuse(filling, WEFT_ERR_LIMIT, detail->field,
               "has more former names than WEFT_MAX_FORMER_NAMES, counting those of its structs");
    }
}

/// Gives the members from `first` on the names of their struct, and its range.
static void enclose(struct filling *filling, uint32_t first, const weft_detail *outer,
                    uint32_t index) {
    for (uint32_t i = first; !filling->status && i < filling->type->field_count; i++) {
        weft_field *const field = &filling->type->desc.fields[i];
        weft_detail *const detail = &filling->details[i];
        const weft_detail inner = *detail;
        detail->field = field->name = keep_path(filling, outer->field, index, inner.field);
        memset((void *)detail->formerly, 0, sizeof detail->formerly);
        for (uint32_t o = 0; o <= former_count(outer); o++) {
            for (uint32_t n = !o; !filling->status && n <= former_count(&inner); n++) {
                add_former(filling, detail,
                           keep_path(filling, o ? outer->formerly[o - 1] : outer->field, index,
                                     n ? inner.formerly[n - 1] : inner.field));
            }
        }
        if (!is_numeric_type(field->type) || detail->enumerators) continue;
        if (detail->precision == 0) detail->precision = outer->precision;
        if (detail->min != 0 || detail->max != 0) continue;
        detail->min = outer->min;
        detail->max = outer->max;
    }
}

/// Adds what `given` sets to a field's detail.
static void merge(struct filling *filling, const weft_field *field, weft_detail *detail,
                  const weft_detail *given) {
    const uint32_t count = enumerator_count(given->enumerators);
    refuse(filling, count > WEFT_MAX_ENUMERATORS ? WEFT_ERR_LIMIT : WEFT_ERR_INVALID, given->field,
           weft__detail_fault(field, given));
    for (uint32_t i = 0; !filling->status && i < former_count(given); i++) {
        add_former(filling, detail, keep_path(filling, NULL, 0, given->formerly[i]));
    }
    if (filling->status) return;
    if (given->default_value != 0) detail->default_value = given->default_value;
    if (given->default_text) detail->default_text = keep_text(filling, given->default_text);
    if (given->precision != 0) detail->precision = given->precision;
    if (given->min < given->max) {
        detail->min = given->min;
        detail->max = given->max;
    }
    detail->extends_bytes = given->extends_bytes;
    detail->upgrade = given->upgrade;
    detail->user = given->user;
    if (!given->enumerators) return;
    weft_enumerator *const list = keep(filling, given->enumerators, (count + 1) * sizeof *list);
    for (uint32_t i = 0; list && i < count; i++) list[i].name = keep_text(filling, list[i].name);
    detail->enumerators = list;
}

static const weft_detail *detail_named(const weft_detail *list, const char *name) {
    while (list && list->field && strcmp(list->field, name) != 0) list++;
    return list && list->field ? list : NULL;
}

/// One struct, or the whole value.
struct level {
    const weft_field *fields;
    const weft_detail *details;
    size_t offset, size;
    uint32_t depth;
};

static void add_level(struct filling *filling, struct level level);

static const char *struct_fault(const weft_field *field, const weft_detail *detail) {
    if (!detail || !detail->members || !detail->members->name)
        return "is a WEFT_STRUCT, so it needs a detail with its members";
    if (!field->size || (detail->struct_size && field->size % detail->struct_size))
        return "is not a whole number of structs of its struct_size";
    if (detail->default_value != 0 || detail->enumerators)
        return "is a WEFT_STRUCT; give defaults and enumerators to its members";
    weft_detail rest = *detail;
    rest.members = NULL;
    rest.member_details = NULL;
    rest.struct_size = 0;
    return weft__detail_fault(&(weft_field){.type = WEFT_F64}, &rest);
}

// NOLINTNEXTLINE(misc-no-recursion): WEFT_MAX_NESTING bounds it.
static void add_struct(struct filling *filling, struct level level, const weft_field *field) {
    const weft_detail *const detail = detail_named(level.details, field->name);
    refuse(filling, WEFT_ERR_INVALID, field->name, struct_fault(field, detail));
    if (level.depth == WEFT_MAX_NESTING)
        refuse(filling, WEFT_ERR_LIMIT, field->name, "is nested deeper than WEFT_MAX_NESTING");
    if (filling->status || !detail) return;
    const size_t size = detail->struct_size ? detail->struct_size : field->size;
    for (uint32_t i = 0; !filling->status && i < field->size / size; i++) {
        const uint32_t first = filling->type->field_count;
        add_level(filling,
                  (struct level){detail->members, detail->member_details,
                                 level.offset + field->offset + i * size, size, level.depth + 1});
        enclose(filling, first, detail, detail->struct_size ? i : NO_INDEX);
    }
}

static const char *field_fault(struct level level, const weft_field *field) {
    const uint32_t element = field->type == WEFT_STRUCT ? 1 : weft_type_size(field->type);
    if (!element) return "has no known type; declare it with WEFT_FIELD";
    if (!field->size || field->size % element)
        return "is not a whole number of its type's values; declare it with WEFT_FIELD";
    if ((uint64_t)field->offset + field->size > level.size)
        return "lies outside the value; declare it with WEFT_FIELD";
    for (const weft_field *other = level.fields; other < field; other++) {
        if (strcmp(other->name, field->name) == 0)
            return "is declared twice; declare it with WEFT_FIELD";
        if (other->offset < field->offset + field->size &&
            field->offset < other->offset + other->size) {
            return "overlaps another; declare it with WEFT_FIELD";
        }
    }
    return NULL;
}

static void add_leaf(struct filling *filling, struct level level, const weft_field *field) {
    struct type *const type = filling->type;
    if (type->field_count == WEFT_MAX_FIELDS) {
        refuse(filling, WEFT_ERR_LIMIT, "",
               "has more fields than WEFT_MAX_FIELDS, counting each member of each nested struct; "
               "make a long array a buffer");
        return;
    }
    const char *const name = keep_text(filling, field->name);
    if (!name) return;
    if (filling->details) filling->details[type->field_count].field = name;
    type->desc.fields[type->field_count++] =
        (weft_field){name, field->type, (uint32_t)level.offset + field->offset, field->size};
    type->has_entities |= field->type == WEFT_ENTITY;
}

/// Applies a level's details to its fields, which begin at `first`.
static void add_details(struct filling *filling, struct level level, uint32_t first) {
    const struct type *const type = filling->type;
    for (const weft_detail *given = level.details; given->field && !filling->status; given++) {
        uint32_t i = first, own = 0;
        while (i < type->field_count && strcmp(type->desc.fields[i].name, given->field) != 0) i++;
        while (own < WEFT_MAX_FIELDS && level.fields[own].name &&
               strcmp(level.fields[own].name, given->field) != 0) {
            own++;
        }
        if (detail_named(level.details, given->field) != given) {
            refuse(filling, WEFT_ERR_INVALID, given->field, "has two details; join them");
        } else if (i < type->field_count) {
            merge(filling, &type->desc.fields[i], &filling->details[i], given);
        } else if (!*given->field && !level.depth) {
            filling->details[i].field = WEFT_TYPE_ITSELF;
            merge(filling, NULL, &filling->details[i], given);
        } else if (own == WEFT_MAX_FIELDS || !level.fields[own].name) {
            refuse(filling, WEFT_ERR_INVALID, given->field, "has a detail, but is not declared");
        }
    }
}

// NOLINTNEXTLINE(misc-no-recursion): WEFT_MAX_NESTING bounds it.
static void add_level(struct filling *filling, struct level level) {
    const uint32_t first = filling->type->field_count;
    // A descriptor's array may be full, but a list of members has its end.
    for (uint32_t i = 0;
         !filling->status && (level.depth || i < WEFT_MAX_FIELDS) && level.fields[i].name; i++) {
        const weft_field *const field = &level.fields[i];
        filling->status = weft__check_name(filling->world, field->name, "field");
        refuse(filling, WEFT_ERR_INVALID, field->name, field_fault(level, field));
        if (field->type == WEFT_STRUCT) {
            add_struct(filling, level, field);
        } else {
            add_leaf(filling, level, field);
        }
    }
    if (level.details) add_details(filling, level, first);
}

/// Each name, present or former, must lead to its own field.
static void keep_details(struct filling *filling) {
    struct type *const type = filling->type;
    filling->details[type->field_count].field = WEFT_TYPE_ITSELF;
    type->desc.details =
        keep(filling, filling->details, (type->field_count + 2) * sizeof(weft_detail));
    for (uint32_t i = 0; !filling->status && i < type->field_count; i++) {
        const weft_detail *const detail = &filling->details[i];
        for (uint32_t nth = 0; nth <= former_count(detail); nth++) {
            const char *const name = nth ? detail->formerly[nth - 1] : detail->field;
            if (weft_field_index(&type->desc, name) == (int)i) continue;
            refuse(filling, WEFT_ERR_INVALID, name, "is the name, or a former one, of two fields");
        }
    }
}

static enum coverage coverage_of(const struct type *type) {
    if (type->desc.transient || !type->size) return COVER_NOTHING;
    if (type->desc.save) return COVER_SAVE;
    size_t covered = 0;
    for (uint32_t i = 0; i < type->field_count; i++) covered += type->desc.fields[i].size;
    if (covered) return covered == type->size ? COVER_BYTES : COVER_FIELDS;
    return type->owns ? COVER_NOTHING : COVER_BYTES;
}

static weft_status fill_plain(const weft_world *world, struct type *type,
                              const weft_component_desc *desc) {
    type->memory = &world->memory;
    type->desc = *desc;
    type->desc.name = type->named.name;
    type->desc.details = NULL;
    memset(type->desc.fields, 0, sizeof type->desc.fields);
    if (!desc->alignment)
        type->desc.alignment = desc->size ? min_size(desc->size & -desc->size, 16) : 1;
    type->size = (uint32_t)desc->size;
    type->alignment = (uint32_t)type->desc.alignment;
    type->owns = desc->on_attach || desc->on_detach || desc->copy || desc->save;
    struct filling filling = {.world = world, .type = type};
    if (desc->details &&
        !(filling.details = NEW(&world->memory, weft_detail, WEFT_MAX_FIELDS + 2))) {
        return weft__no_memory(world, "register a type");
    }
    add_level(&filling, (struct level){desc->fields, desc->details, 0, desc->size, 0});
    if (filling.details) keep_details(&filling);
    DELETE(&world->memory, filling.details, WEFT_MAX_FIELDS + 2);
    type->coverage = coverage_of(type);
    for (uint32_t i = 0; !filling.status && i < type->field_count; i++) {
        type->detailed |= type->desc.fields[i].type > WEFT_ENTITY ||
                          describes_values(weft__field_detail(type, i));
    }
    return filling.status;
}

static const char *buffer_fault(const weft_component_desc *desc) {
    if (!weft__has_only_buffer_hooks(desc)) return "is a buffer, so it cannot have hooks";
    const size_t offset = weft_shape_of(desc).offset;
    return desc->alignment < _Alignof(uint64_t) || desc->element_size > desc->size ||
                   desc->size < offset + max_size(desc->element_size, sizeof(uint64_t))
               ? "has an element_size, but not a buffer's layout; use WEFT_BUFFER_LAYOUT"
               : NULL;
}

weft_status weft__type_fill(const weft_world *world, struct type *type,
                            const weft_component_desc *desc) {
    if (!desc->element_size) return fill_plain(world, type, desc);
    struct filling filling = {.world = world, .type = type};
    if (desc->alignment > WEFT_MAX_ELEMENT_ALIGNMENT) {
        refuse(&filling, WEFT_ERR_LIMIT, "",
               "has elements aligned to more than WEFT_MAX_ELEMENT_ALIGNMENT");
    }
    refuse(&filling, WEFT_ERR_INVALID, "", buffer_fault(desc));
    struct type *const element = keep(&filling, type, sizeof *type);
    if (!element) return filling.status;
    weft_component_desc plain = {.size = desc->element_size, .details = desc->details};
    memcpy(plain.fields, desc->fields, sizeof plain.fields);
    element->kept = type->kept;
    const weft_status status = fill_plain(world, element, &plain);
    *type = (struct type){.named = type->named,
                          .size = (uint32_t)desc->size,
                          .alignment = (uint32_t)desc->alignment,
                          .coverage = desc->transient ? COVER_NOTHING : COVER_ELEMENTS,
                          .owns = true,
                          .has_entities = element->has_entities,
                          .detailed = true,
                          .element = element,
                          .memory = &world->memory,
                          .desc = element->desc,
                          .kept = element->kept};
    type->desc.size = desc->size;
    type->desc.alignment = desc->alignment;
    type->desc.transient = desc->transient;
    type->desc.element_size = desc->element_size;
    weft__buffer_hooks(type);
    return status;
}

// Nothing here knows the world's types, so the same reading serves a load and a mere look.
#include "ecs/format/layout.h"

#include "ecs/core/buffer.h"

static double get_real(struct decoder *decoder) {
    const uint64_t bits = get_u64(decoder);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static const weft_enumerator *get_enumerators(struct decoder *decoder) {
    const uint32_t count = get_count(decoder, WEFT_MAX_ENUMERATORS, 10);
    weft_enumerator *const list = weft__decoder_take(decoder, (count + 1) * sizeof *list);
    for (uint32_t i = 0; list && i < count; i++) {
        list[i].name = weft__get_name(decoder);
        list[i].value = (int64_t)get_u64(decoder);
    }
    return list;
}

static void get_detail(struct decoder *decoder, const weft_field *field, weft_detail *detail) {
    const uint64_t parts = weft__get_number(decoder, DETAIL_ALL);
    detail->field = field->name;
    if (parts & DETAIL_DEFAULT) detail->default_value = get_real(decoder);
    if (parts & DETAIL_TEXT) detail->default_text = weft__get_name(decoder);
    if (parts & DETAIL_RANGE) {
        detail->min = get_real(decoder);
        detail->max = get_real(decoder);
    }
    if (parts & DETAIL_PRECISION) detail->precision = get_real(decoder);
    if (parts & DETAIL_ENUM) detail->enumerators = get_enumerators(decoder);
    if (!decoder->status)
        require(decoder, !weft__detail_fault(field, detail), "a field's detail does not suit it");
}

static void get_fields(struct decoder *decoder, struct layout *layout, bool detailed) {
    const uint32_t count = get_count(decoder, WEFT_MAX_FIELDS, 3);
    layout->fields = weft__decoder_take(decoder, count * sizeof *layout->fields);
    if (detailed)
        layout->details = weft__decoder_take(decoder, (count + 1) * sizeof *layout->details);
    for (uint32_t i = 0; !decoder->status && i < count; i++) {
        weft_field *const field = &layout->fields[i];
        field->name = weft__get_name(decoder);
        field->type = (weft_type)weft__get_number(decoder, detailed ? WEFT_STRING : WEFT_ENTITY);
        const uint64_t size =
            weft_type_size(field->type) * weft__get_number(decoder, WEFT_MAX_RESOURCE_SIZE);
        if (!require(decoder, size && layout->size + size <= WEFT_MAX_RESOURCE_SIZE,
                     "a field has a bad size")) {
            return;
        }
        field->offset = layout->size;
        field->size = (uint32_t)size;
        layout->size += field->size;
        if (detailed) get_detail(decoder, field, &layout->details[i]);
        layout->field_count++;
    }
}

void weft__get_layout(struct decoder *decoder, struct layout *layout) {
    uint64_t form = weft__get_number(decoder, decoder->version > 1 ? FORM_BUFFER : FORM_SAVED);
    *layout = (struct layout){.buffer = form == FORM_BUFFER};
    if (layout->buffer) form = weft__get_number(decoder, FORM_DETAILED);
    layout->form = form == FORM_DETAILED ? FORM_FIELDS : (enum form)form;
    if (form == FORM_RAW)
        layout->size = (uint32_t)weft__get_number(decoder, WEFT_MAX_RESOURCE_SIZE);
    if (layout->form == FORM_FIELDS) get_fields(decoder, layout, form == FORM_DETAILED);
    require(decoder, layout->size || !(layout->buffer || form == FORM_DETAILED),
            "a buffer's elements, or some fields, have no size");
}

weft_component_desc weft__layout_desc(const struct layout *layout, const char *name) {
    static const weft_detail bytes[] = {{.field = WEFT_TYPE_ITSELF, .extends_bytes = true}, {0}};
    weft_component_desc desc = {
        .name = name, .size = layout->size, .alignment = 1, .details = layout->details};
    for (uint32_t i = 0; i < layout->field_count; i++) desc.fields[i] = layout->fields[i];
    if (layout->form == FORM_SAVED) {
        desc.size = 1;
        desc.details = bytes;
    } else if (!layout->buffer) {
        return desc;
    }
    desc.element_size = desc.size;
    desc.alignment = sizeof(struct buffer_head);
    desc.size = sizeof(struct buffer_head) + align_up(desc.size, desc.alignment);
    return desc;
}

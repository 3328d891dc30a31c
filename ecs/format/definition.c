// Matching written fields to the world's, by name. Written bytes land only in declared fields, or
// in types that are plain bytes throughout, so no input can forge a pointer.
#include "ecs/format/definition.h"

#include "ecs/format/changes.h"
#include "ecs/private_api.h"
#include "ecs/snapshot/value.h"

void weft__define_layout(struct decoder *decoder, struct definition *definition) {
    const struct layout *const layout = &definition->layout;
    weft__get_layout(decoder, &definition->layout);
    definition->least_size = layout->buffer || layout->form == FORM_SAVED ? 1 : layout->size;
}

static void note(const struct decoder *decoder, const struct definition *definition,
                 weft_load_change_kind kind, const char *field, const char *former) {
    weft__note_change(decoder, (weft_load_change){.kind = kind,
                                                  .name = definition->type->named.name,
                                                  .field = field,
                                                  .former = former});
}

/// Tells of written data that the world has no place for.
static void lose(struct decoder *decoder, const struct definition *definition, weft_status status,
                 const char *field, const char *reason) {
    const weft_load_change change = {
        .kind = WEFT_LOAD_LOST, .name = definition->type->named.name, .field = field};
    weft__note_loss(decoder, change, status, "%s has %s%s%s, which %s in this world%s",
                    decoder->subject, definition->name, field ? "." : "", field ? field : "",
                    reason,
                    decoder->strict ? "; register it as it was written" : "; that data is dropped");
}

static int saved_as(const struct layout *layout, const char *name) {
    for (uint32_t i = 0; i < layout->field_count; i++) {
        if (strcmp(layout->fields[i].name, name) == 0) return (int)i;
    }
    return -1;
}

int weft__saved_field(const struct definition *definition, const char *name) {
    int saved = saved_as(&definition->layout, name);
    const int ours = saved < 0 ? weft_field_index(&definition->type->desc, name) : -1;
    if (ours < 0 || strcmp(definition->type->desc.fields[ours].name, name) != 0) return saved;
    const weft_detail *const detail = weft__field_detail(definition->type, (uint32_t)ours);
    for (uint32_t i = 0; saved < 0 && i < former_count(detail); i++)
        saved = saved_as(&definition->layout, detail->formerly[i]);
    return saved;
}

static bool is_text(weft_type type) {
    return type == WEFT_STRING || type == WEFT_U8 || type == WEFT_I8;
}

static bool is_id(weft_type type) {
    return type == WEFT_ENTITY || type == WEFT_U64;
}

/// Returns false if no value of the saved field can be one of the world's.
static bool choose_kind(struct step *step) {
    const weft_type from = step->from.type, to = step->to.type;
    if (from == WEFT_STRING || to == WEFT_STRING) {
        step->kind = step->from.size == step->to.size ? STEP_COPY : STEP_TEXT;
        return is_text(from) && is_text(to);
    }
    if (from == WEFT_ENTITY || to == WEFT_ENTITY) return is_id(from) && is_id(to);
    if (step->saved_names && step->names &&
        !weft__same_enumerators(step->saved_names, step->names)) {
        step->kind = STEP_ENUM;
    } else if (from != to || to == WEFT_BOOL) {
        step->kind = STEP_NUMBERS; // A bool that is neither 0 nor 1 must not get in.
    }
    return true;
}

static uint32_t length_of(weft_field field) {
    return field.size / weft_type_size(field.type);
}

/// Returns whether the field is as it was saved.
static bool plan_field(struct decoder *decoder, struct definition *definition, uint32_t index) {
    const weft_field ours = definition->type->desc.fields[index];
    const int saved = weft__saved_field(definition, ours.name);
    if (saved < 0) {
        note(decoder, definition, WEFT_LOAD_ADDED, ours.name, NULL);
        return false;
    }
    const weft_field from = definition->layout.fields[saved];
    struct step step = {.from = from,
                        .to = ours,
                        .element = weft_type_size(from.type),
                        .saved = (uint32_t)saved,
                        .saved_names = saved_enumerators(&definition->layout, (uint32_t)saved),
                        .names = weft__field_detail(definition->type, index)->enumerators};
    const bool renamed = strcmp(from.name, ours.name) != 0;
    if (renamed) note(decoder, definition, WEFT_LOAD_RENAMED, ours.name, from.name);
    if (!choose_kind(&step)) return false;
    definition->steps[definition->step_count++] = step;
    if (step.kind == STEP_TEXT || length_of(from) <= length_of(ours))
        definition->unclaimed &= ~row_bit((size_t)saved);
    const bool same = from.type == ours.type && from.size == ours.size;
    if (!same || step.kind == STEP_ENUM)
        note(decoder, definition, WEFT_LOAD_CONVERTED, ours.name, NULL);
    return same && !renamed;
}

/// Takes raw bytes as the start of a value. Returns whether they are all of it.
static bool plan_bytes(struct decoder *decoder, struct definition *definition, uint32_t size) {
    const struct type *const type = fields_owner(definition->type);
    if (!type->field_count) {
        const weft_field all = {"", WEFT_U8, 0, size};
        definition->steps[definition->step_count++] =
            (struct step){.from = all, .to = all, .element = 1};
    }
    for (uint32_t i = 0; i < type->field_count; i++) {
        const weft_field ours = type->desc.fields[i];
        const uint32_t element = weft_type_size(ours.type);
        weft_field from = ours;
        from.size = ours.offset < size ? (uint32_t)min_size(ours.size, size - ours.offset) : 0;
        from.size -= from.size % element;
        if (!from.size) {
            note(decoder, definition, WEFT_LOAD_ADDED, ours.name, NULL);
            continue;
        }
        struct step step = {.from = from, .to = ours, .element = 1, .saved = i};
        (void)choose_kind(&step);
        definition->steps[definition->step_count++] = step;
    }
    if (size != type->size) note(decoder, definition, WEFT_LOAD_CONVERTED, NULL, NULL);
    return size == type->size;
}

static bool is_direct(const struct definition *definition, uint32_t saved_size) {
    const uint32_t size = fields_owner(definition->type)->size;
    uint32_t end = 0;
    for (uint32_t i = 0; i < definition->step_count; i++) {
        const struct step *const step = &definition->steps[i];
        if (step->kind == STEP_COPY && step->from.offset == end && step->to.offset == end &&
            step->from.size == step->to.size && (WIRE_IS_NATIVE || step->element == 1)) {
            end += step->to.size;
        }
    }
    return end == size && saved_size == size;
}

enum fit { FITS_NOT, FITS_CHANGED, FITS_AS_SAVED };

static enum fit plan_steps(struct decoder *decoder, struct definition *definition) {
    const struct layout *const layout = &definition->layout;
    const struct type *const type = definition->type, *const plain = fields_owner(type);
    const bool extends = type_detail(type)->extends_bytes;
    bool same = layout->field_count == plain->field_count;
    if (layout->form == FORM_SAVED) {
        if (type->desc.load) return FITS_AS_SAVED;
        return type->element && extends && plan_bytes(decoder, definition, plain->size)
                   ? FITS_AS_SAVED
                   : FITS_NOT;
    }
    if (plain->owns) return layout->form == FORM_NONE ? FITS_CHANGED : FITS_NOT;
    if (layout->form == FORM_RAW) {
        if (extends ? layout->size > plain->size
                    : layout->size != plain->size || plain->coverage != COVER_BYTES) {
            return FITS_NOT;
        }
        same &= plan_bytes(decoder, definition, layout->size);
        return same ? FITS_AS_SAVED : FITS_CHANGED;
    }
    if (layout->form == FORM_FIELDS && !plain->field_count) return FITS_NOT;
    for (uint32_t i = 0; i < plain->field_count; i++) same &= plan_field(decoder, definition, i);
    return same && layout->form == FORM_FIELDS ? FITS_AS_SAVED : FITS_CHANGED;
}

static bool is_field_dropped(const struct decoder *decoder, const char *type, const char *field) {
    char name[2 * WEFT_MAX_NAME + 2];
    const size_t length = weft__format(name, sizeof name, "%s.%s", type, field);
    // Dropping a nested struct drops its members.
    for (size_t end = length; end > strlen(type); end--) {
        if (name[end] && name[end] != '.' && name[end] != '[') continue;
        name[end] = 0;
        if (weft__is_dropped(decoder->world, name)) return true;
    }
    return false;
}

void weft__note_unclaimed(struct decoder *decoder, struct definition *definition) {
    EACH_BIT(saved, definition->unclaimed) {
        const char *const name = definition->layout.fields[saved].name;
        const struct type *const type = definition->type;
        const int ours = weft_field_index(&type->desc, name);
        bool stepped = false;
        for (uint32_t i = 0; i < definition->step_count; i++)
            stepped |= definition->steps[i].saved == saved;
        if (ours >= 0) {
            lose(decoder, definition, WEFT_ERR_SIZE, name,
                 stepped ? "is shorter"
                 : weft__saved_field(definition, type->desc.fields[ours].name) == (int)saved
                     ? "has another type"
                     : "is the same as another of its fields");
        } else if (is_field_dropped(decoder, type->named.name, name) ||
                   is_field_dropped(decoder, definition->name, name)) {
            note(decoder, definition, WEFT_LOAD_DROPPED, name, NULL);
        } else {
            lose(decoder, definition, WEFT_ERR_UNKNOWN, name, "is not declared");
        }
    }
    definition->unclaimed = 0;
}

static bool has_defaults(const struct type *plain) {
    for (uint32_t i = 0; i < plain->field_count; i++) {
        const weft_detail *const detail = weft__field_detail(plain, i);
        if (detail->default_value != 0 || detail->default_text) return true;
    }
    return false;
}

bool weft__plan_conversion(struct decoder *decoder, struct definition *definition) {
    const struct layout *const layout = &definition->layout;
    const struct type *const type = definition->type, *const plain = fields_owner(type);
    if (is_blank(type)) {
        if (layout->form != FORM_NONE)
            lose(decoder, definition, WEFT_ERR_UNKNOWN, NULL, "keeps no value");
        return true;
    }
    if (layout->buffer && !type->element) return false;
    definition->steps =
        weft__decoder_take(decoder, max_size(plain->field_count, 1) * sizeof(struct step));
    if (!definition->steps) return true;
    definition->unclaimed = layout->field_count ? rows_in_word(0, 0, layout->field_count) : 0;
    const enum fit fit = plan_steps(decoder, definition);
    definition->upgrades = fit != FITS_AS_SAVED && type_detail(type)->upgrade;
    if (fit == FITS_NOT && !definition->upgrades) {
        definition->unclaimed = 0;
        return false;
    }
    if (type->element && !layout->buffer && !decoder->adopts)
        note(decoder, definition, WEFT_LOAD_CONVERTED, NULL, NULL);
    if (definition->upgrades) {
        note(decoder, definition, WEFT_LOAD_UPGRADED, NULL, NULL);
    } else {
        weft__note_unclaimed(decoder, definition);
    }
    definition->direct =
        !definition->upgrades &&
        is_direct(definition, layout->form == FORM_SAVED ? plain->size : layout->size);
    char *const defaults = !definition->direct && has_defaults(plain)
                               ? weft__decoder_take(decoder, plain->size)
                               : NULL;
    weft_write_defaults(&plain->desc, defaults);
    definition->defaults = defaults;
    return true;
}

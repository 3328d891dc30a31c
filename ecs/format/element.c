// A value converts exactly, or its field keeps its default and the caller is told. What an upgrade
// reads is its own to answer for.
#include "ecs/format/element.h"

#include <inttypes.h>

#include "ecs/format/changes.h"

struct weft_old_value {
    const struct definition *definition;
    const char *bytes;
    size_t size;
    uint64_t *read; // A bit for each saved field.
};

static struct number saved_number(weft_field field, const char *value, size_t index) {
    const uint32_t size = weft_type_size(field.type);
    const char *const element = value + field.offset + index * size;
    if (WIRE_IS_NATIVE) return weft__number_read(field.type, element);
    char native[sizeof(uint64_t)] = {0};
    for (uint32_t i = 0; i < size; i++) native[i] = element[size - 1 - i];
    return weft__number_read(field.type, native);
}

/// A named value goes by its name. Any other keeps its number, unless a saved name has moved there.
static bool renumber(const struct step *step, struct number *number) {
    const weft_enumerator *const named = weft__enumerator_of(step->saved_names, *number);
    if (!named) {
        const weft_enumerator *const now = weft__enumerator_of(step->names, *number);
        return !now || !weft__enumerator_named(step->saved_names, now->name);
    }
    for (const weft_enumerator *saved = named; saved->name; saved++) {
        const weft_enumerator *const now =
            saved->value == named->value ? weft__enumerator_named(step->names, saved->name) : NULL;
        if (!now) continue;
        *number = signed_number(now->value);
        return true;
    }
    return false;
}

/// Returns the first element that does not fit, or NO_INDEX.
static uint32_t convert_numbers(const struct step *step, char *to, const char *from) {
    const uint32_t size = weft_type_size(step->to.type);
    const size_t count =
        min_size(step->to.size / size, step->from.size / weft_type_size(step->from.type));
    uint32_t unfit = NO_INDEX;
    for (size_t i = count; i--;) {
        struct number number = saved_number(step->from, from, i);
        if ((step->kind == STEP_ENUM && !renumber(step, &number)) ||
            !weft__number_write(number, step->to.type, to + step->to.offset + i * size)) {
            unfit = (uint32_t)i;
        }
    }
    return unfit;
}

static uint32_t convert_text(const struct step *step, char *to, const char *from) {
    const char *const text = from + step->from.offset;
    const char *const end = memchr(text, 0, step->from.size);
    const size_t length = end ? (size_t)(end - text) : step->from.size;
    if (length >= step->to.size) return 0;
    memcpy(memset(to + step->to.offset, 0, step->to.size), text, length);
    return NO_INDEX;
}

static uint32_t take_step(const struct step *step, char *to, const char *from) {
    if (step->kind == STEP_TEXT) return convert_text(step, to, from);
    if (step->kind != STEP_COPY) return convert_numbers(step, to, from);
    copy_ordered(to + step->to.offset, from + step->from.offset,
                 min_size(step->from.size, step->to.size), step->element);
    return NO_INDEX;
}

static void describe_value(char *text, size_t size, const struct step *step, const char *from,
                           uint32_t index) {
    const struct number number = saved_number(step->from, from, index);
    const weft_enumerator *const named = weft__enumerator_of(step->saved_names, number);
    if (step->kind == STEP_TEXT) {
        weft__format(text, size, "a longer text");
    } else if (named) {
        weft__format(text, size, "%s", named->name);
    } else if (number.kind == NUMBER_REAL) {
        weft__format(text, size, "%.17g", number.real);
    } else {
        const bool negative = number.kind == NUMBER_NEGATIVE;
        weft__format(text, size, "%s%" PRIu64, negative ? "-" : "",
                     negative ? 0 - number.bits : number.bits);
    }
}

COLD static void note_unfit(struct decoder *decoder, const struct definition *definition,
                            const struct step *step, const char *from, uint32_t index,
                            weft_entity owner) {
    char value[128], whose[48] = "";
    describe_value(value, sizeof value, step, from, index);
    if (owner) weft__format(whose, sizeof whose, " of entity 0x%" PRIx64, owner);
    const weft_load_change change = {.kind = WEFT_LOAD_UNFIT,
                                     .name = definition->type->named.name,
                                     .field = step->to.name,
                                     .entity = owner};
    weft__note_loss(decoder, change, WEFT_ERR_SIZE,
                    "%s has %s in %s.%s%s, which does not fit that field in this world; %s",
                    decoder->subject, value, change.name, change.field, whose,
                    decoder->strict ? "widen it, or give the type an upgrade"
                                    : "it gets its default");
}

/// Returns the saved fields that it read.
static uint64_t upgrade(struct decoder *decoder, struct definition *definition, char *to,
                        const char *from, size_t size) {
    const weft_detail *const own = type_detail(definition->type);
    uint64_t read = 0;
    if (!own->upgrade(to, &(weft_old_value){definition, from, size, &read}, own->user)) {
        decoder->status =
            weft__fail(decoder->world, WEFT_ERR_FAILED, "the upgrade of %s refused a value in %s",
                       definition->type->named.name, decoder->subject);
    }
    definition->unclaimed &= ~read;
    return read;
}

void weft__convert_element(struct decoder *decoder, struct definition *definition, char *to,
                           const char *from, size_t size, weft_entity owner) {
    const size_t our_size = fields_owner(definition->type)->size;
    definition->defaults ? memcpy(to, definition->defaults, our_size) : memset(to, 0, our_size);
    uint32_t unfit_at[WEFT_MAX_FIELDS];
    uint64_t unfit = 0;
    for (uint32_t i = 0; i < definition->step_count; i++) {
        unfit_at[i] = take_step(&definition->steps[i], to, from);
        unfit |= (uint64_t)(unfit_at[i] != NO_INDEX) << i;
    }
    const uint64_t read = definition->upgrades ? upgrade(decoder, definition, to, from, size) : 0;
    EACH_BIT(i, unfit) {
        const struct step *const step = &definition->steps[i];
        if (!(read & row_bit(step->saved)))
            note_unfit(decoder, definition, step, from, unfit_at[i], owner);
    }
}

/// The saved field's index, if it has that element; else -1.
static int find_element(const weft_old_value *old, const char *name, size_t index) {
    return index < weft_old_count(old, name) ? weft__saved_field(old->definition, name) : -1;
}

size_t weft_old_count(const weft_old_value *old, const char *field) {
    const int saved = old && field ? weft__saved_field(old->definition, field) : -1;
    if (saved < 0) return 0;
    const weft_field *const found = &old->definition->layout.fields[saved];
    return found->size / weft_type_size(found->type);
}

bool weft_old_get(const weft_old_value *old, const char *field, size_t index, weft_type type,
                  void *element) {
    const int saved = find_element(old, field, index);
    if (saved < 0 || !element || !weft_type_size(type) ||
        !weft__number_write(saved_number(old->definition->layout.fields[saved], old->bytes, index),
                            type, element)) {
        return false;
    }
    *old->read |= row_bit((size_t)saved);
    return true;
}

const char *weft_old_enumerator(const weft_old_value *old, const char *field, size_t index) {
    const int saved = find_element(old, field, index);
    if (saved < 0) return NULL;
    const struct layout *const layout = &old->definition->layout;
    const weft_enumerator *const named =
        weft__enumerator_of(saved_enumerators(layout, (uint32_t)saved),
                            saved_number(layout->fields[saved], old->bytes, index));
    if (named) *old->read |= row_bit((size_t)saved);
    return named ? named->name : NULL;
}

const void *weft_old_bytes(const weft_old_value *old, size_t *size) {
    const enum form form = old ? old->definition->layout.form : FORM_NONE;
    const bool has_bytes = form == FORM_RAW || form == FORM_SAVED;
    if (size) *size = has_bytes ? old->size : 0;
    return has_bytes ? old->bytes : NULL;
}

// A tag or a type of the input, and the way from its written values to the world's.
#ifndef WEFT_ECS_FORMAT_DEFINITION_H
#define WEFT_ECS_FORMAT_DEFINITION_H

#include "ecs/format/layout.h"

/// What fills one field of the world's, or a whole type that has none.
struct step {
    enum { STEP_COPY, STEP_NUMBERS, STEP_ENUM, STEP_TEXT } kind;
    weft_field from, to;
    uint32_t element; // Bytes that change their order together.
    uint32_t saved;   // Its index among the saved fields, or among the world's if there are none.
    const weft_enumerator *saved_names, *names;
};

struct definition {
    const char *name; // In the input.
    uint32_t number;  // Its place among the definitions.
    enum kind kind;
    bool dropped;            // The world has declared that it is to be left out.
    const struct type *type; // NULL for a tag, and if it is dropped.
    struct layout layout;
    size_t least_size; // Of a written value.

    // For a buffer, these are about one element.
    bool direct;   // Written values are the world's, byte for byte.
    bool upgrades; // They go through the type's `upgrade`.
    uint32_t step_count;
    struct step *steps;
    const char *defaults; // What a value starts as; NULL for zeros.
    uint64_t unclaimed;   // A bit for each saved field that is lost unless an upgrade reads it.
    uint64_t value_count, value_bytes; // Read so far.
};

/// Sets the layout, and what follows from it alone.
void weft__define_layout(struct decoder *decoder, struct definition *definition);

/// Plans the conversion to the definition's `type`, and notes what that changes. Returns false,
/// with no report, if nothing of the saved values can be kept.
bool weft__plan_conversion(struct decoder *decoder, struct definition *definition);

/// Reports the saved fields that nothing has taken, once all values are read.
void weft__note_unclaimed(struct decoder *decoder, struct definition *definition);

/// The index of the saved field that has this name, or a former name of the world's field of this
/// name; or -1.
int weft__saved_field(const struct definition *definition, const char *name);

#endif

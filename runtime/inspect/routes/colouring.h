// The number that each point is coloured by.
#ifndef WEFT_INSPECT_ROUTES_COLOURING_H
#define WEFT_INSPECT_ROUTES_COLOURING_H

#include "runtime/inspect/routes/number.h"

enum colour_source { COLOUR_ARCHETYPE, COLOUR_TAG, COLOUR_COMPONENT, COLOUR_FIELD };

enum { MAX_LEGEND = 12 };

struct colouring {
    struct request *request;
    enum colour_source source;
    weft_item item;
    struct number number;
    json_t *legend; // The archetypes that have been met, as lists of names; the caller's.
    uint64_t keys[MAX_LEGEND];
    size_t key_count;
    float archetype; // The view's place in the legend.
};

/// Reads the request's arguments, and may refuse it.
struct colouring weft__colouring_of(struct request *request);

/// Comes before each view, with any entity of it.
void weft__colour_view(struct colouring *colouring, weft_entity entity);

/// NaN for an entity without the field, or of an archetype past the legend's end.
float weft__colour_of(const struct colouring *colouring, weft_entity entity);

#endif

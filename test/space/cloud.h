// A space over random points, and the brute force that its searches must equal.
#ifndef WEFT_TEST_SPACE_CLOUD_H
#define WEFT_TEST_SPACE_CLOUD_H

#include "test/support/fixture.h"

#define SYNC(...) fixture_added(__FILE__, __LINE__, TRY_SYNC(__VA_ARGS__))
#define TRY_SYNC(...) weft_sched_add_sync(fx.sched, &(weft_sync_desc){__VA_ARGS__})

enum { MAX_CLOUD = 12000 };

/// A position of either type.
typedef union spot {
    float floats[3];
    double doubles[3];
} spot;

typedef struct cloud_state {
    weft_space_desc desc;
    weft_space space;
    size_t count; ///< The points are in query order, and the nth has an Alpha of n.
    struct cloud_point {
        spot at;
        weft_entity entity;
        weft_key key;
    } points[MAX_CLOUD];
} cloud_state;

extern cloud_state cloud;

/// Registers the space "near", which carries Alpha, over a new component "Spot", and its sync.
void cloud_open(weft_space_desc desc);

spot spot_at(double x, double y, double z);
double spot_axis(const spot *at, uint32_t axis);
weft_entity cloud_add(spot at, weft_key key);

/// Checks every kind of search, and on every SIMD path. Returns how many points are in the radius.
size_t cloud_check(weft_ctx *ctx, const spot *at, double radius, uint32_t k, weft_entity except);

#endif

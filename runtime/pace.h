// When a room's ticks are due, and whether it keeps up. This is arithmetic: it reads no clock.
#ifndef WEFT_RUNTIME_PACE_H
#define WEFT_RUNTIME_PACE_H

#include <stdbool.h>
#include <stdint.h>

struct pace {
    double rate;
    uint32_t max_catch_up, overload_after, recover_after;
    uint64_t origin; ///< The time of deadline 0.
    uint64_t next;   ///< The number of the next deadline.
    bool overloaded;
    uint32_t streak; ///< Ticks in a row whose result disagrees with `overloaded`.
};

uint64_t weft__pace_deadline(const struct pace *pace);

/// Makes `deadline` the next one, with the later ones at `rate`.
void weft__pace_restart(struct pace *pace, uint64_t deadline, double rate);

/// Returns the first deadline, at or after `now`, of the `ordinal`th room of a runtime that was
/// made at `epoch`. However many rooms of one rate there are, these times are spread nearly evenly
/// over its period.
uint64_t weft__pace_stagger(double rate, uint64_t ordinal, uint64_t epoch, uint64_t now);

/// Gives up the deadlines that are too far behind `now`, and returns how many.
uint64_t weft__pace_slip(struct pace *pace, uint64_t now);

/// Takes a tick's result, and returns whether `overloaded` changed.
bool weft__pace_track_overload(struct pace *pace, bool overran, bool slipped);

#endif

// A sweep runs some code again and again, and each time refuses the first allocation whose call
// stack it has not refused yet. It sees every allocation of the program's static code, those
// through a weft_allocator too, and counts each take from a bump allocator as one.
#ifndef WEFT_TEST_MEMORY_REFUSALS_H
#define WEFT_TEST_MEMORY_REFUSALS_H

#include <stdbool.h>
#include <stddef.h>

enum refusal_manner {
    ONCE,
    LASTING, // Every later allocation of the run is refused too.
};

/// Its last run has nothing refused. It fails the test if a run leaks, or if no run was refused.
#define SWEEP(manner, frames) for (sweep_begin(manner, frames); sweep_next();)
void sweep_begin(enum refusal_manner manner, int frames);
bool sweep_next(void);

/// Only allocations between these two count. The second returns whether the run has had a refusal.
void refusals_on(void);
bool refusals_off(void);

/// Counts an allocation, and says what is to become of it.
bool is_refused(void);

/// While this is set, the calling thread's allocations are granted, and not counted.
void spare_this_thread(bool spared);
void *spared_malloc(size_t size);

/// From now on, Jansson's allocations count too (json_takes.c).
void sweep_jansson(void);

#endif

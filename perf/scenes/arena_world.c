// The arena's types.
#include "perf/scenes/arena.h"

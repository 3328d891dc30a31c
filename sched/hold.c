// The mark that keeps a scheduler from being destroyed while a room ticks it.
#include "sched/core/state.h"

weft_status weft_sched_set_held(weft_sched *sched, bool held) {
    if (!sched) return check_between_ticks(sched, __func__);
    const bool was_held = atomic_exchange(&sched->held, held);
    return held && was_held ? WEFT_ERR_BUSY : WEFT_OK;
}

// Lends a scheduler to a client's update, which chooses the ticks and their numbers.
#include <math.h>
#include <weft/predict.h>

#include "ecs/net/advance.h"
#include "sched/core/state.h"

struct ticking {
    weft_sched *sched;
    double dt;
};

static weft_status tick_as(void *arg, uint64_t number) {
    const struct ticking *const ticking = arg;
    ticking->sched->state.tick = number;
    return weft_sched_tick(ticking->sched, ticking->dt);
}

weft_status weft_client_predict(weft_client *client, weft_sched *sched, double dt) {
    if (!sched) return weft__check_given(NULL, sched, "scheduler", __func__);
    if (!isfinite(dt))
        return weft__fail(sched->world, WEFT_ERR_INVALID, "%s got a dt that is not finite",
                          __func__);
    const struct ticker ticker = {sched->world, tick_as, &(struct ticking){sched, dt}};
    return weft__client_advance(client, &ticker, __func__);
}

// All of Weft. The headers need only the C library, so this one also serves builds that leave the
// pool or the runtime out: link the layers that you call.
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <weft/await.h>
#include <weft/base.h>
#include <weft/cluster.h>
#include <weft/ecs.h>
#include <weft/executor.h>
#include <weft/graph.h>
#include <weft/inspect.h>
#include <weft/jobs.h>
#include <weft/json.h>
#include <weft/metrics.h>
#include <weft/plan.h>
#include <weft/predict.h>
#include <weft/replay.h>
#include <weft/runtime.h>
#include <weft/sched.h>
#include <weft/trace.h>

#endif

// All of Weft. The headers need only the C library, so this one also serves builds that leave the
// pool or the runtime out: link the layers that you call.
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <weft/base.h>
#include <weft/ecs.h>
#include <weft/executor.h>
#include <weft/jobs.h>
#include <weft/plan.h>
#include <weft/sched.h>
#if __has_include(<weft/runtime.h>)
#include <weft/runtime.h>
#endif

#endif

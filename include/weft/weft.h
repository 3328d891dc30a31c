// All of Weft. The headers need only the C library, so this one also serves builds that leave the
// pool or the runtime out: link the layers that you call.
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <weft/base.h>
#include <weft/executor.h>
#if __has_include(<weft/ecs.h>)
#include <weft/ecs.h>
#endif
#if __has_include(<weft/jobs.h>)
#include <weft/jobs.h>
#endif
#if __has_include(<weft/runtime.h>)
#include <weft/runtime.h>
#endif
#if __has_include(<weft/sched.h>)
#include <weft/sched.h>
#endif

#endif

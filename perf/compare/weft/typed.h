// The system that fixture_add_move() adds, written on the C++ layer.
#ifndef PERF_COMPARE_WEFT_TYPED_H
#define PERF_COMPARE_WEFT_TYPED_H

#include <weft/sched.h>

WEFT_BEGIN_C

weft_system typed_add_move(weft_sched *sched, bool by_spans);

WEFT_END_C

#endif

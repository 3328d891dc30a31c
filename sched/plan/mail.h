// The warning about letters that a system would never get.
#ifndef WEFT_SCHED_PLAN_MAIL_H
#define WEFT_SCHED_PLAN_MAIL_H

#include "sched/core/state.h"

/// Reports each mailbox that a system opens before any sync has delivered it, once. The systems
/// must be in plan order.
void weft__report_undelivered_mail(const weft_sched *sched);

#endif

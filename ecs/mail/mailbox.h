// Mailboxes as registered things. A mailbox's only state is its queue.
#ifndef WEFT_ECS_MAIL_MAILBOX_H
#define WEFT_ECS_MAIL_MAILBOX_H

#include "ecs/core/kind.h"

extern const struct kind_info weft__mailbox_kind;

#endif

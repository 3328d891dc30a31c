// The entity-component store, usable with no scheduler and no pool.
#ifndef WEFT_ECS_H
#define WEFT_ECS_H

#include <weft/accessor.h>
#include <weft/buffer.h>
#include <weft/ctx.h>
#include <weft/delta.h>
#include <weft/describe.h>
#include <weft/entity.h>
#include <weft/events.h>
#include <weft/field.h>
#include <weft/file.h>
#include <weft/hierarchy.h>
#include <weft/key.h>
#include <weft/mail.h>
#include <weft/net.h>
#include <weft/prefab.h>
#include <weft/query.h>
#include <weft/relation.h>
#include <weft/save.h>
#include <weft/snapshot.h>
#include <weft/space.h>
#include <weft/term.h>
#include <weft/timer.h>
#include <weft/transaction.h>
#include <weft/view.h>
#include <weft/world.h>

#endif

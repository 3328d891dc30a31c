// Shorthands for the tests that use one rig. Each test has a process of its own.
#ifndef WEFT_TEST_NET_SUPPORT_H
#define WEFT_TEST_NET_SUPPORT_H

#include "test/net/rig.h"
#include "test/support/fixture.h"

static rig r;
#define FIRST (&r.clients[0])
#define SECOND (&r.clients[1])

#define OPEN(...) rig_open(&r, &(rig_desc){.seed = 1, __VA_ARGS__})
#define SERVER_SPAWN(...) WEFT_SPAWN(r.server.world, __VA_ARGS__)
#define AT(x, y) WEFT_VALUE(r.server.c[SPOT], (Spot){x, y})
#define WORD(component, number) WEFT_VALUE(r.server.c[component], (uint32_t){number})
#define EDIT(entity, Type, component) WEFT_EDIT(r.server.world, entity, Type, r.server.c[component])
#define MIRROR(one, entity) weft_client_local((one)->client, entity)
#define SEEN(one, entity, Type, component)                                                         \
    WEFT_GET((one)->side.world, MIRROR(one, entity), Type, (one)->side.c[component])

#define SETTLE()                                                                                   \
    do {                                                                                           \
        const char *const difference_ = rig_settle(&r, 8000);                                      \
        cr_assert_null(difference_, "%s", difference_);                                            \
    } while (0)

/// The call failed so, with a message that has the text. The log is then cleared.
#define REFUSED(call, status, text)                                                                \
    do {                                                                                           \
        CHECK_EQ(call, status);                                                                    \
        cr_assert(recorder_has(&r.log, status, text), "%s", r.log.messages[0]);                    \
        recorder_clear(&r.log);                                                                    \
    } while (0)

static inline const weft_session_stats *session_of(const rig_client *one) {
    return weft_sender_get_stats(r.sender, one->number);
}

static inline const weft_client_stats *stats_of(const rig_client *one) {
    return weft_client_get_stats(one->client);
}

/// A suite's `.fini`.
static inline void close_rig(void) {
    cr_expect_eq(r.log.count, 0, "%s", r.log.messages[0]);
    cr_expect(rig_close(&r));
}

#endif

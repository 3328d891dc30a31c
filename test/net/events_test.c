// Events of every route, for several clients in one write.
#include "test/net/support.h"

TestSuite(events, .fini = close_rig);

static void check_heard(weft_reader *reader, const char *wanted) {
    const weft_events heard = weft_reader_take(reader, sizeof(Notice));
    char serials[16] = "";
    for (size_t i = 0; i < heard.count; i++)
        serials[i] = (char)('0' + ((const Notice *)heard.values)[i].serial);
    cr_assert_str_eq(serials, wanted);
}

Test(events, each_client_hears_its_own_in_order_and_none_of_an_earlier_write) {
    OPEN(.clients = 2);
    weft_reader *readers[2][2];
    for (int i = 0; i < 2; i++) {
        rig_side *const side = &r.clients[i].side;
        rig_set_interest(&r, &r.clients[i], (weft_interest){.radius = 10});
        for (int route = TO_CLIENT; route <= TO_VIEWERS; route++)
            readers[i][route] = weft_reader_create(side->world, weft_consumes(side->events[route]));
    }
    const weft_entity first = SERVER_SPAWN(AT(0, 0), WORD(OWNER, 1)),
                      second = SERVER_SPAWN(AT(16, 0), WORD(OWNER, 2)),
                      between = SERVER_SPAWN(AT(8, 0)), never = (weft_entity)1 << 32 | 4000;
    SETTLE();
    const Notice notices[] = {{2, 1, between}, {1, 2, second}, {9, 3, first},
                              {1, 4, between}, {2, 5, never},  {1, 6, first}};
    for (size_t count = 6; count >= 3; count -= 3) {
        for (size_t i = 0; i < count; i++) {
            for (int route = 0; route < ROUTES; route++)
                weft_emit(r.server.world, r.server.events[route], &notices[i], sizeof(Notice));
        }
        rig_step(&r, 3);
        check_heard(readers[0][TO_CLIENT], count == 6 ? "246" : "2");
        check_heard(readers[1][TO_CLIENT], count == 6 ? "15" : "1");
        check_heard(readers[0][TO_VIEWERS], count == 6 ? "1346" : "13");
        check_heard(readers[1][TO_VIEWERS], count == 6 ? "124" : "12");
    }
}

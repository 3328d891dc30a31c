// New inputs are read into the free part of the ring, and count only once the packet has proved
// good. A client that lies about what it has harms only its own view.
#include "ecs/net/input_reader.h"

struct report {
    uint32_t update, acked, ack_bits;
    uint32_t received[CHANNEL_COUNT];
    bool gaps[CHANNEL_COUNT];
    uint32_t inputs_end;
};

static char *input_at(const weft_sender *sender, const struct session *session, uint32_t place) {
    return session->inputs + (size_t)place * sender->protocol.input->stride;
}

/// Returns the number that follows the last.
static uint32_t get_inputs(const weft_sender *sender, const struct session *session,
                           struct bit_reader *reader) {
    const struct item *const item = sender->protocol.input;
    uint32_t number = get_word(reader), end = session->inputs_received;
    expect(reader, session->inputs_received - number <= INT32_MAX);
    uint64_t tick = 0;
    for (uint32_t count = 0; get_bits(reader, 1); count++, number++) {
        const bool fresh = number == end;
        if (!expect(reader, item && count < WEFT_NET_MAX_INPUTS &&
                                !(fresh && end - session->inputs_taken == WEFT_NET_MAX_INPUTS))) {
            break;
        }
        tick += get_number(reader, MOST_TICK - tick);
        const uint32_t place = fresh ? end++ % WEFT_NET_MAX_INPUTS : WEFT_NET_MAX_INPUTS;
        session->input_ticks[place] = tick;
        weft__struct_get(reader, item, input_at(sender, session, place), false);
    }
    return end;
}

static void accept_inputs(struct session *session, uint32_t end) {
    // No input may wait for a later tick than the one after it, even if the client's clock jumped.
    uint64_t latest = MOST_TICK;
    for (uint32_t number = end;
         end != session->inputs_received && number-- != session->inputs_taken;) {
        uint64_t *const tick = &session->input_ticks[number % WEFT_NET_MAX_INPUTS];
        latest = *tick = *tick < latest ? *tick : latest;
    }
    session->inputs_received = end;
}

static void accept_report(const weft_sender *sender, struct session *session,
                          const struct report *report) {
    session->endpoint.agreed = true;
    accept_inputs(session, report->inputs_end);
    if (report->update < session->heard_update) return;
    session->stats.silence = 0;
    if (report->update > session->heard_update) session->heard_tick = sender->input_tick;
    session->heard_update = report->update;
    if (report->acked < session->acked) return;
    session->acked = report->acked;
    session->ack_bits = report->ack_bits;
    for (uint32_t i = 0; i < CHANNEL_COUNT; i++)
        weft__channel_confirm(&session->channels[i], report->received[i], report->gaps[i],
                              report->acked);
}

weft_status weft__input_read(const weft_sender *sender, struct session *session, const void *bytes,
                             size_t size) {
    struct bit_reader reader;
    const weft_status status = weft__packet_open(&session->endpoint, bytes, size, &reader);
    if (status) return status;
    struct report report;
    report.update = get_word(&reader);
    report.acked = get_word(&reader);
    report.ack_bits = get_word(&reader);
    expect(&reader, report.acked <= session->frame);
    for (uint32_t i = 0; i < CHANNEL_COUNT; i++) {
        report.received[i] = get_word(&reader);
        report.gaps[i] = get_bits(&reader, 1);
        expect(&reader, weft__channel_may_confirm(&session->channels[i], report.received[i]));
    }
    report.inputs_end = get_inputs(sender, session, &reader);
    if (!expect_end(&reader)) return weft__packet_malformed(&session->endpoint);
    accept_report(sender, session, &report);
    return WEFT_OK;
}

uint32_t weft__inputs_take(const weft_sender *sender, struct session *session, uint64_t tick,
                           char *to) {
    const struct item *const item = sender->protocol.input;
    uint32_t count = 0;
    for (; count < WEFT_NET_INPUTS_PER_TICK && session->inputs_taken != session->inputs_received;
         count++, to += item->stride) {
        const uint32_t place = session->inputs_taken % WEFT_NET_MAX_INPUTS;
        if (session->input_ticks[place] > tick) break;
        copy_value(to, input_at(sender, session, place), item->stride);
        if (item->address) memcpy(to + item->address->offset, &session->number, sizeof(uint32_t));
        session->stats.late_inputs += session->input_ticks[place] < tick;
        session->inputs_taken++;
    }
    session->stats.inputs += count;
    return count;
}

// Delivered letters last only until their tick ends, so another scheduler's sync does not count,
// and neither does one in a later stage.
#include "sched/plan/mail.h"

/// A bit for each mailbox that has been delivered or reported.
struct mailboxes {
    uint64_t words[WEFT_MAX_COMPONENTS / 64];
};

/// Returns whether it is new.
static bool add(struct mailboxes *known, uint32_t index) {
    const uint64_t bit = (uint64_t)1 << index % 64, word = known->words[index / 64];
    known->words[index / 64] = word | bit;
    return !(word & bit);
}

static void check_query(const weft_query *query, const char *system, struct mailboxes *known) {
    for (uint32_t i = 0; query && query->opening_terms && i < query->term_count; i++) {
        const uint32_t index = query->terms[i].index;
        if (query->terms[i].kind != WEFT_TERM_OPENS || !add(known, index)) continue;
        weft__fail(
            query->world, WEFT_ERR_ORDER,
            "system \"%s\" opens mailbox %s, but no sync delivers that before it, so it gets "
            "no letters; add one to its scheduler, in its stage or an earlier one",
            system, named_at(query->world, KIND_MAILBOX, index)->name);
    }
}

void weft__report_undelivered_mail(const weft_sched *sched) {
    if (!world_count(sched->world, KIND_MAILBOX)) return;
    struct mailboxes known = {0};
    for (uint32_t rank = 0; rank < sched->systems.count; rank++) {
        const struct system_state *const state = &sched->systems.at[rank]->state;
        for (uint32_t i = 0; state->sync && i < state->sync->mailbox_count; i++)
            (void)add(&known, handle_index(state->sync->mailboxes[i].id));
        check_query(state->query, state->name, &known);
        for (uint32_t i = 0; i < state->queries.count; i++)
            check_query(state->queries.at[i], state->name, &known);
    }
}

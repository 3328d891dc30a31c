// Handing work to a helper that has stayed, with no lock. Each helper watches a word of its own, so
// that many can be started at once.
#ifndef WEFT_SCHED_CORE_OFFER_H
#define WEFT_SCHED_CORE_OFFER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/// One of the values below, or the address of shared work.
typedef _Atomic uintptr_t offer_word;

enum {
    OFFER_AWAY,    // No helper is watching.
    OFFER_WAITING, // One is, and has been offered nothing.
    OFFER_QUEUE,   // It is to look in the queue.
};

/// For the helper. Relaxed: it publishes nothing.
static inline void offer_invite(offer_word *word) {
    atomic_store_explicit(word, OFFER_WAITING, memory_order_relaxed);
}

static inline bool offer_is(const offer_word *word, uintptr_t value) {
    return atomic_load_explicit(word, memory_order_relaxed) == value;
}

/// For the helper: ends its watch, and returns what the word held. Acquire: pairs with
/// offer_make().
static inline uintptr_t offer_take(offer_word *word) {
    return atomic_exchange_explicit(word, OFFER_AWAY, memory_order_acquire);
}

static inline bool offer_replace(offer_word *word, uintptr_t from, uintptr_t to) {
    return offer_is(word, from) && atomic_compare_exchange_strong_explicit(
                                       word, &from, to, memory_order_release, memory_order_relaxed);
}

/// Returns whether a helper was waiting. It then takes the offer, unless that is withdrawn first.
static inline bool offer_make(offer_word *word, uintptr_t offer) {
    return offer_replace(word, OFFER_WAITING, offer);
}

/// Returns whether the helper had yet to take the offer, and so never will.
static inline bool offer_withdraw(offer_word *word, uintptr_t offer) {
    return offer_replace(word, offer, OFFER_WAITING);
}

#endif

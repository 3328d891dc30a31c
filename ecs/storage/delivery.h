// Mailboxes, and the letters that they have delivered in this tick. Those are found by the slot of
// their entity, so they follow it to whatever row it moves to.
#ifndef WEFT_ECS_STORAGE_DELIVERY_H
#define WEFT_ECS_STORAGE_DELIVERY_H

#include "ecs/storage/place.h"

/// Starts each waiting letter; the value follows, unaligned. At most one of the two is not 0.
struct address {
    weft_entity entity;
    weft_key key;
};

/// Which of 64 slots have letters.
struct slot_word {
    uint64_t bits;
    uint32_t first; // The index of their first letter, and of their first recipient.
};

struct recipient {
    uint32_t generation;
    uint32_t first, count; // Its letters.
};

/// It lies in the block pool. Letters are in order of slot, and then of sending.
struct delivery {
    char *values;
    size_t count;
    struct slot_word *words;
    size_t word_count;
    // These two have room for one recipient a letter, so that each word can place its own.
    struct recipient *recipients;
    bool *unopened; // False where there is no recipient.
    /// By chunk id, a bit for each 64 rows that have some letter. It holds while no row has moved,
    /// which is so while the world's clock is `clock`.
    uint64_t *chunk_words;
    uint64_t clock;
};

struct mailbox {
    struct type type;                // Of a letter's value.
    weft_queue queue;                // Of the waiting letters.
    struct cursor cursor;            // At the first of them, whichever sync is to deliver it.
    const struct delivery *delivery; // NULL if there is none.
    uint64_t dropped;
};

static inline struct mailbox *mailbox_at(const weft_world *world, uint32_t index) {
    return (struct mailbox *)named_at(world, KIND_MAILBOX, index);
}

static inline bool slot_has_mail(const struct delivery *delivery, uint32_t slot) {
    return slot / 64 < delivery->word_count && delivery->words[slot / 64].bits & row_bit(slot);
}

/// NULL if the entity has no letters.
static inline const struct recipient *recipient_of(const struct delivery *delivery,
                                                   weft_entity entity) {
    const uint32_t slot = (uint32_t)entity;
    if (!slot_has_mail(delivery, slot)) return NULL;
    const struct slot_word *const word = &delivery->words[slot / 64];
    const struct recipient *const recipient =
        &delivery->recipients[word->first + count_bits(word->bits & (row_bit(slot) - 1))];
    return recipient->generation == entity >> 32 ? recipient : NULL;
}

/// A bit for each 64 rows of the chunk that may have letters in every mailbox that the query opens.
uint64_t weft__words_with_mail(const weft_query *query, const struct chunk *chunk);

/// Those of some rows in such a word that do.
uint64_t weft__rows_with_mail(const weft_query *query, const struct chunk *chunk, size_t word,
                              uint64_t rows);

#endif

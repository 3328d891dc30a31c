// Narrowing a query's rows to those that have letters.
#include "ecs/storage/delivery.h"

static const struct delivery *opened_by(const weft_query *query, size_t term) {
    return mailbox_at(query->world, query->terms[term].index)->delivery;
}

uint64_t weft__words_with_mail(const weft_query *query, const struct chunk *chunk) {
    const weft_world *const world = query->world;
    uint64_t words = UINT64_MAX;
    EACH_BIT(term, query->opening_terms) {
        const struct delivery *const delivery = opened_by(query, term);
        if (!delivery) return 0;
        if (delivery->clock == world->clock)
            words &= delivery->chunk_words[chunk - world->chunks.at];
    }
    return words;
}

uint64_t weft__rows_with_mail(const weft_query *query, const struct chunk *chunk, size_t word,
                              uint64_t rows) {
    const weft_entity *const entities = entities_of(chunk) + word * 64;
    EACH_BIT(term, query->opening_terms) {
        const struct delivery *const delivery = opened_by(query, term);
        uint64_t kept = 0;
        EACH_BIT(row, rows)
            kept |= (uint64_t)slot_has_mail(delivery, (uint32_t)entities[row]) << row;
        rows = kept;
        // After a change, a slot may have gone to another entity.
        EACH_BIT(row, delivery->clock == query->world->clock ? 0 : kept) {
            if (!recipient_of(delivery, entities[row])) rows &= ~row_bit(row);
        }
    }
    return rows;
}

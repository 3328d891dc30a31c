// Letters wait in sending order, so a stable sort by slot leaves each entity's in that order.
#include "ecs/mail/deliver.h"

#include "ecs/call/output.h"
#include "ecs/storage/stream.h"

enum { PREFETCH_AHEAD = 32 };

struct delivering {
    const weft_world *world;
    const struct directory *directory;
    const char *letters;
    size_t size;        // Of a value.
    uint32_t dead_slot; // Sorts the letters that have no recipient last.
    size_t dead;
    struct sorter sorter;
    struct delivery *delivery;
};

static size_t letter_size(size_t value_size) {
    return sizeof(struct address) + value_size;
}

/// A sort entry's item is then the letter's last bytes, not its index, which saves a cache miss.
static bool fits_in_entry(size_t value_size) {
    return value_size <= sizeof(uint32_t);
}

/// The first recipient from `index` on whose letters are unopened, or NULL.
static const struct recipient *next_unopened(const struct delivery *delivery, size_t index) {
    const bool *const found = memchr(delivery->unopened + index, true, delivery->count - index);
    return found ? delivery->recipients + (found - delivery->unopened) : NULL;
}

static size_t count_unopened(const struct delivery *delivery) {
    size_t count = 0;
    for (const struct recipient *recipient = delivery ? next_unopened(delivery, 0) : NULL;
         recipient;
         recipient = next_unopened(delivery, (size_t)(recipient - delivery->recipients) + 1)) {
        count += recipient->count;
    }
    return count;
}

/// Writes the unopened letters as they were when they waited, and returns their end. With
/// `opened_too` it writes all, and gives the opened ones the key OPENED.
static char *readdress(const struct delivery *delivery, size_t size, bool opened_too, char *to) {
    for (size_t word = 0; word < delivery->word_count; word++) {
        size_t index = delivery->words[word].first;
        EACH_BIT(bit, delivery->words[word].bits) {
            const struct recipient recipient = delivery->recipients[index];
            const bool opened = !delivery->unopened[index++];
            if (opened && !opened_too) continue;
            const struct address address = {
                (uint64_t)recipient.generation << 32 | (word * 64 + bit), opened ? OPENED : 0};
            for (size_t n = 0; n < recipient.count; n++, to += letter_size(size)) {
                memcpy(to, &address, sizeof address);
                copy_value(to + sizeof address, delivery->values + (recipient.first + n) * size,
                           size);
            }
        }
    }
    return to;
}

static void take_slots(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    struct delivering *const delivering = arg;
    const size_t stride = letter_size(delivering->size);
    size_t dead = 0;
    for (size_t i = begin; i < end; i++) {
        struct address address;
        if (i + PREFETCH_AHEAD < end) {
            memcpy(&address, delivering->letters + (i + PREFETCH_AHEAD) * stride, sizeof address);
            if ((uint32_t)address.entity < delivering->dead_slot)
                __builtin_prefetch(&delivering->world->records.at[(uint32_t)address.entity]);
        }
        memcpy(&address, delivering->letters + i * stride, sizeof address);
        const weft_entity entity =
            address.key ? weft__directory_find(delivering->directory, address.key) : address.entity;
        struct place place;
        const bool alive = find_place(delivering->world, entity, &place);
        uint32_t item = (uint32_t)i;
        if (fits_in_entry(delivering->size))
            memcpy(&item, delivering->letters + (i + 1) * stride - sizeof item, sizeof item);
        delivering->sorter.entries[i] =
            (struct sort_entry){alive ? (uint32_t)entity : delivering->dead_slot, item};
        dead += !alive;
    }
    if (dead) __atomic_fetch_add(&delivering->dead, dead, __ATOMIC_RELAXED);
}

static void copy_values(const struct delivering *delivering, size_t begin, size_t end) {
    const struct sort_entry *const entries = delivering->sorter.entries;
    const size_t size = delivering->size, stride = letter_size(size);
    const char *const from = delivering->letters + sizeof(struct address);
    char *const to = delivering->delivery->values;
    if (fits_in_entry(size)) {
        for (size_t i = begin; i < end; i++)
            copy_value(to + i * size, (const char *)(&entries[i].item + 1) - size, size);
        return;
    }
    for (size_t i = begin; i < end; i++) {
        if (i + PREFETCH_AHEAD < end)
            __builtin_prefetch(from + entries[i + PREFETCH_AHEAD].item * stride);
        copy_value(to + i * size, from + entries[i].item * stride, size);
    }
}

/// Lists the recipients of the word of slots whose first letter is `first`. Returns the next
/// word's first letter.
static size_t list_word(const struct delivering *delivering, size_t first) {
    const struct delivery *const delivery = delivering->delivery;
    const struct sort_entry *const entries = delivering->sorter.entries;
    const struct record *const records = delivering->world->records.at;
    const uint32_t word = entries[first].key / 64;
    uint64_t bits = 0;
    size_t at = first, index = first - 1, run = first;
    // It rewrites a recipient for each of its letters, since a branch on the slot would mispredict.
    for (uint32_t previous = NO_INDEX; at < delivery->count && entries[at].key / 64 == word; at++) {
        const uint32_t slot = entries[at].key;
        index += slot != previous;
        run = slot != previous ? at : run;
        previous = slot;
        bits |= row_bit(slot);
        delivery->recipients[index] =
            (struct recipient){records[slot].generation, (uint32_t)run, (uint32_t)(at - run + 1)};
        const uint32_t place = records[slot].place;
        share_bits(&delivery->chunk_words[place >> ROW_BITS],
                   row_bit(place % WEFT_MAX_CHUNK_ROWS / 64));
    }
    delivery->words[word] = (struct slot_word){bits, (uint32_t)first};
    memset(delivery->unopened + first, true, index + 1 - first);
    memset(delivery->unopened + index + 1, false, at - index - 1);
    return at;
}

/// A word of slots belongs to the block that has its first letter.
static void file_letters(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const struct delivering *const delivering = arg;
    const struct sort_entry *const entries = delivering->sorter.entries;
    copy_values(delivering, begin, end);
    size_t at = begin;
    while (at && at < end && entries[at].key / 64 == entries[at - 1].key / 64) at++;
    while (at < end) at = list_word(delivering, at);
}

static struct delivery *delivery_create(weft_ctx *ctx, const struct type *type, size_t count) {
    const weft_world *const world = ctx->world;
    const size_t words = ((size_t)world->records.count + 63) / 64;
    const struct delivery made = {
        .values = weft__ctx_take(ctx, count * type->size, max_size(type->alignment, CACHE_LINE)),
        .count = count,
        .words = CTX_NEW(ctx, struct slot_word, words),
        .word_count = words,
        .recipients = CTX_NEW(ctx, struct recipient, count),
        .unopened = CTX_NEW(ctx, bool, count),
        .chunk_words = CTX_NEW(ctx, uint64_t, world->chunks.count),
        .clock = world->clock,
    };
    struct delivery *const delivery = CTX_NEW(ctx, struct delivery, 1);
    if (!delivery || !made.values || !made.words || !made.recipients || !made.unopened ||
        !made.chunk_words) {
        return NULL;
    }
    memset(made.words, 0, words * sizeof *made.words);
    memset(made.chunk_words, 0, world->chunks.count * sizeof *made.chunk_words);
    *delivery = made;
    return delivery;
}

static bool deliver(weft_ctx *ctx, struct mailbox *box, struct delivering *delivering,
                    size_t count) {
    if (!weft__sorter_init(&delivering->sorter, ctx, count)) return false;
    for_blocks(ctx, count, take_slots, delivering);
    if (!weft__sort(&delivering->sorter, delivering->dead_slot)) return false;
    delivering->delivery = delivery_create(ctx, &box->type, count - delivering->dead);
    if (!delivering->delivery) return false;
    for_blocks(ctx, count - delivering->dead, file_letters, delivering);
    box->delivery = delivering->delivery;
    box->dropped += delivering->dead;
    return true;
}

bool weft__deliver_letters(weft_ctx *ctx, struct mailbox *box, const struct directory *directory,
                           const char *letters, size_t count) {
    const size_t unopened = count_unopened(box->delivery), stride = letter_size(box->type.size);
    if (!count && !unopened) {
        box->delivery = NULL;
        return true;
    }
    struct delivering delivering = {.world = ctx->world,
                                    .directory = directory,
                                    .letters = letters,
                                    .size = box->type.size,
                                    .dead_slot = ctx->world->records.count};
    if (unopened) {
        char *const joined = CTX_NEW(ctx, char, (unopened + count) * stride);
        if (!joined) return false;
        char *const rest = readdress(box->delivery, box->type.size, false, joined);
        if (count) memcpy(rest, letters, count * stride);
        delivering.letters = joined;
    }
    return deliver(ctx, box, &delivering, unopened + count);
}

void weft__deliver(weft_ctx *ctx, struct mailbox *box, const struct directory *directory) {
    WEFT_ASSERT(!box->cursor.stream->pending); // A sync runs first in its stage.
    const struct waiting waiting = waiting_letters(box);
    if (weft__deliver_letters(ctx, box, directory, waiting.letters, waiting.count))
        take_waiting_letters(box);
}

bool weft__add_delivered(weft_ctx *ctx, struct mailbox *box, const char *letters, size_t count) {
    const size_t stride = letter_size(box->type.size);
    const size_t total = count + (box->delivery ? box->delivery->count : 0);
    char *const joined = CTX_NEW(ctx, char, total *stride);
    weft_entity *const opened = CTX_NEW(ctx, weft_entity, total);
    if (!joined || !opened) return false;
    memcpy(box->delivery ? readdress(box->delivery, box->type.size, true, joined) : joined, letters,
           count * stride);
    size_t opened_count = 0;
    for (size_t i = 0; i < total; i++) {
        struct address address;
        memcpy(&address, joined + i * stride, sizeof address);
        if (address.key) opened[opened_count++] = address.entity;
        address.key = 0;
        memcpy(joined + i * stride, &address, sizeof address);
    }
    struct delivering delivering = {.world = ctx->world,
                                    .letters = joined,
                                    .size = box->type.size,
                                    .dead_slot = ctx->world->records.count};
    if (!deliver(ctx, box, &delivering, total)) return false;
    for (size_t i = 0; i < opened_count; i++) {
        const struct recipient *const recipient = recipient_of(box->delivery, opened[i]);
        if (recipient) box->delivery->unopened[recipient - box->delivery->recipients] = false;
        box->dropped -= !recipient; // Its entity has gone, but the letter was not lost.
    }
    return true;
}

void weft__mail_end_tick(weft_world *world) {
    for (uint32_t i = 0; i < world->registries[KIND_MAILBOX].items.count; i++) {
        struct mailbox *const box = mailbox_at(world, i);
        box->dropped += count_unopened(box->delivery);
        box->delivery = NULL;
        // A restore puts each cursor that no system has where a new reader would start.
        struct stream *const stream = box->cursor.stream;
        stream->settled = box->cursor.next > stream->first ? box->cursor.next : stream->first;
    }
}

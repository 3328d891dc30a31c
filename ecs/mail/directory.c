// The directory is the keys sorted by a hash, which workers build with no shared writes. The hash
// differs between worlds, and no result depends on it.
#include "ecs/mail/directory.h"

#include <inttypes.h>

#include "ecs/call/output.h"
#include "ecs/call/violation.h"
#include "ecs/core/registry.h"
#include "ecs/mail/keys.h"
#include "ecs/storage/filter.h"

struct listing {
    struct directory *directory;
    struct sorter sorter;
    bool has_zero, unsorted;
    uint64_t repeat; // The first holder whose key an earlier one has; UINT64_MAX if there is none.
};

static uint32_t bucket_of(const struct directory *directory, weft_key key) {
    return (uint32_t)((entity_hash(directory->world, key) >> 32) * directory->count >> 32);
}

/// The first holder of the key, or NULL.
static const struct holder *holder_of(const struct directory *directory, uint32_t bucket,
                                      weft_key key) {
    for (uint32_t at = directory->starts[bucket]; at < directory->starts[bucket + 1]; at++) {
        const struct holder *const holder = &directory->holders[directory->entries[at].item];
        if (holder->key == key) return holder;
    }
    return NULL;
}

weft_entity weft__directory_find(const struct directory *directory, weft_key key) {
    const struct holder *const holder =
        directory->starts ? holder_of(directory, bucket_of(directory, key), key) : NULL;
    return holder ? holder->entity : 0;
}

static void list_holders(weft_ctx *ctx, const weft_view *view) {
    struct listing *const listing = weft_ctx_user(ctx);
    const weft_key *const keys = WEFT_READ(view, weft_key, 0);
    struct holder *next = listing->directory->holders + weft_view_ordinal(view);
    bool has_zero = false;
    WEFT_EACH_ROW(view, i) {
        *next++ = (struct holder){keys[i], weft_view_entity(view, i)};
        has_zero |= !keys[i];
    }
    if (has_zero) share_flag(&listing->has_zero);
}

static void check_order(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    struct listing *const listing = arg;
    const struct holder *const holders = listing->directory->holders;
    size_t i = max_size(begin, 1);
    while (i < end && holders[i - 1].key < holders[i].key) i++;
    if (i < end) share_flag(&listing->unsorted);
}

static void take_buckets(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    const struct listing *const listing = arg;
    const struct directory *const directory = listing->directory;
    for (size_t i = begin; i < end; i++) {
        listing->sorter.entries[i] =
            (struct sort_entry){bucket_of(directory, directory->holders[i].key), (uint32_t)i};
    }
}

static void find_repeats(weft_ctx *ctx, size_t begin, size_t end, void *arg) {
    (void)ctx;
    struct listing *const listing = arg;
    const struct directory *const directory = listing->directory;
    for (size_t at = max_size(begin, 1); at < end; at++) {
        const struct sort_entry entry = directory->entries[at];
        if (entry.key != directory->entries[at - 1].key) continue;
        const struct holder *const holder = &directory->holders[entry.item];
        if (holder_of(directory, entry.key, holder->key) == holder) continue;
        uint64_t first = LOAD(listing->repeat);
        while (entry.item < first &&
               !__atomic_compare_exchange_n(&listing->repeat, &first, entry.item, true,
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
        }
    }
}

static bool make_table(weft_ctx *ctx, struct listing *listing) {
    struct directory *const directory = listing->directory;
    uint32_t *const starts = CTX_NEW(ctx, uint32_t, directory->count + 1);
    if (!starts || !weft__sorter_init(&listing->sorter, ctx, directory->count)) return false;
    for_blocks(ctx, directory->count, take_buckets, listing);
    weft__sort_counted(&listing->sorter, (uint32_t)directory->count, starts);
    directory->entries = listing->sorter.entries;
    directory->starts = starts;
    if (listing->unsorted) for_blocks(ctx, directory->count, find_repeats, listing);
    if (listing->repeat == UINT64_MAX) return true;
    const struct holder *const second = &directory->holders[listing->repeat];
    weft__violate(ctx, WEFT_ERR_DUPLICATE,
                  "found the key %" PRIu64 " on entities %#" PRIx64 " and %#" PRIx64
                  "; give each its own, or 0 to have one chosen",
                  second->key, weft__directory_find(directory, second->key), second->entity);
    return true;
}

bool weft__directory_build(weft_ctx *ctx, struct directory *directory, bool for_finding) {
    const weft_query *const query = ctx->world->key_query;
    *directory = (struct directory){
        .world = ctx->world, .count = query ? weft__count_rows(query, (struct scope){0}) : 0};
    if (!directory->count) return true;
    directory->holders = CTX_NEW(ctx, struct holder, directory->count);
    struct listing listing = {.directory = directory, .repeat = UINT64_MAX};
    const weft_pass_desc pass = {
        .each = list_holders, .query = query, .user = &listing, .parallel = true, .ordinals = true};
    if (!directory->holders || weft_ctx_pass(ctx, &pass)) return false;
    if (listing.has_zero && (!weft__keys_give_out(ctx) || weft_ctx_pass(ctx, &pass))) return false;
    for_blocks(ctx, directory->count, check_order, &listing);
    return !(listing.unsorted || for_finding) || make_table(ctx, &listing);
}

// A cancel spares the timers that were set after it, in (plan, tile) order.
#include "runtime/cluster/cancels.h"

#include <stdlib.h>

#include "ecs/storage/delivery.h"
#include "ecs/storage/timers.h"

struct cancel {
    struct keyed_timer timer;
    uint32_t mailbox, tile;
};

bool weft__note_keyed_timer(struct tiling *tiling, const struct stream *stream,
                            struct keyed_timer timer) {
    const struct tile *const tile = (struct tile *)tiling;
    if (!tile->ticking) return true;
    uint32_t index = 0;
    while (mailbox_at(tile->shown.world, index)->cursor.stream != stream) index++;
    struct bytes *const list =
        timer.serial ? &tile->mailboxes[index].timers : &tile->mailboxes[index].cancels;
    put_bytes(list, &timer, sizeof timer);
    return !list->failed;
}

static int by_timer(const void *left, const void *right) {
    const struct cancel *const a = left, *const b = right;
    if (a->mailbox != b->mailbox) return a->mailbox < b->mailbox ? -1 : 1;
    if (a->timer.key != b->timer.key) return a->timer.key < b->timer.key ? -1 : 1;
    return (a->timer.id > b->timer.id) - (a->timer.id < b->timer.id);
}

void weft__send_cancels(weft_cluster *cluster) {
    struct bytes *const all = &cluster->cancels;
    for (uint32_t t = 0; t < cluster->tile_count; t++) {
        const struct tile *const tile = cluster->tiles[t];
        for (uint32_t box = 0; box < cluster->model.counts[KIND_MAILBOX]; box++) {
            const struct bytes list = tile->mailboxes[box].cancels;
            for (size_t i = 0; i < ITEM_COUNT(list, struct keyed_timer); i++) {
                PUT_ITEM(all, struct cancel, ITEMS(list, struct keyed_timer)[i], box,
                         tile->shown.number);
            }
        }
    }
    if (all->failed) weft__rank_has_no_memory(&cluster->peers, true);
    if (all->size) qsort(all->at, ITEM_COUNT(*all, struct cancel), sizeof(struct cancel), by_timer);
    weft__put_to_all(&cluster->peers, all->at, all->size);
    weft__bytes_clear(all);
}

static int by_serial(const void *serial, const void *timer) {
    const uint64_t a = *(const uint64_t *)serial, b = ((const struct keyed_timer *)timer)->serial;
    return (a > b) - (a < b);
}

static bool was_set_later(const struct tile *tile, const struct timer *timer,
                          const struct cancel *cancel) {
    const struct bytes list = tile->mailboxes[cancel->mailbox].timers;
    const struct keyed_timer *const set =
        list.size ? bsearch(&timer->serial, list.at, ITEM_COUNT(list, struct keyed_timer),
                            sizeof *set, by_serial)
                  : NULL;
    if (!set) return false;
    return set->place != cancel->timer.place ? set->place > cancel->timer.place
                                             : tile->shown.number > cancel->tile;
}

/// A rank's cancels, in order. They may not be aligned.
struct cancels {
    const char *at;
    size_t count;
};

static struct cancel cancel_at(struct cancels cancels, size_t index) {
    struct cancel cancel;
    memcpy(&cancel, cancels.at + index * sizeof cancel, sizeof cancel);
    return cancel;
}

static bool ends(const struct tile *tile, const struct timer *timer, const struct cancel *cancel) {
    return tile->shown.number != cancel->tile && !was_set_later(tile, timer, cancel);
}

static bool is_cancelled(const struct tile *tile, uint32_t box, const struct timer *timer,
                         struct cancels cancels) {
    struct address address;
    memcpy(&address, timer_value(timer), sizeof address);
    if (address.entity) return false;
    const struct cancel sought = {{.key = address.key, .id = timer->id}, .mailbox = box};
    size_t low = 0;
    for (size_t high = cancels.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const struct cancel cancel = cancel_at(cancels, middle);
        if (by_timer(&cancel, &sought) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; low < cancels.count; low++) {
        const struct cancel cancel = cancel_at(cancels, low);
        if (by_timer(&cancel, &sought)) break;
        if (ends(tile, timer, &cancel)) return true;
    }
    return false;
}

/// It goes through the timers or the cancels, whichever are fewer, since every tile gets them all.
static void cancel_in(const struct tile *tile, uint32_t box, struct cancels cancels) {
    struct timers *const timers = mailbox_at(tile->shown.world, box)->cursor.stream->timers;
    if (!timers || !timers->count) return;
    if (timers->used < cancels.count) {
        for (uint32_t slot = 0; slot < timers->used; slot++) {
            struct timer *const timer = timer_at(timers, slot);
            if (timer->serial && is_cancelled(tile, box, timer, cancels))
                weft__timer_remove(timers, timer);
        }
        return;
    }
    for (size_t nth = 0; nth < cancels.count; nth++) {
        const struct cancel cancel = cancel_at(cancels, nth);
        if (cancel.mailbox != box) continue;
        const size_t count = weft__timers_list_cancelled(timers, cancel.timer.id,
                                                         &(struct address){0, cancel.timer.key});
        for (size_t i = 0; i < count; i++) {
            struct timer *const timer = timers->listed[i].timer;
            if (ends(tile, timer, &cancel)) weft__timer_remove(timers, timer);
        }
    }
}

void weft__apply_cancels(const weft_cluster *cluster, struct reader *from) {
    const uint32_t boxes = cluster->model.counts[KIND_MAILBOX];
    struct cancels cancels = {from->at, 0};
    for (struct cancel cancel; from->left && take_item(from, &cancel, sizeof cancel) &&
                               expect(from, cancel.mailbox < boxes);)
        cancels.count++;
    for (uint32_t t = 0; cancels.count && t < cluster->tile_count; t++) {
        for (uint32_t box = 0; box < boxes; box++) cancel_in(cluster->tiles[t], box, cancels);
    }
}

void weft__forget_keyed_timers(struct tile *tile) {
    for (uint32_t box = 0; box < tile->cluster->model.counts[KIND_MAILBOX]; box++) {
        weft__bytes_clear(&tile->mailboxes[box].timers);
        weft__bytes_clear(&tile->mailboxes[box].cancels);
    }
}

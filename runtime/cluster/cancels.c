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

void weft__send_cancels(weft_cluster *cluster) {
    for (uint32_t t = 0; t < cluster->tile_count; t++) {
        const struct tile *const tile = cluster->tiles[t];
        for (uint32_t box = 0; box < cluster->model.counts[KIND_MAILBOX]; box++) {
            const struct bytes list = tile->mailboxes[box].cancels;
            for (size_t i = 0; i < ITEM_COUNT(list, struct keyed_timer); i++) {
                const struct cancel cancel = {ITEMS(list, struct keyed_timer)[i], box,
                                              tile->shown.number};
                weft__put_to_all(&cluster->peers, &cancel, sizeof cancel);
            }
        }
    }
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

static void cancel_in(const struct tile *tile, const struct cancel *cancel) {
    struct timers *const timers =
        mailbox_at(tile->shown.world, cancel->mailbox)->cursor.stream->timers;
    const size_t count = weft__timers_list(timers, &(struct address){0, cancel->timer.key});
    for (size_t i = 0; i < count; i++) {
        struct timer *const timer = timers->listed[i].timer;
        if (timer->id == cancel->timer.id && !was_set_later(tile, timer, cancel))
            weft__timer_remove(timers, timer);
    }
}

void weft__apply_cancels(const weft_cluster *cluster, struct reader *from) {
    for (struct cancel cancel;
         from->left && take_item(from, &cancel, sizeof cancel) &&
         expect(from, cancel.mailbox < cluster->model.counts[KIND_MAILBOX]);) {
        for (uint32_t t = 0; t < cluster->tile_count; t++) {
            if (cluster->tiles[t]->shown.number != cancel.tile)
                cancel_in(cluster->tiles[t], &cancel);
        }
    }
}

void weft__forget_keyed_timers(struct tile *tile) {
    for (uint32_t box = 0; box < tile->cluster->model.counts[KIND_MAILBOX]; box++) {
        weft__bytes_clear(&tile->mailboxes[box].timers);
        weft__bytes_clear(&tile->mailboxes[box].cancels);
    }
}

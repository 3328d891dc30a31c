// The team's queue. Its lock is taken once for a system or for a worker's whole share of one, never
// for a chunk, and it is what orders all work on one worker after the work that made it ready.
#include "sched/core/workers.h"

#include <stdlib.h>

enum { FAN_OUT = 2 }; // The most tasks that one worker submits at a time; each submits more.

struct team {
    spin_lock lock;
    atomic_bool news;  // The ticking thread has something to do, or is done.
    bool orphaned;     // The scheduler is gone.
    struct work queue; // The head of a circular list.
    struct work pinned;
    uint32_t demand;      // Seats on offer in `queue`.
    uint32_t nodes;       // Queued or running.
    uint32_t outstanding; // Tasks submitted that have not returned,
    uint32_t unstarted;   // and that have not begun.
    bool ticker_idle;
    weft_latch *ticker_latch;
    weft_executor executor;
    struct seat seats[];
};

/// What must be done once the lock is released.
struct summons {
    uint32_t tasks;
    weft_latch *ticker, *owner;
};

struct team *weft__team_create(const weft_executor *executor, const struct lane *lane) {
    // Not from the world's allocator, which may be gone when the last task frees this.
    const size_t size = sizeof(struct team) + executor->workers * sizeof(struct seat);
    struct team *const team = aligned_alloc(CACHE_LINE, size);
    if (!team) return NULL;
    memset(team, 0, size);
    team->queue.next = team->queue.previous = &team->queue;
    team->pinned.next = team->pinned.previous = &team->pinned;
    team->executor = *executor;
    for (uint32_t i = 0; i < executor->workers; i++) {
        team->seats[i] = (struct seat){.lane = *lane, .team = team, .index = i};
    }
    return team;
}

static void unlock_or_free(struct team *team) {
    const bool last = team->orphaned && !team->outstanding;
    spin_release(&team->lock);
    if (last) free(team);
}

void weft__team_release(struct team *team) {
    spin_acquire(&team->lock);
    team->orphaned = true;
    unlock_or_free(team);
}

struct seat *weft__team_first_seat(struct team *team) {
    return &team->seats[0];
}

uint32_t weft__team_size(const struct team *team) {
    return team->executor.workers;
}

static void enqueue(struct team *team, struct work *work) {
    struct work *const head = work->pinned ? &team->pinned : &team->queue;
    work->next = head;
    work->previous = head->previous;
    head->previous = work->previous->next = work;
    if (!work->pinned) team->demand += work->seats;
}

static void give_up_seats(struct team *team, struct work *work, uint32_t seats) {
    if (!seats) return;
    if (!work->pinned) team->demand -= seats;
    work->seats -= seats;
    if (work->seats) return;
    work->previous->next = work->next;
    work->next->previous = work->previous;
}

static struct work *take(struct team *team, struct work *head) {
    struct work *const work = head->next;
    if (work == head) return NULL;
    give_up_seats(team, work, 1);
    if (work->shared) atomic_fetch_add_explicit(&work->inside, 1, memory_order_relaxed);
    return work;
}

/// Decides whom to call for the work that is queued, or for the end of it.
static void summon(struct team *team, struct summons *summons) {
    uint32_t coming = team->unstarted;
    if (team->ticker_idle && (team->demand || team->pinned.next != &team->pinned || !team->nodes)) {
        coming += team->pinned.next == &team->pinned;
        team->ticker_idle = false;
        summons->ticker = team->ticker_latch;
        team->ticker_latch = NULL;
        atomic_store_explicit(&team->news, true, memory_order_relaxed);
    }
    if (team->demand <= coming) return;
    summons->tasks = (uint32_t)min_size(min_size(team->demand - coming, FAN_OUT),
                                        team->executor.workers - 1 - team->outstanding);
    team->outstanding += summons->tasks;
    team->unstarted += summons->tasks;
}

static void help(void *arg);

static void signal_latches(const weft_executor *executor, struct summons summons) {
    if (summons.ticker) executor->signal(executor->user, summons.ticker);
    if (summons.owner) executor->signal(executor->user, summons.owner);
}

/// The caller holds work, or is the ticking thread, so the scheduler and its executor are there.
static void unlock_and_call(struct team *team, struct summons summons) {
    summon(team, &summons);
    spin_release(&team->lock);
    signal_latches(&team->executor, summons);
    for (; summons.tasks; summons.tasks--) {
        if (team->executor.submit(team->executor.user, help, team)) continue;
        spin_acquire(&team->lock);
        team->outstanding--;
        team->unstarted--;
        spin_release(&team->lock);
    }
}

/// Under the lock, after the work has run.
static struct summons leave(struct team *team, struct work *work) {
    if (!work->shared) {
        team->nodes--;
        return (struct summons){0};
    }
    give_up_seats(team, work, work->seats); // Whoever leaves has found nothing more to take.
    weft_latch *const waiter = work->waiter;
    // Release: the owner that sees 0 sees all that was done, and may then end the work's life.
    const bool last = atomic_fetch_sub_explicit(&work->inside, 1, memory_order_release) == 1;
    return (struct summons){.owner = last ? waiter : NULL};
}

static struct seat *sit(struct team *team) {
    const uintptr_t thread = weft__thread_id();
    struct seat *best = NULL;
    for (struct seat *seat = team->seats + 1; seat < team->seats + team->executor.workers; seat++) {
        if (seat->taken) continue;
        if (!best || seat->thread == thread || (best->thread && !seat->thread)) best = seat;
        if (seat->thread == thread) break;
    }
    if (best) best->thread = thread; // There always is one: a seat for each outstanding task.
    if (best) best->taken = true;
    return best;
}

static void help(void *arg) {
    struct team *const team = arg;
    struct summons summons = {0};
    spin_acquire(&team->lock);
    team->unstarted--;
    struct seat *const seat = team->demand ? sit(team) : NULL;
    for (struct work *work; seat && (work = take(team, &team->queue));) {
        unlock_and_call(team, summons);
        work->run(work, seat);
        spin_acquire(&team->lock);
        summons = leave(team, work);
    }
    if (seat) seat->taken = false;
    summon(team, &summons); // Nothing is queued, so this submits nothing.
    const weft_executor executor = team->executor;
    team->outstanding--;
    unlock_or_free(team);
    signal_latches(&executor, summons); // Whoever waits on one keeps the executor alive.
}

void weft__team_post(struct team *team, struct work *nodes) {
    spin_acquire(&team->lock);
    for (struct work *next; nodes; nodes = next) {
        next = nodes->next;
        nodes->seats = 1;
        enqueue(team, nodes);
        team->nodes++;
    }
    unlock_and_call(team, (struct summons){0});
}

/// Takes and returns with the lock.
static void await_news(struct team *team) {
    team->ticker_idle = true;
    atomic_store_explicit(&team->news, false, memory_order_relaxed);
    spin_release(&team->lock);
    for (uint32_t round = 0; !atomic_load_explicit(&team->news, memory_order_relaxed); round++) {
        if (round == BACKOFF_SPIN_ROUNDS && team->executor.wait) break;
        weft__backoff(round);
    }
    spin_acquire(&team->lock);
    if (!team->ticker_idle) return;
    weft_latch latch = {0};
    team->ticker_latch = &latch;
    spin_release(&team->lock);
    team->executor.wait(team->executor.user, &latch);
    spin_acquire(&team->lock);
}

void weft__team_work(struct team *team, struct work *first) {
    struct summons summons = {0};
    if (first) first->run(first, &team->seats[0]);
    spin_acquire(&team->lock);
    while (team->nodes) {
        struct work *work = take(team, &team->pinned);
        if (!work) work = take(team, &team->queue);
        if (work || summons.owner) {
            unlock_and_call(team, summons);
            if (work) work->run(work, &team->seats[0]);
            spin_acquire(&team->lock);
            summons = work ? leave(team, work) : (struct summons){0};
        } else {
            await_news(team);
        }
    }
    spin_release(&team->lock);
    signal_latches(&team->executor, summons);
}

static bool is_deserted(const struct work *work) {
    return !atomic_load_explicit(&work->inside, memory_order_acquire);
}

void weft__team_share(struct seat *seat, struct work *work) {
    struct team *const team = seat->team;
    work->shared = true;
    atomic_init(&work->inside, 1);
    spin_acquire(&team->lock);
    enqueue(team, work);
    unlock_and_call(team, (struct summons){0});
    work->run(work, seat);
    spin_acquire(&team->lock);
    (void)leave(team, work);
    spin_release(&team->lock);
    for (uint32_t round = 0; !is_deserted(work); round++) {
        if (round < BACKOFF_SPIN_ROUNDS || !team->executor.wait) {
            weft__backoff(round);
            continue;
        }
        weft_latch latch = {0};
        spin_acquire(&team->lock);
        const bool waiting = !is_deserted(work);
        work->waiter = waiting ? &latch : NULL;
        spin_release(&team->lock);
        if (waiting) team->executor.wait(team->executor.user, &latch);
        work->waiter = NULL;
    }
}

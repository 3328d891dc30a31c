// Running a phase, and what all phases share.
#include "ecs/phases/window.h"

#include "ecs/pass/parallel.h"
#include "ecs/storage/tags.h"

enum { STEP_NS = 25, MOST_PROMISED_TAGS = 4096 };

struct phase_job {
    struct job job;
    struct window *window;
    phase_fn *phase;
};

static void run_items(struct job *job, struct thread_state *thread, size_t begin, size_t end) {
    const struct phase_job *const phase = (struct phase_job *)job;
    for (size_t item = begin; item < end; item++)
        phase->phase(phase->window, thread, (uint32_t)item);
}

bool weft__run_phase(struct window *window, phase_fn *phase, uint32_t count) {
    struct thread_state *const thread = window->thread;
    struct phase_job job = {
        {.run = run_items, .count = count, .name = "commands", .timed = window->time},
        window,
        phase};
    const uint64_t start = window->time ? weft__now_ns() : 0;
    if (count > 1 && thread->spread) {
        thread->spread(thread, &job.job, (uint64_t)window->step_count * STEP_NS);
    } else {
        for (uint32_t item = 0; item < count; item++)
            weft__job_run(&job.job, thread, item, item + 1);
    }
    if (window->time) {
        window->time->wall_ns += weft__now_ns() - start;
        window->time->work_ns += job.job.work_ns;
        window->time->span_ns += job.job.span_ns;
    }
    return !window->failed;
}

void *weft__window_refill(struct window *window, struct thread_state *thread, size_t size) {
    thread->window_bump.block_pool = &window->world->window_pool;
    void *const memory = weft__bump_take(&thread->window_bump, size, 8);
    if (UNLIKELY(!memory)) share_flag(&window->failed);
    return memory;
}

void *weft__window_scratch(struct window *window, struct thread_state *thread, size_t size) {
    const uint64_t epoch = window->world->window_pool.epoch;
    if (!thread->scratch || thread->scratch_epoch != epoch || thread->scratch_size < size) {
        thread->scratch_size = size * 2;
        thread->scratch_epoch = epoch;
        thread->scratch = window_take(window, thread, thread->scratch_size);
    }
    return thread->scratch;
}

void weft__window_cut(struct window *window, const struct step *step) {
    const uint32_t index = (uint32_t)(step - window->steps) - !!(step->flags & STEP_TARGET);
    uint32_t cut = LOAD(window->cut);
    while (index < cut && !__atomic_compare_exchange_n(&window->cut, &cut, index, true,
                                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

void weft__promise_tags(struct window *window, struct chunk *chunk, uint32_t more) {
    weft_world *const world = window->world;
    if (has_room_for_all_tags(world, chunk)) return;
    const uint32_t lacking =
        count_of_kind(world, KIND_TAG) - (chunk->tags ? chunk->tags->count : 0);
    uint32_t *const promised = &window->promised_tags[chunk - world->chunks.at];
    *promised = (uint32_t)min_size((size_t)*promised + more, lacking);
    if (*promised > MOST_PROMISED_TAGS || !weft__tags_reserve(world, chunk, *promised))
        share_flag(&window->failed);
}

bool weft__grow_promises(struct window *window, uint32_t covered) {
    const uint32_t count = window->world->chunks.count;
    if (!count_of_kind(window->world, KIND_TAG) || covered == count) return true;
    uint32_t *const promised = WINDOW_NEW(window, window->thread, uint32_t, count);
    if (!promised) return false;
    if (covered) memcpy(promised, window->promised_tags, covered * sizeof *promised);
    memset(promised + covered, 0, (count - covered) * sizeof *promised);
    window->promised_tags = promised;
    return true;
}

bool weft__each_log(weft_world *world, bool (*visit)(weft_world *world, struct stream *log)) {
    for (uint32_t i = 0; i < world->logs.count; i++) {
        if (!visit(world, world->logs.at[i])) return false;
    }
    for (uint32_t i = 0; world->deferred_queries && i < world->queries.count; i++) {
        if (world->queries.at[i]->exits && !visit(world, world->queries.at[i]->exits)) return false;
    }
    return true;
}

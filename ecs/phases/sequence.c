// Sequencing: the few things that depend on the commands' order go into short arrays, in that
// order, so that the plan reads nothing else.
#include "ecs/phases/sequence.h"

/// A pair's command is dropped if either of its entities is dead.
static bool is_dropped(const struct step *step) {
    return step->flags & STEP_DROPPED ||
           (steps_of(step->command->kind) == 2 && step[1].flags & STEP_DROPPED);
}

static void count_events(struct piece *piece, struct step *steps, uint16_t *row_counts) {
    uint32_t changes = 0, commands = 0, ids = 0;
    for (struct step *step = steps; step < steps + piece->count; step++) {
        const uint32_t flags = step->flags;
        changes += !!(flags & STEP_CHANGES);
        step->rank = changes & 1023;
        if (flags & STEP_TARGET) continue;
        commands++;
        if (UNLIKELY(flags & (STEP_DROPPED | STEP_PAIRS))) {
            if (is_dropped(step)) step->flags = (flags | STEP_DROPPED) & ~(uint32_t)STEP_PAIRS & 63;
            piece->dropped += !!(step->flags & STEP_DROPPED);
            piece->pair_count += !!(step->flags & STEP_PAIRS);
        }
        if (!(flags & STEP_MOVES)) continue;
        const struct move *const move = step->move;
        if (move->from) row_counts[partition_of(move->from)]++;
        if (move->to) row_counts[partition_of(move->to)]++;
        ids += !move->from || !move->to;
        piece->logged_count += move->notes != NULL;
    }
    piece->changes = changes;
    piece->commands = commands;
    piece->id_count = ids;
}

static struct id_event id_event_of(const struct step *step) {
    const weft_entity entity = step->command->entity;
    if (!(step->flags & STEP_PENDING))
        return (struct id_event){resolve(entity, step->output), NULL};
    return (struct id_event){step->move->from != NULL, &step->output->spawned[(uint32_t)entity]};
}

void weft__sequence_piece(struct window *window, struct thread_state *thread, uint32_t index) {
    struct piece *const piece = &window->pieces[index];
    struct step *const steps = window->steps + piece->first;
    uint16_t row_counts[PARTITIONS] = {0}, rows = 0;
    count_events(piece, steps, row_counts);
    for (uint32_t partition = 0; partition < PARTITIONS; rows += row_counts[partition++])
        piece->row_ends[partition] = rows;

    piece->rows = WINDOW_NEW(window, thread, struct row_event, rows);
    struct id_event *id = piece->ids = WINDOW_NEW(window, thread, struct id_event, piece->id_count);
    struct step **pair = piece->pair_steps =
        WINDOW_NEW(window, thread, struct step *, piece->pair_count);
    struct move **logged = piece->logged_moves =
        WINDOW_NEW(window, thread, struct move *, piece->logged_count);
    if (!piece->rows || !id || !pair || !logged) return;

    for (struct step *step = steps; step < steps + piece->count; step++) {
        if ((step->flags & (STEP_PAIRS | STEP_TARGET)) == STEP_PAIRS) *pair++ = step;
        if (!(step->flags & STEP_MOVES)) continue;
        struct move *const move = step->move;
        if (move->from)
            piece->rows[piece->row_ends[partition_of(move->from)]++] =
                (struct row_event){move->from, move->stay, false};
        if (move->to)
            piece->rows[piece->row_ends[partition_of(move->to)]++] =
                (struct row_event){move->to, STAY_JOINED | (uint32_t)(step - window->steps), true};
        if (!move->from || !move->to) *id++ = id_event_of(step);
        if (move->notes) *logged++ = move;
    }
}

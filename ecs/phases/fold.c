// Folding: each entity is followed through its commands, without changing it. That tells which do
// nothing, which change it in place and which move it, and finds those that must be applied alone.
#include "ecs/phases/fold.h"

#include "ecs/phases/heard.h"
#include "ecs/storage/archetype.h"
#include "ecs/storage/edge.h"
#include "ecs/storage/packed_row.h"
#include "ecs/storage/relation.h"
#include "ecs/storage/tags.h"

enum {
    MOST_LOOKED_BACK = 256, // Of an entity's earlier changes, to learn a bit.
};

/// One of an entity's changes so far.
struct history {
    const struct command *command;
    const struct history *earlier;
};

/// An entity, as its steps so far leave it.
struct subject {
    uint64_t key;                // Its place, or the address of its pending id.
    struct archetype *archetype; // NULL while it is dead.
    const struct history *history;
    struct move *move;        // The latest.
    struct step *last_change; // Since then.
    uint32_t moves, tags_added;
    bool has_pairs, has_dependents;
};

struct folding {
    struct window *window;
    struct thread_state *thread;
    struct subject *subjects;
    struct history *histories;
    uint32_t *table; // Indices of subjects, plus 1.
    uint32_t table_mask, subject_count, history_count, rounds;
    struct step **changes_end;
    struct move **leaving_end;
};

static struct subject *subject_of(struct folding *folding, const struct step *step) {
    const bool pending = step->flags & STEP_PENDING;
    const uint64_t key =
        pending ? (uint64_t)(uintptr_t)&step->output->spawned[(uint32_t)entity_of_step(step)] |
                      (uint64_t)1 << 63
                : step->place;
    for (uint32_t probe = (uint32_t)(key * 0x9e3779b97f4a7c15U >> 40);; probe++) {
        uint32_t *const entry = &folding->table[probe & folding->table_mask];
        if (!*entry) {
            struct subject *const subject = &folding->subjects[folding->subject_count++];
            *entry = folding->subject_count;
            *subject = (struct subject){
                .key = key,
                .archetype =
                    pending ? NULL
                            : unpack_place(folding->window->world, step->place).chunk->archetype};
            return subject;
        }
        if (folding->subjects[*entry - 1].key == key) return &folding->subjects[*entry - 1];
    }
}

static struct place first_place(const struct folding *folding, const struct step *step) {
    return step->flags & STEP_PENDING ? (struct place){0}
                                      : unpack_place(folding->window->world, step->place);
}

enum answer { NO, YES, UNKNOWN, UNCHANGED };

/// What the entity's latest change of the two kinds, to this index, was: YES for the first kind. A
/// set or an add counts as an enable.
static enum answer look_back(const struct subject *subject, enum command_kind yes,
                             enum command_kind no, uint32_t index) {
    uint32_t left = MOST_LOOKED_BACK;
    for (const struct history *past = subject->history; past; past = past->earlier) {
        const enum command_kind kind = past->command->kind;
        if (kind == COMMAND_SPAWN) return yes == COMMAND_TAG ? NO : YES;
        if (!left--) return UNKNOWN;
        if (past->command->index != index) continue;
        if (kind == yes || (yes == COMMAND_ENABLE && (kind == COMMAND_SET || kind == COMMAND_ADD)))
            return YES;
        if (kind == no || (no == COMMAND_DISABLE && kind == COMMAND_REMOVE)) return NO;
    }
    return UNCHANGED;
}

/// For a component that the entity has.
static enum answer is_enabled(const struct folding *folding, const struct subject *subject,
                              const struct step *step) {
    const enum answer answer =
        look_back(subject, COMMAND_ENABLE, COMMAND_DISABLE, step->command->index);
    if (answer != UNCHANGED) return answer;
    return presence_at(first_place(folding, step), step->command->index) == WEFT_ENABLED ? YES : NO;
}

static void note_change(struct folding *folding, struct subject *subject, struct step *step) {
    struct history *const history = &folding->histories[folding->history_count++];
    *history = (struct history){step->command, subject->history};
    subject->history = history;
    step->flags |= STEP_CHANGES;
}

static void change_in_place(struct folding *folding, struct subject *subject, struct step *step) {
    note_change(folding, subject, step);
    step->next = NULL;
    if (subject->move) {
        *(subject->last_change ? &subject->last_change->next : &subject->move->changes) = step;
        subject->last_change = step;
    } else {
        *folding->changes_end = step;
        folding->changes_end = &step->next;
    }
}

/// Returns false if the step must be applied alone, as do the functions below.
static bool put_bit_in_place(struct folding *folding, struct subject *subject, struct step *step,
                             enum answer now, bool wanted, uint64_t bloom) {
    if (now == (wanted ? YES : NO)) return true;
    if (now == UNKNOWN || hears_of_bits(subject->archetype, bloom)) return false;
    change_in_place(folding, subject, step);
    return true;
}

/// The deferred watchers that have the entity as a member, and that this move is the first to
/// leave.
static uint32_t note_exits(const struct folding *folding, const struct subject *subject,
                           const struct step *step, const struct archetype *to,
                           struct log_note *notes) {
    const struct place place = first_place(folding, step);
    uint32_t count = 0;
    for (uint32_t i = 0; place.chunk && i < place.chunk->archetype->watches.count; i++) {
        const struct match *const match = place.chunk->archetype->watches.at[i];
        if (!is_deferred(match->query) ||
            !bit_at(match->marks.at[place.chunk->index].members, place.row) ||
            weft__is_watched_by(to, match->query))
            continue;
        bool stayed = true;
        for (const struct move *move = subject->move; stayed && move; move = move->earlier)
            stayed = weft__is_watched_by(move->to, match->query);
        if (stayed && notes) notes[count] = (struct log_note){match->query->exits, NO_COLUMN, 0};
        count += stayed;
    }
    return count;
}

/// Lists the move's entries in logs, or with `notes` NULL only counts them.
static uint32_t note_logs(const struct folding *folding, const struct subject *subject,
                          const struct move *move, struct log_note *notes) {
    const weft_world *const world = folding->window->world;
    const struct archetype *const from = move->from;
    uint32_t count =
        world->deferred_queries ? note_exits(folding, subject, move->step, move->to, notes) : 0;
    if (!world->logs.count || (move->to && move->to->column_count > from->column_count))
        return count;
    const uint32_t end = move->to ? move->column + 1 : from->column_count;
    for (uint32_t column = move->to ? move->column : 0; column < end; column++) {
        struct stream *const log = component_at(world, from->columns[column].component)->removals;
        if (log && notes) notes[count] = (struct log_note){log, column, 0};
        count += log != NULL;
    }
    return count;
}

static void add_notes(const struct folding *folding, const struct subject *subject,
                      struct move *move) {
    const uint32_t count = note_logs(folding, subject, move, NULL);
    move->notes =
        count ? WINDOW_NEW(folding->window, folding->thread, struct log_note, count + 1) : NULL;
    if (move->notes) move->notes[note_logs(folding, subject, move, move->notes)].log = NULL;
}

static bool add_move(struct folding *folding, struct subject *subject, struct step *step,
                     struct archetype *to, uint32_t column, uint64_t bloom) {
    struct window *const window = folding->window;
    const weft_world *const world = window->world;
    struct archetype *const from = subject->archetype;
    const struct place place = first_place(folding, step);
    if (subject->moves == MOST_MOVES ||
        weft__hears_of_move(from, to, bloom, subject->history ? (struct place){0} : place))
        return false;

    const uint32_t tags = !to ? 0
                          : subject->move
                              ? subject->move->tags
                              : subject->tags_added + (place.chunk ? weft__tags_on(place) : 0);
    struct move *const move = window_take(window, folding->thread,
                                          sizeof *move + (!to    ? 0
                                                          : from ? weft__packed_size(from, tags)
                                                                 : sizeof(weft_entity)));
    if (!move) return true;
    *move = (struct move){.from = from,
                          .to = to,
                          .step = step,
                          .earlier = subject->move,
                          .tags = tags,
                          .column = column};
    if (from && (world->logs.count || world->deferred_queries)) add_notes(folding, subject, move);
    if (subject->move) {
        move->stay = STAY_JOINED | (uint32_t)(subject->move->step - window->steps);
        subject->move->then = move;
    } else {
        if (from && place.chunk) move->stay = place.chunk->index * from->rows_per_chunk + place.row;
        *folding->leaving_end = move;
        folding->leaving_end = &move->next_leaving;
    }
    note_change(folding, subject, step);
    step->flags |= STEP_MOVES;
    step->move = subject->move = move;
    subject->last_change = NULL;
    subject->archetype = to;
    if (++subject->moves > folding->rounds) folding->rounds = subject->moves;
    return true;
}

/// NULL if the archetype is yet to be made, or the spawn gives a component twice.
static struct archetype *archetype_of_spawn(const weft_world *world,
                                            const struct command *command) {
    const weft_value *const values = (const weft_value *)(command + 1);
    uint64_t signature = 0;
    for (uint32_t i = 0; i < command->index; i++)
        signature += component_key(handle_index(values[i].component.id));
    uint32_t probe = 0;
    struct archetype *const found = table_next(&world->archetype_table, signature, &probe);
    if (!found || found->column_count != command->index) return NULL;
    for (uint32_t i = 0; i < command->index; i++) {
        if (column_of(found, handle_index(values[i].component.id)) == NO_COLUMN) return NULL;
    }
    return found;
}

/// For a resident component that the entity has room for. Its log's entries are made one by one.
static bool fold_resident(struct folding *folding, struct subject *subject, struct step *step) {
    const struct command *const command = step->command;
    const bool removes = command->kind == COMMAND_REMOVE;
    const enum answer now = is_enabled(folding, subject, step);
    if (now == YES && command->kind == COMMAND_SET) {
        change_in_place(folding, subject, step);
        return true;
    }
    if (removes && component_at(folding->window->world, command->index)->removals) return false;
    return put_bit_in_place(folding, subject, step, now, !removes, bloom_bit(command->index));
}

static bool logs_a_resident(const weft_world *world, const struct archetype *archetype) {
    for (uint32_t i = 0; world->logs.count && i < archetype->column_count; i++) {
        const struct column *const column = &archetype->columns[i];
        if (column->resident && component_at(world, column->component)->removals) return true;
    }
    return false;
}

static bool fold_value(struct folding *folding, struct subject *subject, struct step *step) {
    const weft_world *const world = folding->window->world;
    const struct command *const command = step->command;
    const uint32_t column = column_of(subject->archetype, command->index);
    const uint64_t bloom = bloom_bit(command->index);
    if (column != NO_COLUMN && subject->archetype->columns[column].resident)
        return fold_resident(folding, subject, step);
    if ((column == NO_COLUMN) != (command->kind == COMMAND_REMOVE)) {
        const struct archetype_edge *const edge =
            find_edge(subject->archetype, world->registries[KIND_COMPONENT].base + command->index);
        return edge && !edge->owns &&
               add_move(folding, subject, step, edge->to, edge->column, bloom);
    }
    if (command->kind != COMMAND_SET) return true;
    // A set also enables.
    if (subject->archetype->columns[column].owns ||
        (hears_of_bits(subject->archetype, bloom) && is_enabled(folding, subject, step) != YES))
        return false;
    change_in_place(folding, subject, step);
    return true;
}

static bool fold_tag(struct folding *folding, struct subject *subject, struct step *step) {
    const uint32_t tag = step->command->index;
    const bool wanted = step->command->kind == COMMAND_TAG;
    enum answer now = look_back(subject, COMMAND_TAG, COMMAND_UNTAG, tag);
    if (now == UNCHANGED) now = is_tagged(first_place(folding, step), tag) ? YES : NO;
    if (wanted && now == NO && subject->move) {
        subject->move->tags++;
    } else if (wanted && now == NO) {
        subject->tags_added++;
        weft__promise_tags(folding->window, first_place(folding, step).chunk, 1);
    }
    return put_bit_in_place(folding, subject, step, now, wanted, bloom_bit(tag));
}

static bool fold_step(struct folding *folding, struct subject *subject, struct step *step) {
    const weft_world *const world = folding->window->world;
    const struct command *const command = step->command;
    const enum command_kind kind = command->kind;
    if (kind == COMMAND_SPAWN) {
        struct archetype *const to = archetype_of_spawn(world, command);
        return to && !to->owns && add_move(folding, subject, step, to, 0, 0);
    }
    if (!subject->archetype) {
        step->flags |= STEP_DROPPED;
        return subject->history &&
               !(kind == COMMAND_SET && component_at(world, command->index)->type.owns);
    }
    switch (kind) {
    case COMMAND_DESPAWN:
        if (subject->has_pairs) step->flags |= STEP_PAIRS;
        return !subject->archetype->owns && !subject->has_dependents &&
               !logs_a_resident(world, subject->archetype) &&
               add_move(folding, subject, step, NULL, 0, 0);
    case COMMAND_SET:
    case COMMAND_ADD:
    case COMMAND_REMOVE: return fold_value(folding, subject, step);
    case COMMAND_ENABLE:
    case COMMAND_DISABLE:
        // Enabling what is absent is a failure, which has a message.
        if (column_of(subject->archetype, command->index) == NO_COLUMN)
            return kind == COMMAND_DISABLE;
        if (component_at(world, command->index)->type.desc.resident) return false;
        return put_bit_in_place(folding, subject, step, is_enabled(folding, subject, step),
                                kind == COMMAND_ENABLE, bloom_bit(command->index));
    case COMMAND_ACTIVATE:
    case COMMAND_DEACTIVATE: {
        enum answer now = look_back(subject, COMMAND_ACTIVATE, COMMAND_DEACTIVATE, 0);
        if (now == UNCHANGED) now = is_active(first_place(folding, step)) ? YES : NO;
        return put_bit_in_place(folding, subject, step, now, kind == COMMAND_ACTIVATE,
                                EVERY_WATCHER);
    }
    case COMMAND_TAG:
    case COMMAND_UNTAG: return fold_tag(folding, subject, step);
    default:
        step->flags |= STEP_PAIRS;
        subject->has_pairs = true;
        subject->has_dependents |= step->flags & STEP_TARGET && kind == COMMAND_RELATE &&
                                   relation_at(world, command->index)->despawn_sources;
        return true;
    }
}

/// The lists that are needed only during the fold share one allocation, which the worker keeps.
static bool make_room(struct folding *folding, uint32_t index) {
    struct window *const window = folding->window;
    size_t count = 0, entries = 16;
    for (uint32_t i = 0; i < window->piece_count; i++)
        count += window->pieces[i].bucket_sizes[index];
    while (entries < count * 2) entries *= 2;
    char *const memory = weft__window_scratch(
        window, folding->thread,
        count * (sizeof(struct subject) + sizeof(struct history)) + entries * sizeof(uint32_t));
    if (!memory) return false;
    folding->subjects = (struct subject *)(void *)memory;
    folding->histories = (struct history *)(folding->subjects + count);
    folding->table = memset(folding->histories + count, 0, entries * sizeof(uint32_t));
    folding->table_mask = (uint32_t)entries - 1;
    return true;
}

void weft__fold_bucket(struct window *window, struct thread_state *thread, uint32_t index) {
    struct bucket *const bucket = &window->buckets[index];
    *bucket = (struct bucket){0};
    struct folding folding = {.window = window,
                              .thread = thread,
                              .changes_end = &bucket->changes,
                              .leaving_end = &bucket->leaving};
    if (!make_room(&folding, index)) return;
    for (uint32_t i = 0; i < window->piece_count; i++) {
        for (struct step *step = window->pieces[i].buckets[index], *next; step; step = next) {
            if (step >= window->steps + LOAD(window->cut)) return;
            next = step->next;
            __builtin_prefetch(next);
            if (!fold_step(&folding, subject_of(&folding, step), step))
                weft__window_cut(window, step);
        }
    }
    bucket->rounds = folding.rounds;
}

// Making a program from a seed. Most are legal, so that ticks do real work; a few are not, so that
// refusals are compared too.
#include "test/stress/program.h"

#include <inttypes.h>
#include <stdio.h>

#include "test/stress/dice.h"
#include "test/stress/values.h"

/// What sets one program's systems apart from another's.
struct tendencies {
    uint64_t dice;
    uint32_t components;
    bool chains; // Mostly parallel systems that keep to their own rows.
    bool staged, commanding, violating, hooked;
};

static bool is_tag(weft_term_kind kind) {
    return kind == WEFT_TERM_TAGGED || kind == WEFT_TERM_NOT_TAGGED;
}

static bool is_write(weft_term_kind kind) {
    return kind == WEFT_TERM_WRITES || kind == WEFT_TERM_OPTIONAL_WRITES ||
           kind == WEFT_TERM_TOGGLES;
}

uint32_t shape_writes(const struct shape *shape) {
    uint32_t mask = 0;
    for (uint32_t i = 0; i < shape->terms.count; i++)
        mask |= (uint32_t)is_write(shape->terms.at[i].kind) << shape->terms.at[i].index;
    return mask;
}

uint32_t shape_names(const struct shape *shape) {
    uint32_t mask = 0;
    for (uint32_t i = 0; i < shape->terms.count; i++)
        mask |= (uint32_t)!is_tag(shape->terms.at[i].kind) << shape->terms.at[i].index;
    return mask;
}

bool system_is_alone(const struct system_spec *spec) {
    bool alone = spec->form == EXCLUSIVE || spec->form == UNKNOWN;
    for (uint32_t i = 0; i < spec->access.count; i++) {
        const weft_term_kind kind = spec->access.at[i].kind;
        alone |= kind >= WEFT_TERM_ADDS && kind <= WEFT_TERM_DESPAWNS;
    }
    return alone;
}

static struct shape make_shape(struct tendencies *tendencies, bool watching) {
    static const weft_term_kind common[] = {WEFT_TERM_READS, WEFT_TERM_WRITES, WEFT_TERM_WRITES};
    uint64_t *const dice = &tendencies->dice;
    struct shape shape = {.terms.count = 1 + roll(dice, one_in(dice, 4) ? TERMS : 3)};
    for (uint32_t i = 0; i < shape.terms.count; i++) {
        struct clause *const term = &shape.terms.at[i];
        term->kind = i < 2 && !one_in(dice, 3) ? PICK(dice, common)
                                               : WEFT_TERM_READS + roll(dice, WEFT_TERM_NOT_TAGGED);
        term->index = roll(dice, is_tag(term->kind) ? TAGS : tendencies->components);
    }
    for (uint32_t n = watching ? 1 + roll(dice, 2) : 0; n; n--)
        shape.changed |= 1U << roll(dice, tendencies->components);
    shape.hooked = tendencies->hooked && one_in(dice, 3);
    shape.hooks_change = shape.hooked && one_in(dice, 2);
    return shape;
}

static struct clause make_access(struct tendencies *tendencies) {
    static const struct clause choices[] = {// With the number of handles; 0 for the components'.
                                            {WEFT_TERM_READS, 0},
                                            {WEFT_TERM_READS, 0},
                                            {WEFT_TERM_WRITES, 0},
                                            {WEFT_TERM_TOGGLES, 0},
                                            {WEFT_TERM_READS_STAMP, 0},
                                            {WEFT_TERM_CONSUMES_REMOVED, 0},
                                            {WEFT_TERM_NO_ACCESS, 1},
                                            {WEFT_TERM_READS_TOPOLOGY, 1},
                                            {WEFT_TERM_READS_RESOURCE, RESOURCES},
                                            {WEFT_TERM_WRITES_RESOURCE, RESOURCES},
                                            {WEFT_TERM_EMITS, QUEUES},
                                            {WEFT_TERM_EMITS, QUEUES},
                                            {WEFT_TERM_EMITS, QUEUES},
                                            {WEFT_TERM_CONSUMES, QUEUES},
                                            {WEFT_TERM_RECEIVES, QUEUES},
                                            {WEFT_TERM_READS_RELATION, RELATIONS},
                                            {WEFT_TERM_WRITES_RELATION, RELATIONS},
                                            {WEFT_TERM_USES_QUERY, QUERIES - 1},
                                            {WEFT_TERM_USES_QUERY, QUERIES - 1}};
    struct clause clause = PICK(&tendencies->dice, choices);
    if (one_in(&tendencies->dice, 30))
        clause = (struct clause){WEFT_TERM_ADDS + roll(&tendencies->dice, 4), 0};
    clause.index = roll(&tendencies->dice, clause.index ? clause.index : tendencies->components);
    return clause;
}

static bool suits(const struct program *program, const struct system_spec *spec,
                  struct clause clause) {
    const uint32_t own = shape_writes(&spec->query);
    const bool parallel = spec->form == PARALLEL;
    switch (clause.kind) {
    case WEFT_TERM_WRITES:
    case WEFT_TERM_TOGGLES: return !parallel;
    case WEFT_TERM_READS: return !parallel || !(own >> clause.index & 1);
    case WEFT_TERM_READS_STAMP:
        return spec->form != UNKNOWN && (!parallel || !(own >> clause.index & 1));
    case WEFT_TERM_CONSUMES:
    case WEFT_TERM_RECEIVES:
    case WEFT_TERM_CONSUMES_REMOVED: return spec->form != UNKNOWN;
    case WEFT_TERM_WRITES_RESOURCE:
    case WEFT_TERM_WRITES_RELATION: return !parallel || spec->reduces;
    case WEFT_TERM_USES_QUERY:
        return !parallel || !(shape_writes(&program->queries[clause.index]) ||
                              shape_names(&program->queries[clause.index]) & own);
    default: return true;
    }
}

static void make_habits(struct tendencies *tendencies, struct system_spec *spec) {
    static const int32_t stages[] = {INT32_MIN, WEFT_STAGE_PRE_UPDATE, 0, 0, 0, 0, 7, INT32_MAX};
    static const uint32_t grains[] = {1, 2, 5, 17, 70};
    uint64_t *const dice = &tendencies->dice;
    const bool each = spec->form <= PARALLEL;
    const uint32_t rarely = tendencies->chains ? 14 : 5;
    spec->stage = tendencies->staged ? PICK(dice, stages) : 0;
    spec->flush = tendencies->staged && one_in(dice, 10);
    spec->grain = spec->form <= PIPELINE && one_in(dice, rarely) ? PICK(dice, grains) : 0;
    spec->ordinals = each && one_in(dice, rarely);
    spec->reduces = each && one_in(dice, 4);
    spec->pinned = spec->form != PARALLEL && one_in(dice, 8);
    spec->gated = one_in(dice, 6);
    spec->every = one_in(dice, 8) ? 2 + roll(dice, 2) : 0;
    spec->offset = roll(dice, spec->every);
    spec->command_odds = tendencies->commanding && one_in(dice, 2) ? 3 + roll(dice, 30) : 0;
    spec->violation_odds = tendencies->violating && one_in(dice, 4) ? 2 + roll(dice, 30) : 0;
    spec->writes_by_row = one_in(dice, 2);
    spec->has_lifecycle = one_in(dice, 8);
    spec->ignore_own_changes = one_in(dice, 3);
    spec->drop_skipped_events = one_in(dice, 3);
    spec->disabled = one_in(dice, 20);
}

static void make_system_spec(struct tendencies *tendencies, const struct program *program,
                             struct system_spec *spec) {
    static const enum form forms[] = {SERIAL,   SERIAL,   SERIAL,   PARALLEL,  PARALLEL, PARALLEL,
                                      PARALLEL, PARALLEL, PIPELINE, PIPELINE,  PIPELINE, CALLBACK,
                                      CALLBACK, CALLBACK, HOSTED,   EXCLUSIVE, UNKNOWN};
    uint64_t *const dice = &tendencies->dice;
    spec->form = tendencies->chains && !one_in(dice, 4) ? PARALLEL : PICK(dice, forms);
    spec->sched = one_in(dice, 3) ? program->sched_count - 1 : 0;
    make_habits(tendencies, spec);
    if (spec->form <= PIPELINE) spec->query = make_shape(tendencies, one_in(dice, 4));
    uint32_t wanted = spec->form > PIPELINE ? 1 + roll(dice, TERMS) : roll(dice, 4);
    if (tendencies->chains && spec->form == PARALLEL && !one_in(dice, 3)) wanted = 0;
    while (spec->access.count < wanted) {
        const struct clause clause = make_access(tendencies);
        if (suits(program, spec, clause) || one_in(dice, 200))
            spec->access.at[spec->access.count++] = clause;
    }
}

/// Orders follow a hidden ranking within each stage, so they form no cycle.
static void make_orders(uint64_t *dice, struct program *program) {
    const uint32_t stride = 1 + roll(dice, SYSTEMS);
    for (uint32_t n = roll(dice, program->system_count); n; n--) {
        const uint32_t a = roll(dice, program->system_count), b = roll(dice, program->system_count);
        struct system_spec *const first = &program->specs[a], *const second = &program->specs[b];
        const bool ranked = a * stride % (SYSTEMS + 1) < b * stride % (SYSTEMS + 1);
        if (first->sched != second->sched || first->stage > second->stage || !ranked) continue;
        if (one_in(dice, 2)) {
            second->after |= 1U << a;
            first->anchored = true;
        } else {
            first->before |= 1U << b;
            second->anchored = true;
        }
    }
    for (uint32_t i = 0; i < program->system_count; i++)
        program->specs[i].late = !program->specs[i].anchored && one_in(dice, 8);
}

static void make_world(uint64_t *dice, struct program *program) {
    static const struct layout layouts[] = {{PLAIN, 0, 0},
                                            {PLAIN, 1, 1},
                                            {PLAIN, 4, 4},
                                            {PLAIN, 8, 8},
                                            {PLAIN, 12, 4},
                                            {PLAIN, 64, 32},
                                            {PLAIN, LARGEST_VALUE, 64},
                                            {LINKED, sizeof(struct linked), 8},
                                            {LINKED, sizeof(struct linked), 8},
                                            {OWNING, sizeof(struct owning), 8}};
    static const size_t chunk_sizes[] = {1, 64, 128, 256, 256, 600, 2000, 0};
    static const size_t capacities[] = {1, 3, 16, 100, 0};
    static const uint32_t populations[] = {0, 6, 20, 20, 40, 40, 40, 70, 70, 140, 300};
    for (uint32_t i = 0; i < program->component_count; i++)
        program->components[i] = PICK(dice, layouts);
    for (uint32_t i = 0; i < QUEUES; i++) program->capacities[i] = PICK(dice, capacities);
    for (uint32_t i = 0; i < RELATIONS; i++) program->despawn_sources[i] = one_in(dice, 3);
    program->chunk_size = PICK(dice, chunk_sizes);
    program->population = PICK(dice, populations);
    if (program->population > 100 && program->chunk_size < 256) program->chunk_size *= 8;
    program->max_entities = one_in(dice, 10) ? program->population + 4 : MOST_ENTITIES;
    program->first_generation = one_in(dice, 10) ? UINT32_MAX - 2 : 0;
    program->first_stamp = one_in(dice, 4) ? UINT32_MAX - roll(dice, 600) : 0;
}

void program_generate(struct program *program, uint64_t seed) {
    struct tendencies tendencies = {.dice = seed};
    uint64_t *const dice = &tendencies.dice;
    stir(dice, 0);
    *program = (struct program){.seed = seed};
    program->component_count = tendencies.components = 2 + roll(dice, COMPONENTS - 1);
    program->system_count = 2 + roll(dice, SYSTEMS - 1);
    program->sched_count = one_in(dice, 8) ? SCHEDS : 1;
    program->steps = 3 + roll(dice, 4);
    tendencies.chains = one_in(dice, 3);
    tendencies.staged = one_in(dice, 2);
    tendencies.commanding = !one_in(dice, 5);
    tendencies.violating = one_in(dice, 3);
    tendencies.hooked = one_in(dice, 2);
    make_world(dice, program);
    for (uint32_t i = 0; i < QUERIES; i++) {
        program->queries[i] = make_shape(&tendencies, i == QUERIES - 1);
        program->queries[i].include_inactive = one_in(dice, 4);
    }
    for (uint32_t i = 0; i < program->system_count; i++)
        make_system_spec(&tendencies, program, &program->specs[i]);
    make_orders(dice, program);
}

static void print_clauses(const struct clauses *clauses) {
    static const char *const names[] = {"",
                                        "reads",
                                        "writes",
                                        "toggles",
                                        "optional_reads",
                                        "optional_writes",
                                        "required",
                                        "excluded",
                                        "disabled",
                                        "any_of",
                                        "tagged",
                                        "not_tagged",
                                        "no_access",
                                        "reads_topology",
                                        "reads_stamp",
                                        "reads_resource",
                                        "writes_resource",
                                        "emits",
                                        "consumes",
                                        "receives",
                                        "consumes_removed",
                                        "reads_relation",
                                        "writes_relation",
                                        "adds",
                                        "removes",
                                        "spawns",
                                        "despawns",
                                        "uses_query"};
    for (uint32_t i = 0; i < clauses->count; i++)
        printf(" %s(%u)", names[clauses->at[i].kind], clauses->at[i].index);
}

#define PRINT_IF_SET(object, member)                                                               \
    ((object)->member ? printf(" " #member "=%#x", (unsigned)(object)->member) : 0)

static void print_shape(const struct shape *shape) {
    print_clauses(&shape->terms);
    PRINT_IF_SET(shape, changed), PRINT_IF_SET(shape, hooked), PRINT_IF_SET(shape, hooks_change);
    PRINT_IF_SET(shape, include_inactive);
}

void program_print(const struct program *program) {
    static const char *const forms[] = {"serial", "parallel",  "pipeline", "callback",
                                        "hosted", "exclusive", "unknown"};
    static const char *const value_kinds[] = {"plain", "linked", "owning"};
    printf("program %" PRIu64 ": %u entities, chunks of %zu bytes", program->seed,
           program->population, program->chunk_size);
    for (uint32_t i = 0; i < program->component_count; i++) {
        printf(", c%u %s %u", i, value_kinds[program->components[i].value_kind],
               program->components[i].size);
    }
    for (uint32_t i = 0; i < QUERIES; i++) {
        printf("\n  query %u:", i);
        print_shape(&program->queries[i]);
    }
    for (uint32_t i = 0; i < program->system_count; i++) {
        const struct system_spec *const spec = &program->specs[i];
        printf("\n  s%u: %s, stage %d;", i, forms[spec->form], spec->stage);
        print_shape(&spec->query);
        printf(";");
        print_clauses(&spec->access);
        printf(";");
        PRINT_IF_SET(spec, sched), PRINT_IF_SET(spec, after), PRINT_IF_SET(spec, before);
        PRINT_IF_SET(spec, grain), PRINT_IF_SET(spec, every), PRINT_IF_SET(spec, command_odds);
        PRINT_IF_SET(spec, violation_odds), PRINT_IF_SET(spec, ordinals),
            PRINT_IF_SET(spec, reduces);
        PRINT_IF_SET(spec, flush), PRINT_IF_SET(spec, pinned), PRINT_IF_SET(spec, gated);
        PRINT_IF_SET(spec, ignore_own_changes), PRINT_IF_SET(spec, drop_skipped_events);
        PRINT_IF_SET(spec, disabled), PRINT_IF_SET(spec, late);
    }
    printf("\n");
}

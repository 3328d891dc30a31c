// Enters a trial's contenders, and judges what they did. Every target gets a finding, even when its
// rival is missing, so that none is dropped in silence.
#include "perf/compare/outcome.h"
#include "perf/compare/libraries.h"
#include "perf/output.h"
#include "perf/timing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const finding blank = {.cost = NAN, .rival_cost = NAN, .ratio = {NAN, NAN, NAN}};

static label joined(const char *first, const char *second) {
    label made;
    snprintf(made.text, sizeof made.text, "%.24s%s%.70s", first, second ? " " : "",
             second ? second : "");
    return made;
}

/// Enters each version of the workload that the library has. `name` replaces the library's.
static void enter(timed_rounds *r, const compare_library *library, const char *workload,
                  const compare_setting *setting, const label *name) {
    const size_t most = sizeof library->lists / sizeof *library->lists;
    for (size_t list = 0; list < most && library->lists[list]; list++) {
        for (const compare_contender *c = library->lists[list]; c->workload; c++) {
            if (strcmp(c->workload, workload) != 0) continue;
            void *state = c->create(setting, library->threads);
            if (!state) continue;
            compare_require(r->count < MAX_PARTICIPANTS, "enter so many contenders");
            r->participants[r->count++] =
                (participant){.name = name ? *name : joined(library->name, c->style),
                              .contender = c,
                              .setting = *setting,
                              .state = state};
        }
    }
}

static const participant *find(const timed_rounds *r, const char *name) {
    for (const participant *e = r->participants; e < r->participants + r->count; e++) {
        if (strcmp(e->name.text, name) == 0) return e;
    }
    return NULL;
}

static compare_setting own_setting(const trial *t, const target *goal) {
    compare_setting setting = t->setting;
    if (goal->count) setting.count = goal->count;
    if (goal->workers || goal->linear) setting.workers = goal->workers;
    if (goal->columns) setting.columns = goal->columns;
    if (goal->variant) setting.variant = goal->variant;
    return setting;
}

static const char *own_workload(const trial *t, const target *goal) {
    return goal->workload ? goal->workload : t->workload;
}

static label rival_of(const trial *t, const target *goal) {
    if (goal->rival) return joined(goal->rival, NULL);
    const compare_setting setting = own_setting(t, goal);
    return joined("own", trial_label(own_workload(t, goal), &setting, t).text);
}

static size_t count_targets(const trial *t) {
    size_t count = 0;
    while (count < TRIAL_MAX_TARGETS && t->targets[count].limit > 0) count++;
    return count;
}

/// The subject goes first. If it is missing, nobody is entered.
static void enter_all(timed_rounds *r, const char *subject, bool alone) {
    const trial *t = r->trial;
    const compare_library *judged = compare_library_at(0);
    for (size_t i = 1; strcmp(judged->name, subject) != 0; i++) judged = compare_library_at(i);
    enter(r, judged, t->workload, &t->setting, NULL);
    if (alone || !r->count) return;
    for (size_t i = 0; !t->no_peers && compare_library_at(i); i++) {
        if (compare_library_at(i) == judged) continue;
        enter(r, compare_library_at(i), t->workload, &t->setting, NULL);
    }
    for (const target *goal = t->targets; goal < t->targets + count_targets(t); goal++) {
        const label name = rival_of(t, goal);
        const compare_setting setting = own_setting(t, goal);
        if (goal->rival || find(r, name.text)) continue;
        enter(r, judged, own_workload(t, goal), &setting, &name);
    }
}

static bool does_same_work(const participant *one, const participant *other) {
    const compare_setting *a = &one->setting, *b = &other->setting;
    const bool both_ways = a->variant < COMPARE_INDEPENDENT && b->variant < COMPARE_INDEPENDENT;
    return strcmp(one->contender->workload, other->contender->workload) == 0 &&
           a->count == b->count && a->columns == b->columns &&
           (a->variant == b->variant || both_ways);
}

static bool checksums_agree(const timed_rounds *r, const char *name) {
    const participant *first = r->participants;
    bool agreed = true;
    for (const participant *e = first; e < first + r->count; e++) {
        if (!does_same_work(e, first) || e->checksum == first->checksum) continue;
        agreed = complain("%s: the checksum of %s is %016" PRIx64 ", but that of %s is %016" PRIx64,
                          name, first->name.text, first->checksum, e->name.text, e->checksum);
    }
    return agreed;
}

static double typical_cost(const timed_rounds *r, const participant *e) {
    double costs[MAX_ROUNDS];
    memcpy(costs, e->costs, sizeof costs);
    sort_samples(costs, r->rounds);
    return quantile(costs, r->rounds, r->trial->best_of_five ? 0 : 0.5);
}

/// Either participant may be NULL.
static finding compare_times(const timed_rounds *r, const participant *subject,
                             const participant *rival) {
    finding found = blank;
    found.unit = r->trial->unit;
    if (subject) found.cost = typical_cost(r, subject);
    if (!subject || !rival) return found;
    found.rival_cost = typical_cost(r, rival);
    double ratios[MAX_ROUNDS];
    for (size_t i = 0; i < r->rounds; i++) ratios[i] = subject->costs[i] / rival->costs[i];
    sort_samples(ratios, r->rounds);
    const size_t margin = interval_margin(r->rounds);
    found.ratio = (estimate){quantile(ratios, r->rounds, 0.5), ratios[margin],
                             ratios[r->rounds - 1 - margin]};
    if (r->trial->best_of_five) found.ratio.value = found.cost / found.rival_cost;
    return found;
}

static finding compare_bytes(const participant *subject, const participant *rival) {
    const double ratio = subject->bytes / rival->bytes;
    return (finding){.unit = "bytes each",
                     .cost = subject->bytes,
                     .rival_cost = rival->bytes,
                     .ratio = {ratio, ratio, ratio}};
}

static void add_findings(outcome *result, const timed_rounds *r) {
    const trial *t = r->trial;
    const participant *subject = r->count ? r->participants : NULL;
    bool judged[MAX_PARTICIPANTS] = {false};
    for (const target *goal = t->targets; goal < t->targets + count_targets(t); goal++) {
        const label name = rival_of(t, goal);
        const participant *rival = find(r, name.text);
        finding found = goal->bytes && subject && rival ? compare_bytes(subject, rival)
                                                        : compare_times(r, subject, rival);
        found.rival = name;
        found.limit = goal->limit;
        found.verdict = judge(found.ratio, goal->limit);
        // The best of five has no interval of its own to give it the benefit of the doubt.
        if (t->best_of_five && found.verdict == VERDICT_UNCLEAR) found.verdict = VERDICT_MISSED;
        result->findings[result->count++] = found;
        if (rival) judged[rival - r->participants] = true;
    }
    for (size_t i = 1; i < r->count; i++) {
        if (judged[i]) continue;
        result->findings[result->count] = compare_times(r, subject, &r->participants[i]);
        result->findings[result->count++].rival = r->participants[i].name;
    }
}

static finding read_gauge(const trial *t) {
    finding found = blank;
    found.unit = t->unit;
    found.cost = t->gauge(&t->setting);
    found.limit = t->targets[0].limit;
    found.verdict = judge((estimate){found.cost, found.cost, found.cost}, found.limit);
    return found;
}

void outcome_measure(outcome *result, const trial *t, const method *how) {
    *result = (outcome){.trial = *t,
                        .name = trial_label(t->workload, &t->setting, NULL),
                        .subject = t->subject && !how->only_weft ? t->subject : COMPARE_WEFT,
                        .agreed = true};
    if (t->gauge) {
        result->findings[result->count++] = read_gauge(t);
        return;
    }
    timed_rounds *r = compare_allocate(1, sizeof *r);
    r->trial = t;
    enter_all(r, result->subject, how->only_weft);
    if (r->count) {
        r->rounds = how->rounds;
        r->steps = how->steps ? how->steps : t->steps;
        rounds_run(r);
    }
    result->rounds = r->rounds;
    result->steps = r->steps;
    result->checksum = r->participants[0].checksum;
    result->agreed = checksums_agree(r, result->name.text);
    if (how->only_weft) {
        result->findings[result->count++] =
            compare_times(r, r->count ? r->participants : NULL, NULL);
    } else {
        add_findings(result, r);
    }
    free(r);
}

// The plan in words: the reason for each edge, a table, and a Graphviz graph. Users' names are
// escaped, so they stay text.
#include <stdarg.h>
#include <stdio.h>
#include <weft/plan.h>

#include "sched/plan/edges.h"

enum { REASON_SIZE = 2 * WEFT_MAX_NAME + 600 };

static bool is_waiting_mail(const weft_sched *sched, const struct edge *edge) {
    return edge->kind == KIND_QUEUE && is_mail_queue(sched->world, edge->subject);
}

static const char *verb_for(const weft_sched *sched, const struct edge *edge, bool writes) {
    if (edge->cause == CAUSE_BITS) return writes ? "toggles" : "tests";
    if (is_waiting_mail(sched, edge)) return writes ? "sends to" : "delivers";
    const struct kind_info *const kind = weft__kinds[edge->kind];
    return writes ? kind->write_verb : kind->read_verb ? kind->read_verb : "reads";
}

static void explain_edge(const weft_sched *sched, const struct edge *edge, char *reason) {

    if (edge->cause == CAUSE_ORDER) {
        (void)snprintf(reason, REASON_SIZE, "ordered explicitly");
        return;
    }
    const enum kind kind = edge->kind;
    const bool is_component = kind == KIND_COMPONENT;
    char subject[WEFT_MAX_NAME + 16], where[400] = "";
    (void)snprintf(subject, sizeof subject, "%s%s%s",
                   is_component ? ""
                                : kind_name(is_waiting_mail(sched, edge) ? KIND_MAILBOX : kind),
                   is_component ? "" : " ", named_at(sched->world, kind, edge->subject)->name);
    if (is_component) {
        const int length = snprintf(
            where, sizeof where, edge->archetype ? " in archetype " : ", with world-wide access");
        if (edge->archetype)
            weft__archetype_describe(sched->world, edge->archetype, where + length,
                                     sizeof where - (size_t)length);
    }
    const char *const first = verb_for(sched, edge, edge->from_writes);
    if (edge->from_writes == edge->to_writes && !weft__kinds[kind]->writers_append) {
        (void)snprintf(reason, REASON_SIZE, "both %.*s %s%s", (int)strlen(first) - 1, first,
                       subject, where);
    } else {
        const bool writes = edge->to_writes && !edge->from_writes;
        (void)snprintf(reason, REASON_SIZE, "that %s and this %s %s%s", first,
                       verb_for(sched, edge, writes), subject, where);
    }
}

static const char *explain_divide(const struct system *before, const struct system *first) {
    if (before->stage != first->stage) return "an earlier stage";
    if (first->flush) return "commands are flushed between them";
    return first->alone ? "this runs alone" : before->alone ? "that runs alone" : "linear mode";
}

struct edge_visitor {
    weft_edge_fn *visit;
    void *user;
};

static void visit_edge(const struct edge *edge, const struct system *to, void *user) {
    const struct edge_visitor *const visitor = user;
    char reason[REASON_SIZE];
    explain_edge(to->sched, edge, reason);
    visitor->visit(edge->from, to->state.rank, reason, visitor->user);
}

static void visit_edges(const weft_sched *sched, weft_edge_fn *visit, void *user) {
    struct system *const *const systems = sched->systems.at;
    uint32_t latest = 0; // The system with the highest batch so far.
    for (uint32_t i = 0; i < sched->plan.segments.count; i++) {
        const struct segment *const segment = &sched->plan.segments.at[i];
        const uint32_t divide = latest;
        for (uint32_t rank = segment->begin; rank < segment->end; rank++) {
            const struct system *const system = systems[rank];
            if (system->batch >= systems[latest]->batch) latest = rank;
            if (sched->linear && rank) {
                visit(rank - 1, rank, explain_divide(systems[rank - 1], system), user);
            } else if (i && !system->edge_count && !system->wait_count) {
                visit(divide, rank, explain_divide(systems[divide], systems[segment->begin]), user);
            }
            weft__each_edge(sched, system, visit_edge, &(struct edge_visitor){visit, user});
        }
    }
}

weft_status weft_sched_each_edge(weft_sched *sched, weft_edge_fn *visit, void *user) {
    const weft_status status = weft_sched_compile(sched);
    if (status) return status;
    if (!visit) return weft__fail(sched->world, WEFT_ERR_INVALID, "%s got no function", __func__);
    callback_begin(sched->world); // The plan must not change under the visit.
    visit_edges(sched, visit, user);
    callback_end(sched->world);
    return WEFT_OK;
}

struct printer {
    const weft_sched *sched;
    const weft_sink *sink;
    bool dot, failed;
    uint32_t next_row;
    size_t name_width;
};

static void put(struct printer *printer, const char *bytes, size_t size) {
    if (!printer->failed && size)
        printer->failed = !printer->sink->write(printer->sink->user, bytes, size);
}

/// For Weft's own words and numbers.
PRINTF(2) static void print(struct printer *printer, const char *format, ...) {
    char text[200];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put(printer, text, min_size((size_t)length, sizeof text - 1));
}

static void print_text(struct printer *printer, const char *text) {
    for (; *text; text++) {
        const bool control = (unsigned char)*text < ' ' || *text == 0x7f;
        if (printer->dot && (*text == '"' || *text == '\\')) put(printer, "\\", 1);
        put(printer, control ? " " : text, 1);
        if (printer->dot && *text == '&') put(printer, "amp;", 4); // Graphviz expands entities.
    }
}

static void start_row(struct printer *printer) {
    const struct system *const system = printer->sched->systems.at[printer->next_row++];
    print(printer, "\n%5u  %6d  ", system->batch, system->stage);
    if (system->chain) {
        print(printer, "%5u  ", system->chain->number);
    } else {
        print(printer, "%5s  ", system->alone ? "alone" : "");
    }
    print_text(printer, system->state.name);
}

/// Gives each system the first edge that keeps it out of an earlier batch.
static void print_row(size_t from, size_t to, const char *reason, void *user) {
    struct printer *const printer = user;
    struct system *const *const systems = printer->sched->systems.at;
    if (to < printer->next_row || systems[from]->batch + 1 != systems[to]->batch) return;
    while (printer->next_row <= to) start_row(printer);
    const size_t length = min_size(strlen(systems[to]->state.name), printer->name_width);
    print(printer, "%*s  after ", (int)(printer->name_width - length), "");
    print_text(printer, systems[from]->state.name);
    print(printer, ": ");
    print_text(printer, reason);
}

/// Shows who uses a space or a mailbox: as a line of the table, or as a node with dashed links.
static void print_users(struct printer *printer, enum kind kind, uint32_t index) {
    const weft_sched *const sched = printer->sched;
    bool started = false;
    for (uint32_t rank = 0; rank < sched->systems.count; rank++) {
        const struct system_state *const system = &sched->systems.at[rank]->state;
        const char *const verb = weft__sync_verb(sched->world, system, kind, index);
        if (!verb) continue;
        if (!started) {
            if (printer->dot)
                print(printer, "  %s%u [shape=ellipse, label=\"", kind_name(kind), index);
            print(printer, "%s ", kind_name(kind));
            print_text(printer, named_at(sched->world, kind, index)->name);
            print(printer, "%s", printer->dot ? "\"];\n" : ": ");
        }
        if (printer->dot) {
            print(printer, "  s%u -> %s%u [style=dashed, arrowhead=none, label=\"%s\"];\n", rank,
                  kind_name(kind), index, verb);
        } else {
            print(printer, "%s", started ? ", " : "");
            print_text(printer, system->name);
            print(printer, " %s", verb);
        }
        started = true;
    }
    if (started && !printer->dot) print(printer, "\n");
}

static void print_spaces_and_mailboxes(struct printer *printer) {
    for (enum kind kind = KIND_SPACE; kind <= KIND_MAILBOX; kind++) {
        for (uint32_t i = 0; i < world_count(printer->sched->world, kind); i++)
            print_users(printer, kind, i);
    }
}

static void print_table(struct printer *printer) {
    const weft_sched *const sched = printer->sched;
    printer->name_width = strlen("system");
    for (uint32_t rank = 0; rank < sched->systems.count; rank++) {
        printer->name_width = max_size(printer->name_width,
                                       min_size(strlen(sched->systems.at[rank]->state.name), 40));
    }
    print(printer, "batch   stage  chain  %-*s  why no earlier", (int)printer->name_width,
          "system");
    visit_edges(sched, print_row, printer);
    while (printer->next_row < sched->systems.count) start_row(printer);
    print(printer, "\n");
    print_spaces_and_mailboxes(printer);
}

static void print_arrow(size_t from, size_t to, const char *reason, void *user) {
    print(user, "  s%zu -> s%zu [label=\"", from, to);
    print_text(user, reason);
    print(user, "\"];\n");
}

static void print_dot(struct printer *printer) {
    const weft_sched *const sched = printer->sched;
    print(printer, "digraph plan {\n  node [shape=box];\n  edge [fontsize=9];\n");
    for (uint32_t rank = 0; rank < sched->systems.count; rank++) {
        const struct system *const system = sched->systems.at[rank];
        print(printer, "  s%u [label=\"", rank);
        print_text(printer, system->state.name);
        print(printer, "\\nbatch %u\"%s];\n", system->batch,
              system->alone ? ", peripheries=2" : "");
    }
    for (uint32_t i = 0; i < sched->plan.chains.count; i++) {
        const struct chain *const chain = sched->plan.chains.at[i];
        print(printer, "  subgraph cluster_%u {\n    label=\"chain %u\";\n", chain->number,
              chain->number);
        for (uint32_t n = 0; n < chain->members.count; n++)
            print(printer, "    s%u;\n", chain_system(chain, n)->state.rank);
        print(printer, "  }\n");
    }
    visit_edges(sched, print_arrow, printer);
    print_spaces_and_mailboxes(printer);
    print(printer, "}\n");
}

weft_status weft_sched_write_plan(weft_sched *sched, weft_plan_format format, weft_sink sink) {
    const weft_status status = weft_sched_compile(sched);
    if (status) return status;
    if (!sink.write || (unsigned)format > WEFT_PLAN_DOT) {
        return weft__fail(sched->world, WEFT_ERR_INVALID, "%s needs a sink and a known format",
                          __func__);
    }
    struct printer printer = {.sched = sched, .sink = &sink, .dot = format == WEFT_PLAN_DOT};
    callback_begin(sched->world);
    (printer.dot ? print_dot : print_table)(&printer);
    callback_end(sched->world);
    return printer.failed
               ? weft__fail(sched->world, WEFT_ERR_FAILED, "the sink refused the plan's text")
               : WEFT_OK;
}

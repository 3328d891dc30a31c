// Checks a file of any kind to its end, and only then prints what it holds.
#include "cli/info.h"

#include <inttypes.h>
#include <stdlib.h>
#include <weft/replay.h>

#include "cli/parts.h"
#include "cli/print.h"

static void print_head(const struct input *input, const char *kind, uint32_t version) {
    print_text(stdout, input->name);
    printf(": a Weft %s, format %" PRIu32 ", %zu bytes, intact\n", kind, version,
           input->bytes.size);
}

static void print_sched(const weft_saved_system *system, void *user) {
    (void)user;
    if (system->name) return;
    printf("  next tick   %" PRIu64 "%s", system->next_tick, *system->sched ? " of " : "");
    print_text(stdout, system->sched);
    putchar('\n');
}

static void count_archetype(const weft_archetype_report *archetype, void *count) {
    (void)archetype;
    ++*(size_t *)count;
}

static void print_save(const weft_snapshot *snapshot) {
    const weft_contents save = weft_snapshot_contents(snapshot);
    size_t archetypes = 0;
    (void)weft_contents_each_archetype(save, count_archetype, &archetypes);
    printf("  entities    %zu\n  archetypes  %zu\n  seed        %" PRIu64 "\n",
           weft_snapshot_count(snapshot), archetypes, weft_contents_seed(save));
    (void)weft_snapshot_each_system(snapshot, print_sched, NULL);
}

static bool print_message(const struct input *input) {
    weft_file *const file = open_bytes(input->name, input->bytes.bytes, input->bytes.size);
    if (!file) return false;
    const weft_file_report *const report = weft_file_get_report(file);
    print_head(input, report->full ? "full delta" : name_of_kind(report->kind), report->version);
    if (report->snapshot) {
        print_save(report->snapshot);
    } else if (report->kind == WEFT_FILE_DELTA) {
        printf("  entities    %zu enter, %zu change, %zu leave\n", report->entering,
               report->entities - report->entering - report->leaving, report->leaving);
    } else {
        printf("  entities    %zu\n", report->entities);
    }
    print_types(file);
    const bool printed = print_file_space("Space", file);
    weft_file_close(file);
    return printed;
}

enum { START, EDITS, INPUTS, REST, LOG_PARTS };

struct log {
    const char *name;
    weft_file *start;
    weft_file_part parts[LOG_PARTS];
};

static weft_status check_tick(const weft_logged_tick *tick, void *user) {
    struct log *const log = user;
    log->parts[INPUTS].count += tick->input_count;
    log->parts[INPUTS].bytes += tick->input_bytes;
    if (!tick->snapshot_size) return WEFT_OK;
    char name[1024];
    (void)snprintf(name, sizeof name, "the snapshot of tick %" PRIu64 " in %s", tick->number,
                   log->name);
    weft_file *const file = open_bytes(name, tick->snapshot, tick->snapshot_size);
    const bool is_save = file && weft_file_get_report(file)->snapshot;
    if (!is_save) complain("%s is not a save", name);
    log->parts[tick->is_start ? START : EDITS].count++;
    log->parts[tick->is_start ? START : EDITS].bytes += tick->snapshot_size;
    if (tick->is_start) log->start = file;
    if (!tick->is_start) weft_file_close(file);
    return is_save ? WEFT_OK : WEFT_ERR_FORMAT;
}

static bool print_scanned(const struct input *input, struct log *log,
                          const weft_replay_report *report) {
    print_text(stdout, input->name);
    printf(": a Weft log, format %" PRIu32 ", %zu bytes, %s\n  label       ", report->version,
           input->bytes.size, report->cut ? "cut short, and intact up to there" : "intact");
    print_text(stdout, *report->label ? report->label : "(none)");
    printf("\n  ticks       %" PRIu64 ", from tick %" PRIu64 "; %" PRIu64 " with a hash\n",
           report->ticks, report->first_tick, report->checked);
    puts("\nAt the start");
    print_save(weft_file_get_report(log->start)->snapshot);
    print_types(log->start);
    log->parts[REST].bytes = input->bytes.size;
    for (int part = START; part < REST; part++) log->parts[REST].bytes -= log->parts[part].bytes;
    print_space("Space", log->parts, LOG_PARTS);
    return print_file_space("Space in the starting snapshot", log->start);
}

static bool print_log(const struct input *input) {
    weft_replay *const replay =
        weft_replay_open(&(weft_replay_desc){.bytes = input->bytes.bytes,
                                             .size = input->bytes.size,
                                             .diagnostics = complaining_diagnostics(input->name)});
    struct log log = {input->name,
                      NULL,
                      {[START] = {.what = "the starting snapshot"},
                       [EDITS] = {.what = "snapshots of the host's edits"},
                       [INPUTS] = {.what = "inputs"},
                       [REST] = {.what = "ticks, hashes and framing"}}};
    const bool printed = replay && weft_replay_scan(replay, check_tick, &log) == WEFT_OK &&
                         print_scanned(input, &log, weft_replay_get_report(replay));
    weft_file_close(log.start);
    weft_replay_close(replay);
    return printed;
}

bool print_info(const struct input *input) {
    return is_log(input) ? print_log(input) : print_message(input);
}

static int run(const struct arguments *arguments) {
    struct input input;
    const bool printed = read_input(arguments->operands[0], &input) && print_info(&input);
    weft_buffer_free(&input.bytes);
    return printed ? EXIT_SUCCESS : EXIT_TROUBLE;
}

const struct command info_command = {
    .name = "info",
    .operands = "FILE",
    .summary = "check a save, delta, transfer or log, and give its types and sizes",
    .description =
        "Checks a save, a delta, a transfer or a log to its end, and prints its format,\n"
        "its types and what takes its space.\n",
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};

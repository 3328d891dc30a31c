// `weft-bench compare`: picks the trials, runs them and reports. Unequal checksums fail it; a
// missed target is a result, and does not.
#include "perf/commands.h"
#include "perf/compare/report.h"
#include "perf/flags.h"
#include "perf/html.h"
#include "perf/output.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weft/jobs.h>

enum { QUICK_ROUNDS = 3, MOST_STEPS = 1000000000 };

typedef struct request {
    parsed_flags workloads;
    uint64_t rounds, steps, workers;
    const char *match, *page_path;
    bool json, quick, list, only_weft;
} request;

static bool is_called(const trial *t, const char *name) {
    return strcmp(name, t->workload) == 0 || (t->group && strcmp(name, t->group) == 0);
}

/// The trial with --workers in place of its two workers.
static trial sized_for(const request *asked, const trial *listed) {
    trial t = *listed;
    if (t.setting.workers > 1) t.setting.workers = (uint32_t)asked->workers;
    return t;
}

static label name_of(const request *asked, const trial *listed) {
    const trial t = sized_for(asked, listed);
    return trial_label(t.workload, &t.setting, NULL);
}

static bool is_chosen(const request *asked, const trial *t) {
    bool named = asked->workloads.count == 0;
    for (size_t i = 0; i < asked->workloads.count; i++) {
        named |= is_called(t, asked->workloads.operands[i]);
    }
    return named && strstr(name_of(asked, t).text, asked->match);
}

/// Returns how many trials are chosen, or complains and returns 0.
static size_t count_chosen(const request *asked) {
    for (size_t i = 0; i < asked->workloads.count; i++) {
        const char *name = asked->workloads.operands[i];
        size_t index = 0;
        while (trial_at(index) && !is_called(trial_at(index), name)) index++;
        if (trial_at(index)) continue;
        complain("unknown workload \"%s\"; see weft-bench compare --list", name);
        return 0;
    }
    size_t count = 0;
    for (size_t i = 0; trial_at(i); i++) count += is_chosen(asked, trial_at(i));
    if (!count) complain("no row's name holds \"%s\"; see weft-bench compare --list", asked->match);
    return count;
}

static void list_chosen(const request *asked) {
    for (size_t i = 0; trial_at(i); i++) {
        const trial *t = trial_at(i);
        if (is_chosen(asked, t)) puts(name_of(asked, t).text);
    }
}

static bool measure_chosen(const request *asked, outcome *results, size_t count) {
    const method how = {.rounds = asked->quick && !asked->rounds ? QUICK_ROUNDS : asked->rounds,
                        .steps = asked->steps,
                        .only_weft = asked->only_weft};
    const bool show_progress = asked->json && isatty(STDERR_FILENO);
    bool agreed = true;
    for (size_t i = 0, done = 0; done < count; i++) {
        if (!is_chosen(asked, trial_at(i))) continue;
        trial t = sized_for(asked, trial_at(i));
        if (asked->quick) t = trial_quick(&t);
        if (show_progress) fprintf(stderr, "\r\033[K%zu/%zu %s", done + 1, count, t.workload);
        outcome *result = &results[done++];
        outcome_measure(result, &t, &how);
        agreed &= result->agreed;
        if (!asked->json) report_rows(result);
    }
    if (show_progress) fputs("\r\033[K", stderr);
    return agreed;
}

// A peer that spins at its barriers loses whole time slices to other processes, which favours
// Weft.
static void warn_if_busy(uint64_t workers) {
    double load = 0;
    if (getloadavg(&load, 1) != 1 || load < weft_available_cpus() + 1.0 - (double)workers) return;
    complain("the load average is %.1f; rows on %u workers need as many idle CPUs", load,
             (unsigned)workers);
}

static bool run(const request *asked, size_t count) {
    // Opened first, so that a bad path costs no minutes of measuring.
    FILE *page = asked->page_path ? html_open(asked->page_path, "Weft beside its peers") : NULL;
    if (asked->page_path && !page) return false;
    if (!asked->quick) warn_if_busy(asked->workers);
    outcome *results = compare_allocate(count, sizeof *results);
    if (!asked->json) report_heading(asked->quick);
    bool ok = measure_chosen(asked, results, count);
    if (asked->json) {
        report_json(results, count, asked->quick);
    } else {
        report_totals(results, count);
    }
    if (page) {
        report_html(page, results, count, asked->quick);
        ok &= html_close(page, asked->page_path);
    }
    free(results);
    return ok;
}

static void explain(void) {
    puts(
        "\nA WORKLOAD is the first word of a row in --list, or a group: flags, chains, cliffs,\n"
        "speedup, growth, memory, snapshot, executor, space, trees or cpp.\n\n"
        "A ratio is Weft's cost over a rival's, each for one unit, so under 1 Weft is the\n"
        "cheaper: the median over rounds in which they take turns, with its 95% interval. The\n"
        "speedup rows divide the best of five instead. A target is the greatest ratio allowed, or\n"
        "with no rival the greatest cost. One under 1.3 is \"unclear\" while the ratio is over it\n"
        "but the interval reaches it. The exit status is 1 if checksums differ.\n\n"
        "Peers are built in with -DWEFT_BUILD_PEERS=ON, where CMake finds them.");
}

int compare_main(int argc, char **argv) {
    request asked = {.workers = 2, .match = ""};
    const flag flags[] = {
        {"--rounds", "N", "samples of each contender (7, or 11 to 51 for targets under 1.3)",
         .number = &asked.rounds, .min = 1, .max = MAX_ROUNDS},
        {"--steps", "N", "runs of the workload in a sample (enough for a few milliseconds)",
         .number = &asked.steps, .min = 1, .max = MOST_STEPS},
        {"--workers", "N", "threads in the rows that use more than one (2)",
         .number = &asked.workers, .min = 2, .max = WEFT_MAX_WORKERS},
        {"--match", "TEXT", "only the rows whose name in --list holds TEXT, such as 2w",
         .text = &asked.match},
        {"--only-weft", NULL, "run no rivals, for a profiler", .on = &asked.only_weft},
        {"--quick", NULL, "tiny sizes and 3 rounds: checks the checksums, not the speed",
         .on = &asked.quick},
        {"--list", NULL, "name the rows, and run nothing", .on = &asked.list},
        {"--json", NULL, "print one JSON object instead of the table", .on = &asked.json},
        {"--report", "FILE.html", "also write a page with a chart", .text = &asked.page_path},
        {0},
    };
    const command spec = {.name = "compare",
                          .operands = "[WORKLOAD...]",
                          .summary = "Measures Weft beside plain arrays and other libraries.",
                          .max_operands = FLAG_MAX_OPERANDS,
                          .flags = flags,
                          .more_help = explain};
    asked.workloads = flags_parse(&spec, argc, argv);
    if (asked.workloads.stop) return asked.workloads.status;
    const size_t count = count_chosen(&asked);
    if (!count) return EXIT_USAGE;
    if (!asked.list) return run(&asked, count) ? EXIT_SUCCESS : EXIT_FAILURE;
    list_chosen(&asked);
    return EXIT_SUCCESS;
}

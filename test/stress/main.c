// weft-stress: runs random programs with consecutive seeds until one fails. Whatever ends it, a
// crash or a hang included, it names the seed.
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "test/stress/stress.h"

enum { DEFAULT_SECONDS = 60, HANG_SECONDS = 120 };

static const char usage[] =
    "usage: weft-stress [--seconds N | --programs N] [--seed S] [--starve] [--no-pools] "
    "[--one-way] "
    "[--epilogue NAME] [--verbose]\n"
    "Runs random programs in linear mode and in every other way, and compares all that they do.\n"
    "  --seconds N   stop after N seconds (default 60)\n"
    "  --programs N  stop after N programs\n"
    "  --seed S      the first program's; the next has S + 1 (default: from the clock)\n"
    "  --starve      instead, run each program again for every allocation, with that one failing\n"
    "  --no-pools    use one thread, where a seed always does the same\n"
    "  --one-way     compare linear mode with one other way, which the seed chooses\n"
    "  --epilogue NAME  end every program with just that file's steps, from test/stress\n"
    "  --verbose     print each program, and all that is compared\n";

struct options {
    uint64_t seconds, programs, seed;
    bool fail_allocations;
};

static char last_words[192];

static void on_signal(int number) {
    if (write(STDERR_FILENO, last_words, strlen(last_words)) < 0) _exit(1);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

// Windows has no alarm, so there the caller limits the time.
static void watch_next_program(void) {
    static const int signals[] = {SIGSEGV, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        (void)signal(signals[i], on_signal);
#ifndef _WIN32
    (void)signal(SIGBUS, on_signal);
    (void)signal(SIGALRM, on_signal);
    alarm(HANG_SECONDS);
#endif
}

static bool read_number(const char *text, uint64_t *number) {
    if (!text || *text < '0' || *text > '9') return false;
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return !errno && !*end;
}

static bool is_epilogue(const char *name) {
    for (size_t i = 0; name && epilogue_name(i); i++) {
        if (!strcmp(epilogue_name(i), name)) return true;
    }
    return false;
}

static bool parse(char **argv, struct options *options, struct stress *stress) {
    for (bool good = true; *++argv;) {
        if (!strcmp(*argv, "--seconds")) {
            good = read_number(*++argv, &options->seconds) && options->seconds;
        } else if (!strcmp(*argv, "--programs")) {
            good = read_number(*++argv, &options->programs) && options->programs;
        } else if (!strcmp(*argv, "--seed")) {
            good = read_number(*++argv, &options->seed);
        } else if (!strcmp(*argv, "--starve")) {
            options->fail_allocations = true;
        } else if (!strcmp(*argv, "--no-pools")) {
            stress->no_pools = true;
        } else if (!strcmp(*argv, "--one-way")) {
            stress->one_way = true;
        } else if (!strcmp(*argv, "--epilogue")) {
            good = is_epilogue(stress->only_epilogue = *++argv);
        } else if (!strcmp(*argv, "--verbose")) {
            stress->verbose = true;
        } else {
            good = false;
        }
        if (!good) return false;
    }
    if (!options->seconds && !options->programs) options->seconds = DEFAULT_SECONDS;
    return true;
}

static void print_counts(const struct stress *stress, uint64_t first_seed) {
    printf("%12" PRIu64 " programs, from seed %" PRIu64 "\n%12" PRIu64 " runs\n", stress->programs,
           first_seed, stress->runs);
    if (stress->refusals)
        printf("%12" PRIu64 " runs with an allocation failing\n", stress->refusals);
    for (enum feature feature = 0; feature < FEATURES; feature++)
        printf("%12" PRIu64 " %s\n", stress->reached[feature], feature_name(feature));
}

int main(int argc, char **argv) {
    const time_t start = time(NULL);
    struct options options = {.seed = (uint64_t)start * 1000000};
    struct stress stress = {0};
    const bool help = argc == 2 && !strcmp(argv[1], "--help");
    if (help || !parse(argv, &options, &stress)) {
        (void)fputs(usage, help ? stdout : stderr);
        return help ? 0 : 2;
    }
    if (stress.verbose) (void)setvbuf(stdout, NULL, _IOLBF, 0);
    bool passed = true;
    for (uint64_t seed = options.seed; passed; seed++) {
        if (options.programs && stress.programs == options.programs) break;
        if (options.seconds && (uint64_t)(time(NULL) - start) >= options.seconds) break;
        (void)snprintf(
            last_words, sizeof last_words,
            "weft-stress: repeat it with%s%s%s --seed %" PRIu64 " --programs 1 --verbose\n",
            options.fail_allocations ? " --starve" : "", stress.only_epilogue ? " --epilogue " : "",
            stress.only_epilogue ? stress.only_epilogue : "", seed);
        watch_next_program();
        passed =
            (options.fail_allocations ? stress_fail_allocations : stress_compare)(&stress, seed);
    }
    stress_end(&stress);
    if (passed) print_counts(&stress, options.seed);
    if (!passed) (void)fprintf(stderr, "weft-stress: FAILED: %s\n%s", stress.fault, last_words);
    return !passed;
}

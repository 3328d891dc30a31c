// weft-bench: picks the command. Results go to stdout, and everything else to stderr.
#include "perf/cluster/commands.h"
#include "perf/commands.h"
#include "perf/output.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const struct {
    const char *name, *operands, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "SCENE", "tick a scene, and print its plan, times and hash", run_main},
    {"sweep", "WORKLOAD", "time a scene or a job workload at several worker counts", sweep_main},
    {"rooms", "", "run the example server in real time, and print its lateness, CPU and memory",
     rooms_main},
    {"compare", "[WORKLOAD...]", "measure Weft beside plain arrays and other libraries",
     compare_main},
    {"replay", "FILE", "repeat a recorded run, and name the first tick that differs", replay_main},
};
static const size_t command_count = sizeof commands / sizeof *commands;

static int print_help(void) {
    puts("Usage: weft-bench COMMAND [FLAG...]\n");
    for (size_t i = 0; i < command_count; i++) {
        printf("  %-7s %-15s %s\n", commands[i].name, commands[i].operands, commands[i].summary);
    }
    puts("\nweft-bench COMMAND --help lists a command's flags; --version prints the version.");
    return EXIT_SUCCESS;
}

/// The value of a flag, which is "" at the end of the line; NULL if it is not given.
static const char *value_of(const char *flag, int argc, char **argv) {
    const size_t length = strlen(flag);
    for (int i = 0; i < argc && argv[i]; i++) {
        if (strncmp(argv[i], flag, length) != 0) continue;
        if (argv[i][length] == '=') return argv[i] + length + 1;
        if (!argv[i][length]) return i + 1 < argc ? argv[i + 1] : "";
    }
    return NULL;
}

static bool is_checkpoint(const char *folder) {
    char path[4096];
    struct stat status;
    return folder && snprintf(path, sizeof path, "%s/weft-manifest", folder) > 0 &&
           stat(path, &status) == 0;
}

static bool is_for_cluster(int argc, char **argv) {
    return (!strcmp(argv[0], "run") || !strcmp(argv[0], "sweep")) &&
           (value_of("--tiles", argc, argv) || value_of("--ranks", argc, argv) ||
            is_checkpoint(value_of("--load", argc, argv)));
}

static int cluster_main(int argc, char **argv) {
#ifdef BENCH_CLUSTER
    return (strcmp(argv[0], "run") ? cluster_sweep_main : cluster_run_main)(argc, argv);
#else
    (void)argc, (void)argv;
    return !complain("this build has no cluster; configure it with -DWEFT_CLUSTER=ON");
#endif
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        complain("name a command; see weft-bench --help");
        return EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) return print_help();
    if (!strcmp(argv[1], "--version")) {
        printf("weft-bench %d.%d.%d\n", WEFT_VERSION_MAJOR, WEFT_VERSION_MINOR, WEFT_VERSION_PATCH);
        return EXIT_SUCCESS;
    }
    if (is_for_cluster(argc - 1, argv + 1)) return cluster_main(argc - 1, argv + 1);
    for (size_t i = 0; i < command_count; i++) {
        if (!strcmp(argv[1], commands[i].name)) return commands[i].run(argc - 1, argv + 1);
    }
    complain("unknown command \"%s\"; see weft-bench --help", argv[1]);
    return EXIT_USAGE;
}

int main(int argc, char **argv) {
    const int status = dispatch(argc, argv);
    return output_close(stdout, "the standard output") ? status : EXIT_FAILURE;
}

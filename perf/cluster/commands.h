// `run` and `sweep` for a cluster. Each takes its own name as argv[0], and returns the exit status.
#ifndef PERF_CLUSTER_COMMANDS_H
#define PERF_CLUSTER_COMMANDS_H

int cluster_run_main(int argc, char **argv);
int cluster_sweep_main(int argc, char **argv);

#endif

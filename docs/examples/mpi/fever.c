// fever FOLDER DAYS: the fever on MPI's ranks. It goes on from the folder's checkpoint, if it has
// one.
#include "../cluster_fever.h"

#include <unistd.h>
#include <weft/jobs.h>
#include <weft/mpi.h>

static weft_status run(weft_cluster *cluster, const char *folder, bool resumes, uint64_t days) {
    weft_status status = resumes ? weft_cluster_load(cluster, folder) : WEFT_OK;
    while (!status && weft_cluster_next_tick(cluster) < days) {
        status = weft_cluster_tick(cluster, 1);
        if (!status && weft_cluster_next_tick(cluster) % 10 == 0)
            status = weft_cluster_save(cluster, folder);
    }
    return status;
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: fever FOLDER DAYS\n", stderr), 2;
    char manifest[4096];
    snprintf(manifest, sizeof manifest, "%s/weft-manifest", argv[1]);
    const bool resumes = access(manifest, F_OK) == 0;

    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm comm = MPI_COMM_WORLD;
    weft_pool *pool = weft_pool_create(NULL);
    const weft_cluster_desc desc = {.transport = weft_mpi_transport(&comm),
                                    .executor = weft_pool_executor(pool),
                                    .seed = 7,
                                    .tiles = {4, 3},
                                    .handles_size = sizeof(Town),
                                    .setup = setup,
                                    .populate = resumes ? NULL : populate,
                                    .balance_every = 20};
    weft_cluster *cluster = weft_cluster_create(&desc);

    size_t cases = 0;
    const bool done =
        cluster && !run(cluster, argv[1], resumes, strtoull(argv[2], NULL, 10)) &&
        !weft_cluster_gather(cluster, (const char *[]){"Fever"}, 1, count_cases, &cases);
    if (done && desc.transport.rank == 0) printf("%zu cases\n", cases);
    weft_cluster_destroy(cluster);
    weft_pool_destroy(pool);
    MPI_Finalize();
    return !done;
}

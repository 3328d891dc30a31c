// One model in a lone world, and then as a cluster of tiles in one process.
#include "cluster_fever.h"

#include <stdio.h>

static size_t cases_alone(void) {
    weft_world *world = weft_world_create(&(weft_world_desc){.seed = 7});
    weft_sched *sched = weft_sched_create(world, NULL);
    Town town;
    if (setup(sched, &town, NULL) && populate(world, NULL, &town, NULL)) {
        for (int day = 0; day < 40; day++) weft_sched_tick(sched, 1);
    }
    size_t cases = 0;
    for (weft_entity e = 0; (e = weft_contents_next_entity(weft_world_contents(world), e));)
        cases += WEFT_GET(world, e, Fever, town.fever)->days > 0;
    weft_sched_destroy(sched);
    weft_world_destroy(world);
    return cases;
}

static size_t cases_in_tiles(void) {
    const weft_cluster_desc desc = {.seed = 7,
                                    .tiles = {4, 3},
                                    .handles_size = sizeof(Town),
                                    .setup = setup,
                                    .populate = populate};
    weft_cluster *cluster = weft_cluster_create(&desc);
    for (int day = 0; day < 40; day++) weft_cluster_tick(cluster, 1);
    size_t cases = 0;
    weft_cluster_gather(cluster, (const char *[]){"Fever"}, 1, count_cases, &cases);
    weft_cluster_destroy(cluster);
    return cases;
}

int main(void) {
    printf("one world: %zu cases\n", cases_alone());
    printf("12 tiles:  %zu cases\n", cases_in_tiles());
    return 0;
}

// The pool as a host's job system: background loading, an event, and completions instead of waits.
#include <semaphore.h>
#include <stdio.h>
#include <weft/jobs.h>

enum { PARTS = 4, PART_SIZE = 1000 };

typedef struct {
    weft_pool *pool;
    weft_job_event loaded;
    int values[PARTS * PART_SIZE];
    long sums[PARTS], total;
    sem_t finished;
} Pipeline;

// Stands for a slow read, which holds only a background thread.
static void load(void *arg) {
    Pipeline *pipeline = arg;
    for (int i = 0; i < PARTS * PART_SIZE; i++) pipeline->values[i] = i;
    weft_job_event_set(&pipeline->loaded);
}

static void sum_part(size_t begin, size_t end, void *arg) {
    Pipeline *pipeline = arg;
    for (size_t i = begin; i < end; i++) pipeline->sums[begin / PART_SIZE] += pipeline->values[i];
}

// Until the values arrive this job is suspended, and its worker is free.
static void sum_parts(void *arg) {
    Pipeline *pipeline = arg;
    if (weft_pool_wait_event(pipeline->pool, &pipeline->loaded) != WEFT_OK) return;
    weft_pool_for(pipeline->pool, PARTS * PART_SIZE, PART_SIZE, sum_part, pipeline);
}

static void add_up(void *arg) {
    Pipeline *pipeline = arg;
    for (int part = 0; part < PARTS; part++) pipeline->total += pipeline->sums[part];
}

static void tell_host(void *arg) {
    Pipeline *pipeline = arg;
    sem_post(&pipeline->finished);
}

int main(void) {
    static Pipeline pipeline;
    weft_pool *pool = pipeline.pool = weft_pool_create(NULL);
    if (!pool || sem_init(&pipeline.finished, 0, 0) != 0) return 1;

    weft_group summing = {0}, adding = {0};
    if (weft_pool_background(pool, NULL, load, &pipeline) != WEFT_OK ||
        weft_pool_submit(pool, &summing, sum_parts, &pipeline) != WEFT_OK ||
        weft_pool_then(pool, &summing, &adding, add_up, &pipeline) != WEFT_OK ||
        weft_pool_notify(pool, &adding, tell_host, &pipeline) != WEFT_OK)
        return 1;

    // A real host would return to its own loop here.
    sem_wait(&pipeline.finished);
    printf("total = %ld\n", pipeline.total);

    weft_pool_destroy(pool);
    sem_destroy(&pipeline.finished);
}

// Reads the past from a snapshot, edits through a transaction, finds the difference, and rolls
// back.
#include <stdio.h>
#include <weft/weft.h>

typedef struct Health {
    int32_t points;
} Health;

static void poison(weft_ctx *ctx, const weft_view *view) {
    Health *health = WEFT_WRITE(view, Health, 0);
    WEFT_EACH_ROW(view, i) health[i].points -= 1;
    (void)ctx;
}

static void add_up(const weft_snapshot_view *view, void *total) {
    const Health *health = WEFT_SNAPSHOT_READ(view, Health, 0);
    WEFT_EACH_ROW(view, i) *(int *)total += health[i].points;
}

int main(void) {
    weft_world *world = weft_world_create(NULL);
    weft_component health = weft_component_register(
        world, &(weft_component_desc){WEFT_LAYOUT(Health),
                                      .fields = {WEFT_FIELD(Health, points, WEFT_I32)}});
    weft_sched *sched = weft_sched_create(world, NULL);
    weft_sched_add(sched, &(weft_system_desc){
                              .name = "poison", .query = {weft_writes(health)}, .each = poison});
    weft_entity hero = WEFT_SPAWN(world, WEFT_VALUE(health, (Health){10}));
    WEFT_SPAWN(world, WEFT_VALUE(health, (Health){5}));

    weft_snapshot *before = weft_snapshot_take(world);
    weft_sched_tick(sched, 1.0);
    uint64_t hash = weft_world_hash(world);

    int total = 0;
    weft_snapshot_each(before, &(weft_query_desc){.terms = {weft_reads(health)}}, add_up, &total);
    printf("total before the tick: %d\n", total);

    weft_snapshot *after = weft_snapshot_take(world);
    weft_difference difference;
    weft_snapshot_diff(before, after, &difference);
    puts(difference.text);

    weft_transaction *heal = weft_transaction_create(after);
    weft_transaction_expect(heal, hero, health);
    weft_transaction_set(heal, hero, WEFT_VALUE(health, (Health){100}));
    weft_status status = weft_transaction_commit(heal, world);
    weft_transaction_destroy(heal);
    printf("commit: %s, hero: %d\n", weft_status_name(status),
           WEFT_GET(world, hero, Health, health)->points);

    weft_world_restore(world, before);
    weft_sched_tick(sched, 1.0);
    printf("the tick repeats: %s\n", weft_world_hash(world) == hash ? "yes" : "no");

    weft_snapshot_release(before);
    weft_snapshot_release(after);
    weft_sched_destroy(sched);
    weft_world_destroy(world);
    return 0;
}

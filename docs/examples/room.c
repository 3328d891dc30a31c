// A room that ticks in real time, and a task that sends it input from beside the ticks.
#include <stdio.h>
#include <weft/weft.h>

typedef struct Deposit {
    int amount;
} Deposit;

typedef struct Bank {
    weft_queue deposits;
    weft_resource balance;
    weft_room room;
} Bank;

static void collect(weft_ctx *ctx) {
    const Bank *bank = weft_ctx_user(ctx);
    const weft_events events = weft_ctx_events(ctx, bank->deposits, sizeof(Deposit));
    int *balance = WEFT_CTX_EDIT_RESOURCE(ctx, int, bank->balance);
    for (size_t i = 0; i < events.count; i++)
        *balance += ((const Deposit *)events.values)[i].amount;
}

static void pay_in(weft_runtime *runtime, void *arg) {
    const Bank *bank = arg;
    for (Deposit deposit = {10}; deposit.amount <= 30; deposit.amount += 10) {
        if (weft_await_timer(runtime, 5000000) != WEFT_OK) return; // 5 ms, or a stop.
        weft_room_post(runtime, bank->room, bank->deposits, &deposit, sizeof deposit);
    }
}

static void stop_when_paid(const weft_room_state *state) {
    const Bank *bank = state->user;
    const int balance = *WEFT_EDIT_RESOURCE(weft_sched_world(state->sched), int, bank->balance);
    if (balance < 60) return;
    printf("balance %d\n", balance);
    weft_runtime_stop(state->runtime);
}

int main(void) {
    weft_pool *pool = weft_pool_create(NULL);
    weft_world *world = weft_world_create(NULL);
    weft_sched *sched =
        weft_sched_create(world, &(weft_sched_desc){.executor = weft_pool_executor(pool)});
    Bank bank = {.deposits = WEFT_QUEUE(world, Deposit), .balance = WEFT_RESOURCE(world, int)};
    const weft_system_desc system = {
        .name = "collect",
        .access = {weft_consumes(bank.deposits), weft_writes_resource(bank.balance)},
        .run = collect,
        .user = &bank,
    };
    weft_sched_add(sched, &system);

    weft_runtime *runtime = weft_runtime_create(&(weft_runtime_desc){.pool = pool});
    const weft_room_desc room = {
        .sched = sched, .rate = 60, .on_ticked = stop_when_paid, .user = &bank};
    bank.room = weft_room_add(runtime, &room);
    if (!bank.room.id || weft_runtime_start_task(runtime, pay_in, &bank) != WEFT_OK) return 1;
    weft_runtime_run(runtime);
    weft_runtime_destroy(runtime);

    weft_sched_destroy(sched);
    weft_world_destroy(world);
    weft_pool_destroy(pool);
    return 0;
}

// The public calls on standalone queries, which run as the world's owner.
#include "ecs/call/hooks.h"
#include "ecs/change/apply.h"
#include "ecs/core/archetype_order.h"
#include "ecs/core/check.h"
#include "ecs/pass/pass.h"
#include "ecs/storage/query.h"

weft_query *weft_query_create_sized(weft_world *world, const weft_query_desc *given,
                                    size_t desc_size) {
    const char *const call = "weft_query_create";
    weft_query_desc desc;
    if (weft__check_settled(world, call) ||
        weft__read_desc(world, &desc, sizeof desc, given, desc_size, call))
        return NULL;
    world->bias++; // Its rows' first stamps are newer than any that was handed out.
    weft_query *const query = weft__query_create(world, &desc, WATCH_SINCE, "a query");
    if (!query) return NULL;
    weft__set_members(query, true, false);
    (void)finish_change(world, WEFT_OK);
    return query;
}

weft_status weft_query_destroy(weft_query *query) {
    if (!query) return WEFT_OK;
    weft_world *const world = query->world;
    const weft_status status = weft__check_settled(world, __func__);
    if (status) return status;
    if (query->users || query->system) {
        return weft__fail(world, WEFT_ERR_BUSY,
                          "a system still uses the query; remove the system first");
    }
    weft__set_members(query, false, false);
    weft__query_destroy(query);
    return finish_change(world, WEFT_OK);
}

static weft_status check_query(const weft_query *query, const char *call) {
    return query ? check_entry(query->world, call)
                 : weft__fail(NULL, WEFT_ERR_INVALID, "%s got a null query", call);
}

size_t weft_query_count(const weft_query *query) {
    if (check_query(query, __func__)) return 0;
    sort_archetypes(query->world);
    return weft__count_rows(query, (struct scope){ALL_ROWS, 0});
}

struct iteration {
    const weft_query *query;
    struct scope scope;
    weft_each_fn *each;
    void *user;
};

static void iterate(weft_ctx *ctx) {
    const struct iteration *const iteration = ctx->head.user;
    struct pass pass;
    pass_init(&pass, ctx, iteration->query, iteration->each, false);
    pass.user = iteration->user;
    pass.scope = iteration->scope;
    (void)weft__pass_run(&pass, NULL);
}

static weft_status each_in(struct iteration iteration, const char *call) {
    const weft_status status = check_query(iteration.query, call);
    if (status) return status;
    weft_world *const world = iteration.query->world;
    if (!iteration.each) return weft__fail(world, WEFT_ERR_INVALID, "%s got no function", call);
    if (iteration.scope.kind == ROWS_SINCE && !(iteration.query->watching & WATCH_SINCE)) {
        return weft__fail(world, WEFT_ERR_INVALID, "%s needs a standalone query with .changed",
                          call);
    }
    return weft__run_as_owner(world, NULL, iterate, &iteration);
}

weft_status weft_query_each(const weft_query *query, weft_each_fn *each, void *user) {
    return each_in((struct iteration){query, {ALL_ROWS, 0}, each, user}, __func__);
}

weft_status weft_query_each_since(const weft_query *query, uint64_t stamp, weft_each_fn *each,
                                  void *user) {
    return each_in((struct iteration){query, {ROWS_SINCE, stamp}, each, user}, __func__);
}

uint64_t weft_world_stamp(const weft_world *world) {
    return check_entry(world, __func__) ? 0 : outer_stamp(world);
}

uint64_t weft_query_stamp(const weft_query *query, weft_entity entity) {
    if (check_query(query, __func__) || !(query->watching & WATCH_SINCE)) return 0;
    const struct place place = locate(query->world, entity);
    const struct match *const match = weft__watch_at(query, place);
    return match && place.chunk && row_matches(match, place)
               ? match->marks.at[place.chunk->index].stamps[place.row]
               : 0;
}

weft_status weft_world_run(weft_world *world, weft_run_fn *run, void *user) {
    const weft_status status = check_entry(world, __func__);
    if (status) return status;
    if (!run) return weft__fail(world, WEFT_ERR_INVALID, "%s got no function", __func__);
    return weft__run_as_owner(world, NULL, run, user);
}

// Pools and schedulers that own their C objects, and the adding of typed systems.
#ifndef WEFT_CPP_SCHEDULER_HPP
#define WEFT_CPP_SCHEDULER_HPP

#include <weft/cpp/system.hpp>
#include <weft/jobs.h>

namespace weft {

/// Owns a pool, so declare it before its schedulers. It is null if making the pool failed.
class pool : public detail::owner<weft_pool, weft_pool_destroy> {
  public:
    explicit pool(const weft_pool_desc &desc = {}) : owner(weft_pool_create(&desc)) {}
    weft_executor executor() const {
        return weft_pool_executor(*this);
    }
};

/// The members of weft_system_desc that a function's parameters do not give.
struct system_options {
    const char *name = nullptr;
    int32_t stage = WEFT_STAGE_UPDATE;
    const char *after[WEFT_MAX_ORDERS] = {}, *before[WEFT_MAX_ORDERS] = {};
    /// Further terms, such as tags, which follow those of the parameters.
    weft_term query[detail::max_option_terms] = {}, access[detail::max_option_terms] = {};
    bool parallel = false;
    uint32_t grain = 0;
    bool exclusive = false, flush = false, pinned = false, disabled = false;
    uint32_t every = 0, offset = 0;
    bool ignore_own_changes = false, drop_skipped_events = false;
};

namespace detail {

inline void apply_options(const system_options &options, declaration &declared) {
    weft_system_desc &desc = declared.desc;
    desc.name = options.name;
    desc.stage = options.stage;
    for (size_t i = 0; i < WEFT_MAX_ORDERS; i++) {
        desc.after[i] = options.after[i];
        desc.before[i] = options.before[i];
    }
    for (const weft_term &term : options.query) declared.match(term);
    for (const weft_term &term : options.access) declared.allow(term);
    desc.parallel = options.parallel;
    desc.grain = options.grain;
    desc.exclusive = options.exclusive;
    desc.flush = options.flush;
    desc.pinned = options.pinned;
    desc.disabled = options.disabled;
    desc.every = options.every;
    desc.offset = options.offset;
    desc.ignore_own_changes = options.ignore_own_changes;
    desc.drop_skipped_events = options.drop_skipped_events;
}

} // namespace detail

/// Adds a function as a system of any scheduler, which keeps the function until the system goes.
/// Returns a null handle if it is refused.
template <class Function>
weft_system add_system(weft_sched *sched, const system_options &options, Function function) {
    using System = detail::system_for<Function>;
    detail::declaration declared = {.world = weft_sched_world(sched)};
    System *const system = new (std::nothrow) System(std::move(function), declared);
    if (!system) return {};
    detail::apply_options(options, declared);
    if constexpr (System::has_query)
        declared.desc.each = System::each;
    else
        declared.desc.run = System::run;
    declared.desc.user = system;
    declared.desc.on_shutdown = System::destroy;
    const weft_system added = weft_sched_add(sched, &declared.desc);
    if (!added.id) delete system;
    return added;
}

/// Adds a sync that builds the listed spaces, and delivers the letters of the other listed types.
template <class... T>
weft_system add_sync(weft_sched *sched, const char *name, int32_t stage = WEFT_STAGE_UPDATE) {
    static_assert(sizeof...(T) <= WEFT_MAX_SYNC_ITEMS,
                  "a sync lists at most WEFT_MAX_SYNC_ITEMS types");
    weft_world *const world = weft_sched_world(sched);
    weft_sync_desc desc = {};
    desc.name = name;
    desc.stage = stage;
    size_t spaces = 0, mailboxes = 0;
    [[maybe_unused]] const auto list = [&]<class Item>(std::type_identity<Item>) {
        // A null handle would end its list unnoticed, so one that no world has takes its place.
        const auto refusable = [](uint64_t id) { return id ? id : UINT64_MAX; };
        if constexpr (requires { &Item::columns_of; })
            desc.spaces[spaces++].id =
                refusable(weft_space_find(world, detail::desc_of<Item>.name).id);
        else
            desc.mailboxes[mailboxes++].id = refusable(detail::mailbox_of<Item>(world).id);
    };
    (..., list(std::type_identity<T>()));
    return weft_sched_add_sync(sched, &desc);
}

/// Owns a scheduler. It is null if making the scheduler failed.
class scheduler : public detail::owner<weft_sched, weft_sched_destroy> {
  public:
    scheduler(weft_world *world, const weft_sched_desc &desc)
        : owner(weft_sched_create(world, &desc)) {}
    /// Without a pool it is in linear mode.
    explicit scheduler(weft_world *world, weft_pool *workers = nullptr)
        : scheduler(world, desc_for(workers)) {}

    template <class Function>
    weft_system add(const system_options &options, Function function) const {
        return add_system(*this, options, std::move(function));
    }
    template <class Function> weft_system add(const char *name, Function function) const {
        return add({.name = name}, std::move(function));
    }
    template <class... T>
    weft_system add_sync(const char *name, int32_t stage = WEFT_STAGE_UPDATE) const {
        return weft::add_sync<T...>(*this, name, stage);
    }
    weft_status remove(weft_system system) const {
        return weft_sched_remove(*this, system);
    }

    weft_status tick(double dt) const {
        return weft_sched_tick(*this, dt);
    }
    uint64_t next_tick() const {
        return weft_sched_next_tick(*this);
    }

  private:
    static weft_sched_desc desc_for(weft_pool *workers) {
        weft_sched_desc desc = {};
        desc.executor = weft_pool_executor(workers);
        desc.linear = !workers;
        return desc;
    }
};

} // namespace weft

#endif

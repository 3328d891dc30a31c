// The parameters of a system, other than components and spans. Each declares its own access, and
// lasts for the call that got it. Their constructors and `declare` are for Weft alone.
#ifndef WEFT_CPP_PARAMETERS_HPP
#define WEFT_CPP_PARAMETERS_HPP

#include <array>
#include <weft/cpp/declaration.hpp>
#include <weft/cpp/world.hpp>

namespace weft {

/// Matches where T is enabled, with no access to its value.
template <class T> struct with : detail::parameter<detail::scope::filter, T> {
    static size_t declare(detail::declaration &system) {
        return system.match(weft_required(detail::component_of<T>(system.world)));
    }
};

/// Matches where T is absent.
template <class T> struct without : detail::parameter<detail::scope::filter, T> {
    static size_t declare(detail::declaration &system) {
        return system.match(weft_excluded(detail::component_of<T>(system.world)));
    }
};

/// Puts T in the system's `.changed`.
template <class T> struct changed : detail::parameter<detail::scope::filter> {
    static size_t declare(detail::declaration &system) {
        system.desc.changed[system.watched] = detail::component_of<T>(system.world);
        return system.watched++;
    }
};

/// A row's T, which counts as written only if edit() is called. A `T &` counts in every row.
template <class T> class mut : public detail::parameter<detail::scope::row, T> {
  public:
    const T &operator*() const {
        return *value_;
    }
    const T *operator->() const {
        return value_;
    }
    T &edit() const {
        return *detail::value_in<T>(
            weft_view_write_row(view_, term_, detail::stored_size<T>, row_));
    }

    static size_t declare(detail::declaration &system) {
        return system.match(detail::reads_or_writes<T>(system.world));
    }
    mut(const T &value, const weft_view *view, size_t term, size_t row)
        : value_(&value), view_(view), term_(term), row_(row) {}

  private:
    const T *value_;
    const weft_view *view_;
    size_t term_, row_;
};

/// Matches where letters of this type have been delivered, and holds the row's.
template <class T> struct letters : detail::parameter<detail::scope::row>, std::span<const T> {
    static size_t declare(detail::declaration &system) {
        return system.match(weft_opens(detail::mailbox_of<T>(system.world)));
    }
    explicit letters(std::span<const T> opened) : std::span<const T>(opened) {}
};

/// The call's weft_ctx. It declares nothing.
class ctx : public detail::parameter<detail::scope::call> {
  public:
    operator weft_ctx *() const {
        return ctx_;
    }
    double dt() const {
        return dt_;
    }
    uint64_t tick() const {
        return weft_ctx_tick(ctx_);
    }
    uint64_t random(uint64_t key, uint32_t draw = 0) const {
        return weft_ctx_random(ctx_, key, draw);
    }
    void fail(const char *message) const {
        weft_ctx_fail(ctx_, message);
    }
    /// For an exclusive system.
    world_ref world() const {
        return weft_ctx_world(ctx_);
    }

    static bool declare(detail::declaration &) {
        return true;
    }
    ctx(bool, weft_ctx *call) : ctx_(call), dt_(weft_ctx_dt(call)) {}

  private:
    weft_ctx *ctx_;
    double dt_; // Asking for it in every row would keep a loop from being vectorised.
};

namespace detail {

template <class T> class single : public parameter<scope::call> {
  public:
    T &operator*() const {
        return *value_;
    }
    T *operator->() const {
        return value_;
    }
    bool is_whole() const {
        return !is_boxed<std::remove_const_t<T>> || value_;
    }

  protected:
    explicit single(T *value) : value_(value) {}

  private:
    T *value_;
};

} // namespace detail

/// A resource: `res<const T>` reads it, and `res<T>` also writes it.
template <class T> class res : public detail::single<T> {
    using Plain = std::remove_const_t<T>;

  public:
    static weft_resource declare(detail::declaration &system) {
        const weft_resource resource = detail::resource_of<Plain>(system.world);
        system.allow(std::is_const_v<T> ? weft_reads_resource(resource)
                                        : weft_writes_resource(resource));
        return resource;
    }
    res(weft_resource resource, weft_ctx *call)
        : detail::single<T>(detail::value_in<T>(weft_ctx_resource_inline(
              call, resource, detail::stored_size<Plain>, !std::is_const_v<T>))) {}
};

/// The system's own state, which starts as zeros and is kept in snapshots. It needs no name.
template <class T> struct locals : detail::single<T> {
    static_assert(std::is_trivial_v<T> && !std::is_const_v<T> && alignof(T) <= 64,
                  "locals must be plain, non-const data with no initialisers; keep other state in "
                  "a resource");

    static bool declare(detail::declaration &system) {
        system.desc.locals_size = sizeof(T);
        return true;
    }
    locals(bool, weft_ctx *call)
        : detail::single<T>(static_cast<T *>(weft_ctx_edit_locals(call, sizeof(T)))) {}
};

/// Any entity's T, by id: `by_id<const T>` reads, and `by_id<T>` also writes.
template <class T> class by_id : public detail::parameter<detail::scope::call> {
    using Plain = std::remove_const_t<T>;

  public:
    /// Null if the entity is dead, or the component is absent or disabled.
    const T *get(entity id) const {
        return detail::value_in<const T>(
            weft_ctx_get(ctx_, id, component_, detail::stored_size<Plain>));
    }
    Plain *edit(entity id) const {
        static_assert(!std::is_const_v<T>, "a by_id<const T> only reads; take a by_id<T> to edit");
        return detail::value_in<Plain>(
            weft_ctx_edit(ctx_, id, component_, detail::stored_size<Plain>));
    }

    static weft_component declare(detail::declaration &system) {
        const weft_term term = detail::reads_or_writes<T>(system.world);
        system.allow(term);
        return {term.id};
    }
    by_id(weft_component component, weft_ctx *call) : component_(component), ctx_(call) {}

  private:
    weft_component component_;
    weft_ctx *ctx_;
};

template <class T> class emitter : public detail::parameter<detail::scope::call> {
  public:
    weft_status emit(const T &event) const {
        return weft_ctx_emit_inline(ctx_, queue_, &event, detail::stored_size<T>);
    }

    static weft_queue declare(detail::declaration &system) {
        const weft_queue queue = detail::queue_of<T>(system.world);
        system.allow(weft_emits(queue));
        return queue;
    }
    emitter(weft_queue queue, weft_ctx *call) : queue_(queue), ctx_(call) {}

  private:
    weft_queue queue_;
    weft_ctx *ctx_;
};

/// The events since the system last ran. It is skipped while there are none, unless `Wakes` is
/// false.
template <class T, bool Wakes = true>
class events : public detail::parameter<detail::scope::call>, public std::span<const T> {
  public:
    /// How many went over the queue's capacity.
    uint64_t lost() const {
        return lost_;
    }

    static weft_queue declare(detail::declaration &system) {
        const weft_queue queue = detail::queue_of<T>(system.world);
        system.allow(Wakes ? weft_consumes(queue) : weft_receives(queue));
        return queue;
    }
    events(weft_queue queue, weft_ctx *call)
        : events(call, weft_ctx_events(call, queue, detail::stored_size<T>)) {}

  private:
    events(weft_ctx *call, weft_events batch)
        : std::span<const T>(detail::span_of<T>(call, batch)), lost_(batch.lost) {}

    uint64_t lost_;
};

template <class T> class mailer : public detail::parameter<detail::scope::call> {
  public:
    weft_status send(entity to, const T &letter) const {
        return weft_ctx_send_inline(ctx_, box_, to, 0, &letter, detail::stored_size<T>);
    }
    weft_status send_key(weft_key to, const T &letter) const {
        return weft_ctx_send_inline(ctx_, box_, 0, to, &letter, detail::stored_size<T>);
    }

    static weft_mailbox declare(detail::declaration &system) {
        const weft_mailbox box = detail::mailbox_of<T>(system.world);
        system.allow(weft_sends(box));
        return box;
    }
    mailer(weft_mailbox box, weft_ctx *call) : box_(box), ctx_(call) {}

  private:
    weft_mailbox box_;
    weft_ctx *ctx_;
};

/// Records commands. It lists the components that they name, since none can be registered in a
/// tick.
template <class... Listed> class commands : public detail::parameter<detail::scope::call> {
    using handles = std::array<weft_component, sizeof...(Listed)>;

  public:
    /// Returns a pending entity, or 0.
    template <class... T> entity spawn(T &&...values) const {
        return detail::spawn_with(weft_cmd_spawn, ctx_, supply(std::forward<T>(values))...);
    }
    weft_status despawn(entity id) const {
        return weft_cmd_despawn(ctx_, id);
    }

    template <class T> weft_status set(entity id, T &&value) const {
        return detail::set_with(weft_cmd_set_unpacked, ctx_, id, supply(std::forward<T>(value)));
    }
    template <class T> weft_status add(entity id) const {
        detail::require_zeros_suit<T>();
        return weft_cmd_add(ctx_, id, handle<T>());
    }
    template <class T> weft_status remove(entity id) const {
        return weft_cmd_remove(ctx_, id, handle<T>());
    }
    template <class T> weft_status enable(entity id) const {
        return weft_cmd_enable(ctx_, id, handle<T>());
    }
    template <class T> weft_status disable(entity id) const {
        return weft_cmd_disable(ctx_, id, handle<T>());
    }

    static handles declare([[maybe_unused]] detail::declaration &system) {
        return {detail::component_of<Listed>(system.world)...};
    }
    commands(const handles &components, weft_ctx *call) : components_(&components), ctx_(call) {}

  private:
    template <class T> weft_component handle() const {
        constexpr size_t index = detail::index_of<T, Listed...>();
        static_assert(
            index < sizeof...(Listed),
            "a command names a component that its weft::commands<...> does not list; add it there");
        return (*components_)[index];
    }
    template <class T> detail::supplied<std::remove_cvref_t<T>> supply(T &&value) const {
        return {handle<std::remove_cvref_t<T>>(), std::forward<T>(value)};
    }

    const handles *components_;
    weft_ctx *ctx_;
};

} // namespace weft

#endif

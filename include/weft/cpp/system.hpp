// Turns a function into a system: its parameters into terms, and its calls into a C callback that
// no exception leaves.
#ifndef WEFT_CPP_SYSTEM_HPP
#define WEFT_CPP_SYSTEM_HPP

#include <tuple>
#include <weft/cpp/binding.hpp>
#include <weft/cpp/search.hpp>

namespace weft::detail {

template <class P> inline constexpr bool is_locals = false;
template <class T> inline constexpr bool is_locals<own_binding<locals<T>>> = true;

/// Whether it stands for something that only a system of a scheduler has.
template <class P> inline constexpr bool is_scheduled = is_locals<P>;
template <class T> inline constexpr bool is_scheduled<own_binding<changed<T>>> = true;
template <class T> inline constexpr bool is_scheduled<own_binding<letters<T>>> = true;
template <class T> inline constexpr bool is_scheduled<own_binding<search<T>>> = true;
template <class T, bool Wakes>
inline constexpr bool is_scheduled<own_binding<events<T, Wakes>>> = true;

template <class Function, class... Binding> class system {
    template <scope Scope> static constexpr bool has = (... || (Binding::weft_scope == Scope));
    template <class T>
    static constexpr bool is_repeated =
        !std::is_void_v<T> && (0 + ... + std::is_same_v<T, typename Binding::weft_queried>) > 1;

    static_assert(!(has<scope::row> && has<scope::run>),
                  "a system takes either rows or spans, not both");
    static_assert(!(... || is_repeated<typename Binding::weft_queried>),
                  "a system takes each component once");
    static_assert((0 + ... + is_locals<Binding>) <= 1,
                  "a system has one weft::locals; put them in one struct");
    static_assert(sizeof...(Binding) <= max_parameters, "a system takes at most 24 parameters");

  public:
    static constexpr bool has_query = has<scope::filter> || has<scope::row> || has<scope::run>;
    static constexpr bool needs_scheduler = (... || is_scheduled<Binding>);

    system(Function function, [[maybe_unused]] declaration &declared)
        : function_(std::move(function)), declared_{Binding::declare(declared)...} {}

    // These take the system from weft_ctx_user().

    static void each(weft_ctx *ctx, const weft_view *view) noexcept {
        const system &self = *static_cast<const system *>(weft_ctx_user(ctx));
        guard([&] { self.bind(ctx, view, std::index_sequence_for<Binding...>()); },
              [&](const char *message) { weft_ctx_fail(ctx, message); });
    }
    static void run(weft_ctx *ctx) noexcept {
        each(ctx, nullptr);
    }
    static void destroy(weft_ctx *ctx) noexcept {
        delete static_cast<system *>(weft_ctx_user(ctx));
    }

  private:
    template <size_t... N>
    void bind(weft_ctx *ctx, const weft_view *view, std::index_sequence<N...>) const {
        // The compiler knows that no column overlaps a copy, so captures stay in registers.
        using Held = std::conditional_t<std::is_trivially_copy_constructible_v<Function> &&
                                            sizeof(Function) <= 64,
                                        const Function, const Function &>;
        Held function = function_;
        if (!call(function, view, Binding(std::get<N>(declared_), ctx, view)...))
            weft_ctx_fail(ctx, "a value that it takes could not be constructed");
    }

    static bool call(const Function &function, [[maybe_unused]] const weft_view *view,
                     Binding... bound) {
        if constexpr (has<scope::run>) {
            WEFT_EACH_RUN(view, begin, end) {
                if (!(... && bound.is_whole(begin))) return false;
                function(bound.at(begin, end)...);
            }
        } else if constexpr (has_query) {
            WEFT_EACH_ROW(view, row) {
                if (!(... && bound.is_whole(row))) return false;
                function(bound.at(row, row)...);
            }
        } else {
            if (!(... && bound.is_whole(0))) return false;
            function(bound.at(0, 0)...);
        }
        return true;
    }

    Function function_;
    std::tuple<decltype(Binding::declare(std::declval<declaration &>()))...> declared_;
};

template <class Function, class Result, class... P> constexpr auto system_from(Result (*)(P...)) {
    static_assert(std::is_void_v<Result>,
                  "a system returns nothing; it fails by ctx.fail() or by throwing");
    return std::type_identity<system<Function, binding<P>...>>();
}

template <class Function, class Result, class Class, class... P>
constexpr auto system_from(Result (Class::*)(P...) const) {
    return system_from<Function>(static_cast<Result (*)(P...)>(nullptr));
}

template <class Function, class Result, class Class, class... P>
constexpr auto system_from(Result (Class::*)(P...)) {
    static_assert(!sizeof(Function), "a system may not be mutable, as snapshots would miss its "
                                     "state; use weft::locals or a resource");
    return system_from<Function>(static_cast<Result (*)(P...)>(nullptr));
}

template <class Function> constexpr auto choose_system() {
    if constexpr (std::is_pointer_v<Function>) {
        return system_from<Function>(Function());
    } else {
        static_assert(
            requires { &Function::operator(); },
            "a system is a function or a lambda whose parameters have types, not auto");
        return system_from<Function>(&Function::operator());
    }
}

template <class Function> using system_for = typename decltype(choose_system<Function>())::type;

} // namespace weft::detail

namespace weft {

/// Calls a function that could be a system, now and on this thread, for all of its matches. Its
/// commands apply at the end. It cannot take changed, locals, events, letters or search.
template <class Function> weft_status each(weft_world *world, Function function) {
    using System = detail::system_for<Function>;
    static_assert(System::has_query,
                  "weft::each needs a function that takes a component or an entity");
    static_assert(!System::needs_scheduler, "weft::each has no changes, locals, events, letters or "
                                            "searches; add the function to a scheduler");
    detail::declaration declared = {.world = world};
    System system(std::move(function), declared);
    weft_query_desc desc = {};
    for (size_t i = 0; i < declared.terms; i++) desc.terms[i] = declared.desc.query[i];
    weft_query *const query = weft_query_create(world, &desc);
    if (!query) return WEFT_ERR_INVALID;
    const weft_status status = weft_query_each(query, System::each, &system);
    weft_query_destroy(query);
    return status;
}

} // namespace weft

#endif

// How each kind of parameter gets its argument. A binding is made once a view, from what its
// `declare` returned, and `at(begin, end)` gives the argument for a row or a run of rows.
#ifndef WEFT_CPP_BINDING_HPP
#define WEFT_CPP_BINDING_HPP

#include <weft/cpp/parameters.hpp>

namespace weft::detail {

/// The base of a binding that has an argument for every row.
template <scope Scope, class Component = void> struct total_binding : parameter<Scope, Component> {
    static constexpr bool is_whole(size_t) {
        return true;
    }
};

/// `T &`, `const T &` or `T`.
template <class T> struct value_binding : parameter<scope::row, std::remove_const_t<T>> {
    column<T> values;

    static size_t declare(declaration &system) {
        return system.match(reads_or_writes<T>(system.world));
    }
    value_binding(size_t term, weft_ctx *, const weft_view *view) : values(view, term) {}
    bool is_whole(size_t row) const {
        return values.is_whole(row);
    }
    T &at(size_t row, size_t) const {
        return values[row];
    }
};

/// `T *` or `const T *`.
template <class T> struct optional_binding : total_binding<scope::row, std::remove_const_t<T>> {
    column<T> values;
    const weft_view *view;
    size_t term;

    static size_t declare(declaration &system) {
        const weft_component component = component_of<std::remove_const_t<T>>(system.world);
        return system.match(std::is_const_v<T> ? weft_optional_reads(component)
                                               : weft_optional_writes(component));
    }
    optional_binding(size_t number, weft_ctx *, const weft_view *rows)
        : values(rows, number), view(rows), term(number) {}
    T *at(size_t row, size_t) const {
        return values.exists() && weft_view_has(view, term, row) && values.is_whole(row)
                   ? &values[row]
                   : nullptr;
    }
};

template <class T> struct span_binding : total_binding<scope::run, std::remove_const_t<T>> {
    static_assert(!is_boxed<std::remove_const_t<T>>,
                  "a type that is not trivially copyable gives no span; take it row by row");
    column<T> values;

    static size_t declare(declaration &system) {
        return system.match(reads_or_writes<T>(system.world));
    }
    span_binding(size_t term, weft_ctx *, const weft_view *view) : values(view, term) {}
    std::span<T> at(size_t begin, size_t end) const {
        return {&values[begin], end - begin};
    }
};

/// `entity`, or a span of them.
template <scope Scope> struct entity_binding : total_binding<Scope> {
    const entity *entities;

    static bool declare(declaration &) {
        return true;
    }
    entity_binding(bool, weft_ctx *, const weft_view *view) : entities(view->entities) {}
    auto at(size_t begin, [[maybe_unused]] size_t end) const {
        if constexpr (Scope == scope::row)
            return entities[begin];
        else
            return std::span<const entity>(entities + begin, end - begin);
    }
};

/// One of Weft's own parameter types.
template <class P> struct own_binding : parameter<scope::call> {
    P argument;

    static auto declare(declaration &system) {
        return P::declare(system);
    }
    template <class Declared>
    own_binding(const Declared &declared, weft_ctx *ctx, const weft_view *)
        : argument(declared, ctx) {}
    bool is_whole(size_t) const {
        return argument.is_whole();
    }
    P &at(size_t, size_t) {
        return argument;
    }
};

template <class P>
requires(P::weft_scope == scope::filter) struct own_binding<P>
    : total_binding<scope::filter, typename P::weft_queried> {
    static size_t declare(declaration &system) {
        return P::declare(system);
    }
    own_binding(size_t, weft_ctx *, const weft_view *) {}
    P at(size_t, size_t) const {
        return {};
    }
};

template <class T> struct own_binding<mut<T>> : value_binding<const T> {
    const weft_view *view;
    size_t term;

    static size_t declare(declaration &system) {
        return mut<T>::declare(system);
    }
    own_binding(size_t number, weft_ctx *ctx, const weft_view *rows)
        : value_binding<const T>(number, ctx, rows), view(rows), term(number) {}
    mut<T> at(size_t row, size_t) const {
        return {this->values[row], view, term, row};
    }
};

template <class T> struct own_binding<letters<T>> : total_binding<scope::row> {
    weft_ctx *ctx;
    const weft_view *view;
    size_t term;

    static size_t declare(declaration &system) {
        return letters<T>::declare(system);
    }
    own_binding(size_t number, weft_ctx *call, const weft_view *rows)
        : ctx(call), view(rows), term(number) {}
    letters<T> at(size_t row, size_t) const {
        return letters<T>(span_of<T>(ctx, weft_view_mail(view, term, row, stored_size<T>)));
    }
};

template <class P> inline constexpr bool is_span = false;
template <class T> inline constexpr bool is_span<std::span<T>> = true;

template <class P> constexpr auto choose_binding() {
    using Bare = std::remove_cvref_t<P>;
    static_assert(!std::is_rvalue_reference_v<P>,
                  "a system cannot move from its arguments; take T & or const T &");
    if constexpr (requires { Bare::weft_scope; }) {
        return std::type_identity<own_binding<Bare>>();
    } else if constexpr (std::is_same_v<Bare, entity>) {
        return std::type_identity<entity_binding<scope::row>>();
    } else if constexpr (std::is_same_v<Bare, std::span<const entity>>) {
        return std::type_identity<entity_binding<scope::run>>();
    } else if constexpr (is_span<Bare>) {
        return std::type_identity<span_binding<typename Bare::element_type>>();
    } else if constexpr (std::is_pointer_v<Bare>) {
        return std::type_identity<optional_binding<std::remove_pointer_t<Bare>>>();
    } else if constexpr (std::is_reference_v<P>) {
        return std::type_identity<value_binding<std::remove_reference_t<P>>>();
    } else {
        return std::type_identity<value_binding<const Bare>>();
    }
}

template <class P> using binding = typename decltype(choose_binding<P>())::type;

} // namespace weft::detail

#endif

// What a system's parameters declare, and what every kind of parameter has in common.
#ifndef WEFT_CPP_DECLARATION_HPP
#define WEFT_CPP_DECLARATION_HPP

#include <weft/cpp/registry.hpp>
#include <weft/sched.h>

namespace weft::detail {

/// Each parameter adds at most one entry to each list, and a system's options add the rest.
inline constexpr size_t max_option_terms = 8, max_parameters = WEFT_MAX_TERMS - max_option_terms;

struct declaration {
    weft_world *world = nullptr;
    weft_system_desc desc = {};
    size_t terms = 0, accesses = 0, watched = 0;

    /// Returns the term's number.
    size_t match(weft_term term) {
        desc.query[terms] = term;
        return terms++;
    }
    void allow(weft_term term) {
        desc.access[accesses++] = term;
    }
};

/// What a parameter stands for, which decides how often the system's function is called.
enum class scope { call, filter, row, run };

/// The base of Weft's own parameter types. Each has a static `declare(declaration &)`. One in
/// the scope of a call is made from what that returned and a ctx.
template <scope Scope, class Component = void> struct parameter {
    static constexpr scope weft_scope = Scope;
    using weft_queried = Component; ///< The component that it puts in the query, if any.

    /// False if a boxed value that it needs could not be made.
    static constexpr bool is_whole() {
        return true;
    }
};

/// Reads if T is const.
template <class T> weft_term reads_or_writes(weft_world *world) {
    const weft_component component = component_of<std::remove_const_t<T>>(world);
    return std::is_const_v<T> ? weft_reads(component) : weft_writes(component);
}

/// Entries of an empty type have no bytes, so a span of them needs memory of its own.
template <class T> std::span<const T> span_of([[maybe_unused]] weft_ctx *ctx, weft_events batch) {
    if constexpr (is_marker<T>) {
        batch.values = batch.count ? weft_ctx_scratch(ctx, batch.count * sizeof(T)) : nullptr;
        if (!batch.values) return {};
    }
    return {static_cast<const T *>(batch.values), batch.count};
}

/// A view's column of T, which may be const or boxed.
template <class T> class column {
    using Plain = std::remove_const_t<T>;
    using Stored = std::conditional_t<is_boxed<Plain>, box<Plain> *const, T>;
    static_assert(!is_marker<Plain>, "an empty type has no value; match it with weft::with<T>");

  public:
    column(const weft_view *view, size_t term) {
        if constexpr (std::is_const_v<T>)
            values_ = static_cast<Stored *>(weft_view_read(view, term, stored_size<Plain>));
        else
            values_ = static_cast<Stored *>(weft_view_write(view, term, stored_size<Plain>));
    }

    bool exists() const {
        return values_;
    }
    bool is_whole([[maybe_unused]] size_t row) const {
        if constexpr (is_boxed<Plain>)
            return values_[row];
        else
            return true;
    }
    T &operator[](size_t row) const {
        if constexpr (is_boxed<Plain>)
            return values_[row]->value;
        else
            return values_[row];
    }

  private:
    Stored *values_;
};

} // namespace weft::detail

#endif

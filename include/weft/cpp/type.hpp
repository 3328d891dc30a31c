// What a program says of its C++ types, and how each is stored.
#ifndef WEFT_CPP_TYPE_HPP
#define WEFT_CPP_TYPE_HPP

#include <cstddef>
#include <span>
#include <type_traits>
#include <weft/ecs.h>

/// Names a type, in its own namespace or the global one, before its first use with Weft. Any other
/// members of weft::type_desc may follow: WEFT_TYPE(Sprite, "Sprite", .transient = true).
#define WEFT_TYPE(Type, text, ...)                                                                 \
    [[maybe_unused]] constexpr ::weft::type_desc<Type> weft_desc_of(::weft_type_key<Type>) {       \
        return {.name = text, __VA_ARGS__};                                                        \
    }                                                                                              \
    static_assert(true)

/// For that macro alone. It is global so that look-up reaches the global namespace too.
template <class Type> struct weft_type_key {};

namespace weft {

using entity = weft_entity;

/// The members are those of weft_component_desc, but for the last three.
template <class T> struct type_desc {
    /// Stands for the type in files, and between C, C++ and shared libraries.
    const char *name = nullptr;
    weft_field fields[WEFT_MAX_FIELDS] = {};
    bool transient = false;
    const weft_detail *details = nullptr;
    size_t element_size = 0;
    bool resident = false;
    size_t capacity = 0; ///< Of its queue, for an event.
    /// For a type that is not trivially copyable. Without them it is hashed by presence only, and
    /// cannot be saved. `load` gets a default-constructed value.
    bool (*save)(const T &value, const weft_sink &sink) = nullptr;
    bool (*load)(T &value, std::span<const std::byte> bytes) = nullptr;
};

namespace detail {

template <class T>
concept named = requires {
    weft_desc_of(::weft_type_key<T>{});
};

template <class T> constexpr type_desc<T> find_desc() {
    static_assert(named<T>,
                  "Weft has no name for this type; give it one with WEFT_TYPE(Type, \"Name\")");
    if constexpr (named<T>)
        return weft_desc_of(::weft_type_key<T>{});
    else
        return {.name = ""};
}

// Not inline: g++ would make that a unique symbol, which keeps a plug-in from being unloaded.
template <class T> static constexpr type_desc<T> desc_of = find_desc<T>();

/// Rows move as bytes, so any other value lives in a box, and its row holds the box's address.
template <class T> inline constexpr bool is_boxed = !std::is_trivially_copyable_v<T>;

template <class T> inline constexpr bool is_marker = std::is_empty_v<T> && !is_boxed<T>;

template <class T>
inline constexpr size_t stored_size = is_boxed<T>    ? sizeof(void *)
                                      : is_marker<T> ? 0
                                                     : sizeof(T);

template <class T>
inline constexpr size_t stored_alignment = is_boxed<T>    ? alignof(void *)
                                           : is_marker<T> ? 0
                                                          : alignof(T);

/// The place of T among the others, or their number if it is not one of them.
template <class T, class... Listed> constexpr size_t index_of() {
    size_t index = 0;
    (void)(... || (std::is_same_v<T, Listed> || (++index, false)));
    return index;
}

} // namespace detail
} // namespace weft

#endif

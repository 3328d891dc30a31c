// Values that are not trivially copyable, kept on the heap through a component's hooks. A row's
// pointer is null only where its value could not be made. No exception leaves a hook.
#ifndef WEFT_CPP_BOX_HPP
#define WEFT_CPP_BOX_HPP

#include <exception>
#include <new>
#include <utility>
#include <weft/cpp/type.hpp>

namespace weft::detail {

/// Calls `body`. If that throws, calls `fail` with the exception's message.
template <class Body, class Fail>
void guard(const Body &body, [[maybe_unused]] const Fail &fail) noexcept {
#ifdef __cpp_exceptions
    try {
        body();
    } catch (const std::exception &error) {
        fail(error.what());
    } catch (...) {
        fail("it threw something that is not a std::exception");
    }
#else
    body();
#endif
}

template <class T> struct box {
    template <class... Arguments>
    explicit box(bool is_attached, Arguments &&...arguments)
        : value(std::forward<Arguments>(arguments)...), attached(is_attached) {}

    T value;
    bool attached;
    bool *taken = nullptr; ///< Tells the call that is supplying it that the world has it now.
};

template <class T> box<T> *&box_in(void *stored) {
    return *static_cast<box<T> **>(stored);
}

/// The value that a row or a resource holds, or null. T may be const.
template <class T> T *value_in(std::conditional_t<std::is_const_v<T>, const void, void> *stored) {
    using Plain = std::remove_const_t<T>;
    static_assert(!is_marker<Plain>,
                  "an empty type has no value; ask for it with has<T>() or weft::with<T>");
    if constexpr (is_boxed<Plain>) {
        box<Plain> *const held = stored ? *static_cast<box<Plain> *const *>(stored) : nullptr;
        return held ? &held->value : nullptr;
    } else {
        return static_cast<T *>(stored);
    }
}

template <class T> struct box_hooks {
    // A transient type is never copied, so its members need not allow that.
    static constexpr bool copies = std::is_copy_constructible_v<T> && !desc_of<T>.transient;

    template <class... Arguments> static box<T> *make(const Arguments &...arguments) noexcept {
        box<T> *made = nullptr;
        if constexpr (sizeof...(Arguments) ? copies : std::is_default_constructible_v<T>)
            guard([&] { made = new (std::nothrow) box<T>(true, arguments...); },
                  [](const char *) {});
        return made;
    }

    /// Gets zeros, a new box, or from C the bytes of another row.
    static void attach(void *stored, weft_entity, void *) noexcept {
        box<T> *&held = box_in<T>(stored);
        if (!held) {
            held = make();
        } else if (held->attached) {
            held = make(held->value);
        } else {
            held->attached = true;
            if (held->taken) *std::exchange(held->taken, nullptr) = true;
        }
    }

    static void detach(void *stored, weft_entity, void *) noexcept {
        delete box_in<T>(stored);
    }

    static bool copy(void *to, const void *from, void *) noexcept {
        const T *const value = value_in<const T>(from);
        box_in<T>(to) = value ? make(*value) : nullptr;
        return !value || box_in<T>(to);
    }

    static bool save(const void *stored, const weft_sink *sink, void *) noexcept {
        const T *const value = value_in<const T>(stored);
        bool saved = false;
        guard([&] { saved = value && desc_of<T>.save(*value, *sink); }, [](const char *) {});
        return saved;
    }

    static bool load(void *stored, const void *bytes, size_t size, void *) noexcept {
        box<T> *const made = make();
        const std::span<const std::byte> saved(static_cast<const std::byte *>(bytes), size);
        bool loaded = false;
        guard([&] { loaded = made && desc_of<T>.load(made->value, saved); }, [](const char *) {});
        if (loaded)
            box_in<T>(stored) = made;
        else
            delete made;
        return loaded;
    }
};

/// A value on its way into a world, for the length of one call.
template <class T> class supplied {
  public:
    supplied(weft_component component, const T &value)
        : value_(is_marker<T> ? weft_zeroed(component)
                              : weft_value_of(component, &value, sizeof value)) {}
    bool made() const {
        return true;
    }
    weft_value value() const {
        return value_;
    }
    void settle(bool) const {}

  private:
    weft_value value_;
};

template <class T>
requires is_boxed<T>
class supplied<T> {
  public:
    template <class Given>
    supplied(weft_component component, Given &&value)
        : component_(component),
          box_(new (std::nothrow) box<T>(false, std::forward<Given>(value))) {
        if (box_) box_->taken = &taken_;
    }
    supplied(const supplied &) = delete;
    ~supplied() {
        if (!taken_) delete box_;
    }

    bool made() const {
        return box_;
    }
    weft_value value() const {
        return weft_value_of(component_, &box_, sizeof(void *));
    }

    /// A call may fail after the world has taken the box, or succeed by queueing it.
    void settle(bool succeeded) {
        if (taken_ || !succeeded) return;
        box_->taken = nullptr;
        taken_ = true;
    }

  private:
    weft_component component_;
    box<T> *box_;
    bool taken_ = false;
};

inline bool was_made(weft_world *, bool made) {
    return made;
}

inline bool was_made(weft_ctx *ctx, bool made) {
    if (!made) weft_ctx_fail(ctx, "there is no memory for a command's value");
    return made;
}

/// `call` is weft_spawn or weft_cmd_spawn.
template <class Call, class Owner, class... T>
entity spawn_with(Call call, Owner *owner, supplied<T> &&...given) {
    if (!was_made(owner, (... && given.made()))) return 0;
    const weft_value values[] = {given.value()..., weft_value{}};
    const entity spawned = call(owner, values, sizeof...(T));
    (..., given.settle(spawned != 0));
    return spawned;
}

/// `call` is weft_set_unpacked or weft_cmd_set_unpacked.
template <class Call, class Owner, class T>
weft_status set_with(Call call, Owner *owner, entity id, supplied<T> &&given) {
    if (!was_made(owner, given.made())) return WEFT_ERR_NO_MEMORY;
    const weft_value value = given.value();
    const weft_status status = call(owner, id, value.component, value.data, value.size);
    given.settle(status == WEFT_OK);
    return status;
}

template <class T> constexpr void require_zeros_suit() {
    static_assert(
        is_boxed<T> ? std::is_default_constructible_v<T>
                    : std::is_trivially_default_constructible_v<T>,
        "add<T>() cannot run this type's constructor or initialisers; use set(entity, T{...})");
}

} // namespace weft::detail

#endif

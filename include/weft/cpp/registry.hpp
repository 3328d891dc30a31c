// From a type to its handle in a world. The name alone decides, so C and every shared library get
// the same handle. A name that is held by another layout is refused, as any name that is taken is.
#ifndef WEFT_CPP_REGISTRY_HPP
#define WEFT_CPP_REGISTRY_HPP

#include <weft/cpp/box.hpp>

namespace weft::detail {

/// The `user` of a boxed type's hooks is no address, but this in its low byte and the type's size.
inline constexpr uintptr_t box_mark = 0xB1;

template <class T> bool has_layout_of(const weft_component_desc *known) {
    if (!known || known->size != stored_size<T>) return false;
    const auto user = reinterpret_cast<uintptr_t>(known->user);
    if constexpr (is_boxed<T>)
        return user == (sizeof(T) << 8 | box_mark);
    else
        return known->alignment >= stored_alignment<T> &&
               !(known->on_detach && (user & 0xFF) == box_mark);
}

/// Fills the members that all descriptors have.
template <class Desc, class T> Desc layout_of() {
    Desc desc = {};
    desc.name = desc_of<T>.name;
    desc.size = stored_size<T>;
    desc.alignment = stored_alignment<T>;
    for (size_t i = 0; i < WEFT_MAX_FIELDS; i++) desc.fields[i] = desc_of<T>.fields[i];
    if constexpr (requires { desc.details; })
        desc.details = desc_of<T>.details;
    else
        static_assert(!desc_of<T>.details, "an event or a letter takes no .details");
    return desc;
}

template <class T> weft_component_desc component_desc_of() {
    type_desc<T> given = desc_of<T>; // Not const, or gcc warns that a hook is never null.
    auto desc = layout_of<weft_component_desc, T>();
    desc.transient = given.transient;
    desc.element_size = given.element_size;
    desc.resident = given.resident;
    if constexpr (is_boxed<T>) {
        static_assert(
            !desc_of<T>.fields[0].name,
            "a type that is not trivially copyable has no .fields; give it .save and .load");
        using hooks = box_hooks<T>;
        desc.on_attach = hooks::attach;
        desc.on_detach = hooks::detach;
        if (hooks::copies) desc.copy = hooks::copy;
        if (given.save) desc.save = hooks::save;
        if (given.load) desc.load = hooks::load;
        desc.user = reinterpret_cast<void *>(sizeof(T) << 8 | box_mark);
    }
    return desc;
}

template <class T> weft_component component_of(weft_world *world) {
    const weft_component found = weft_component_find(world, desc_of<T>.name);
    if (found.id && has_layout_of<T>(weft_component_describe(world, found))) return found;
    const weft_component_desc desc = component_desc_of<T>();
    return weft_component_register(world, &desc);
}

template <class T> weft_resource resource_of(weft_world *world) {
    const weft_resource found = weft_resource_find(world, desc_of<T>.name);
    if (found.id && has_layout_of<T>(weft_resource_describe(world, found))) return found;
    const weft_resource_desc desc = component_desc_of<T>();
    const weft_resource made = weft_resource_register(world, &desc);
    if constexpr (!is_boxed<T> && !is_marker<T> && std::is_default_constructible_v<T> &&
                  !std::is_trivially_default_constructible_v<T>) {
        if (made.id) ::new (weft_edit_resource(world, made, sizeof(T))) T();
    }
    return made;
}

template <class T> weft_queue queue_of(weft_world *world) {
    static_assert(!is_boxed<T>, "an event must be trivially copyable");
    const weft_queue found = weft_queue_find(world, desc_of<T>.name);
    if (found.id && has_layout_of<T>(weft_queue_describe(world, found))) return found;
    auto desc = layout_of<weft_queue_desc, T>();
    desc.capacity = desc_of<T>.capacity;
    return weft_queue_register(world, &desc);
}

/// A wrong size is refused where a letter is sent or opened.
template <class T> weft_mailbox mailbox_of(weft_world *world) {
    static_assert(!is_boxed<T>, "a letter must be trivially copyable");
    const weft_mailbox found = weft_mailbox_find(world, desc_of<T>.name);
    if (found.id) return found;
    const auto desc = layout_of<weft_mailbox_desc, T>();
    return weft_mailbox_register(world, &desc);
}

/// Remembers handles, so that a call by type costs no look-up by name.
class handle_cache {
  public:
    template <class T, class Handle> Handle get(weft_world *world, Handle (*find)(weft_world *)) {
        constexpr uint64_t key =
            key_of<T>(index_of<Handle, weft_component, weft_resource, weft_queue>());
        entry &cached = entries_[key >> (64 - bits)];
        if (cached.key == key) return {cached.id};
        const Handle found = find(world);
        if (found.id) cached = {key, found.id};
        return found;
    }

  private:
    static constexpr int bits = 6;

    /// The same in every shared library, which the address of a static would not be.
    template <class T> static constexpr uint64_t key_of(uint64_t kind) {
        uint64_t key = sizeof(T) << 4 | kind << 2 | uint64_t{is_boxed<T>} << 1 | 1;
        for (const char *at = desc_of<T>.name; *at; at++)
            key = ((key ^ key >> 29) * 0x9E3779B97F4A7C15U + static_cast<unsigned char>(*at)) *
                  0x9E3779B97F4A7C15U;
        return key | 1;
    }

    struct entry {
        uint64_t key, id;
    };
    entry entries_[1 << bits] = {};
};

} // namespace weft::detail

#endif

// Worlds and snapshots, by type. Each call acts as its namesake in C, and registers its types if
// the world lacks them.
#ifndef WEFT_CPP_WORLD_HPP
#define WEFT_CPP_WORLD_HPP

#include <weft/cpp/registry.hpp>

namespace weft {

namespace detail {

/// Owns a C object. It is null if making that failed, and once it is moved from.
template <class Object, void (*destroy)(Object *)> class owner {
  public:
    explicit owner(Object *object) noexcept : object_(object) {}
    owner(owner &&other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    owner &operator=(owner &&other) noexcept {
        destroy(std::exchange(object_, std::exchange(other.object_, nullptr)));
        return *this;
    }
    ~owner() {
        destroy(object_);
    }

    operator Object *() const noexcept {
        return object_;
    }

  private:
    Object *object_;
};

} // namespace detail

/// A component's handle, with its type.
template <class T> struct component : weft_component {};

/// A world that something else owns, such as C code.
class world_ref {
  public:
    world_ref(weft_world *world) noexcept : world_(world) {}
    operator weft_world *() const noexcept {
        return world_;
    }

    template <class T> weft::component<T> component() const {
        return {handles_.get<T>(world_, detail::component_of<T>)};
    }
    template <class T> weft_resource resource() const {
        return handles_.get<T>(world_, detail::resource_of<T>);
    }
    template <class T> weft_queue queue() const {
        return handles_.get<T>(world_, detail::queue_of<T>);
    }
    template <class T> weft_mailbox mailbox() const {
        return detail::mailbox_of<T>(world_);
    }

    template <class... T> entity spawn(T &&...values) const {
        // In braces, so that new types are registered in the same order by every compiler.
        [[maybe_unused]] const weft_component in_order[] = {component<std::remove_cvref_t<T>>()...,
                                                            {}};
        return detail::spawn_with(weft_spawn, world_, supply(std::forward<T>(values))...);
    }
    weft_status despawn(entity id) const {
        return weft_despawn(world_, id);
    }
    bool alive(entity id) const {
        return weft_alive(world_, id);
    }

    template <class T> weft_status set(entity id, T &&value) const {
        return detail::set_with(weft_set_unpacked, world_, id, supply(std::forward<T>(value)));
    }
    template <class T> weft_status add(entity id) const {
        detail::require_zeros_suit<T>();
        return weft_add(world_, id, component<T>());
    }
    template <class T> weft_status remove(entity id) const {
        return weft_remove(world_, id, component<T>());
    }
    template <class T> weft_status enable(entity id) const {
        return weft_enable(world_, id, component<T>());
    }
    template <class T> weft_status disable(entity id) const {
        return weft_disable(world_, id, component<T>());
    }

    /// Whether the component is present and enabled.
    template <class T> bool has(entity id) const {
        return weft_presence_of(world_, id, component<T>()) == WEFT_ENABLED;
    }
    template <class T> const T *get(entity id) const {
        return detail::value_in<const T>(
            weft_get(world_, id, component<T>(), detail::stored_size<T>));
    }
    template <class T> T *edit(entity id) const {
        return detail::value_in<T>(weft_edit(world_, id, component<T>(), detail::stored_size<T>));
    }

    /// A resource starts as `T()`. One that is not trivially copyable moves in a restore or a load.
    template <class T> T *edit_resource() const {
        return detail::value_in<T>(
            weft_edit_resource(world_, resource<T>(), detail::stored_size<T>));
    }

    template <class T> weft_status emit(const T &event) const {
        return weft_emit(world_, queue<T>(), &event, detail::stored_size<T>);
    }

    size_t count() const {
        return weft_world_count(world_);
    }
    uint64_t hash() const {
        return weft_world_hash(world_);
    }
    weft_status restore(const weft_snapshot *snapshot) const {
        return weft_world_restore(world_, snapshot);
    }
    weft_status save(const char *path) const {
        return weft_world_save_file(world_, path);
    }
    /// The file's types must be registered first: by systems that use them, or by `component<T>()`.
    weft_status load(const char *path) const {
        weft_load_desc desc = {};
        desc.path = path;
        return weft_world_load(world_, &desc);
    }

  private:
    template <class T> detail::supplied<std::remove_cvref_t<T>> supply(T &&value) const {
        return {component<std::remove_cvref_t<T>>(), std::forward<T>(value)};
    }

    weft_world *world_;
    mutable detail::handle_cache handles_;
};

/// Owns a world, so declare it before its schedulers. It is null if making the world failed.
class world : public world_ref {
  public:
    explicit world(const weft_world_desc &desc = {}) : world_ref(weft_world_create(&desc)) {}
    world(world &&other) noexcept : world_ref(other.release()) {}
    world &operator=(world &&other) noexcept {
        const world_ref taken = other.release();
        weft_world_destroy(release());
        world_ref::operator=(taken);
        return *this;
    }
    ~world() {
        weft_world_destroy(*this);
    }

  private:
    world_ref release() noexcept {
        return std::exchange<world_ref, world_ref>(*this, nullptr);
    }
};

/// Holds a reference to a snapshot, and so does each copy. It is null if taking it failed.
class snapshot {
  public:
    snapshot() = default;
    explicit snapshot(weft_world *world) : snapshot_(weft_snapshot_take(world)) {}
    snapshot(const snapshot &other) noexcept
        : snapshot_(other.snapshot_ ? weft_snapshot_retain(other.snapshot_) : nullptr) {}
    snapshot(snapshot &&other) noexcept : snapshot_(std::exchange(other.snapshot_, nullptr)) {}
    snapshot &operator=(snapshot other) noexcept {
        std::swap(snapshot_, other.snapshot_);
        return *this;
    }
    ~snapshot() {
        weft_snapshot_release(snapshot_);
    }

    operator const weft_snapshot *() const noexcept {
        return snapshot_;
    }

    /// It takes the handle because its world may be ticking, or gone.
    template <class T> const T *get(entity id, component<T> handle) const {
        return detail::value_in<const T>(
            weft_snapshot_get(snapshot_, id, handle, detail::stored_size<T>));
    }
    weft_status save(const char *path) const {
        return weft_snapshot_save_file(snapshot_, path);
    }

  private:
    const weft_snapshot *snapshot_ = nullptr;
};

} // namespace weft

#endif

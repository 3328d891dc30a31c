// Spaces and searches, by type (weft/space.h).
#ifndef WEFT_CPP_SEARCH_HPP
#define WEFT_CPP_SEARCH_HPP

#include <array>
#include <weft/cpp/declaration.hpp>

namespace weft {

/// The base of a type that stands for a space, and that WEFT_TYPE names. A Position starts with
/// `Dimensions` numbers of type Scalar, and each of Carried is copied beside each point.
template <class Position, class Scalar, uint32_t Dimensions, class... Carried> struct space {
    static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>,
                  "a space's numbers are float or double");
    static_assert((Dimensions == 2 || Dimensions == 3) &&
                      sizeof(Position) >= Dimensions * sizeof(Scalar),
                  "a space has 2 or 3 dimensions, and its position starts with that many numbers");
    static_assert(!(detail::is_boxed<Position> || ... ||
                    (detail::is_boxed<Carried> || detail::is_marker<Carried>)),
                  "a space's position and carried types must be trivially copyable, and not empty");
    static_assert(sizeof...(Carried) <= WEFT_MAX_SPACE_TERMS,
                  "a space carries at most WEFT_MAX_SPACE_TERMS types");

    // The rest is for Weft alone.
    using position = Position;
    using scalar = Scalar;
    using columns = std::array<const void *, sizeof...(Carried)>;
    template <class T> static constexpr size_t column_of = detail::index_of<T, Carried...>();

    static void describe(weft_world *world, weft_space_desc &desc) {
        desc.position = detail::component_of<Position>(world);
        desc.dimensions = Dimensions;
        desc.type = std::is_same_v<Scalar, float> ? WEFT_F32 : WEFT_F64;
        (..., (desc.carry[column_of<Carried>] = detail::component_of<Carried>(world)));
    }
    static columns columns_of([[maybe_unused]] const weft_points *points) {
        return {weft_points_carried(points, column_of<Carried>, sizeof(Carried))...};
    }
};

/// Registers a space, before the systems that use it. Its type gives the descriptor's name,
/// position, dimensions, type and carry.
template <class Space> weft_space add_space(weft_world *world, weft_space_desc desc) {
    desc.name = detail::desc_of<Space>.name;
    Space::describe(world, desc);
    return weft_space_register(world, &desc);
}

/// A system's parameter that searches a space. What a search finds lasts until the call's next.
template <class Space> class search : public detail::parameter<detail::scope::call> {
    using Position = typename Space::position;
    using Scalar = typename Space::scalar;

  public:
    /// One point of the index, as it was at the sync.
    class point {
      public:
        point(const search &in, uint32_t index) : in_(&in), index_(index) {}

        weft::entity entity() const {
            return in_->points_->entities[index_];
        }
        /// 0 unless the space is keyed.
        weft_key key() const {
            return in_->points_->keys ? in_->points_->keys[index_] : 0;
        }
        /// Its coordinate on an axis, shifted if it was found across a wrapped edge.
        Scalar operator[](size_t axis) const {
            return static_cast<const Scalar *>(in_->points_->axes[axis])[index_];
        }
        template <class T> const T &get() const {
            constexpr size_t column = Space::template column_of<T>;
            static_assert(column < std::tuple_size_v<typename Space::columns>,
                          "the space does not carry this type; list it in its weft::space<...>");
            return static_cast<const T *>(in_->carried_[column])[index_];
        }

      private:
        const search *in_;
        uint32_t index_;
    };

    /// The points that a search found, for a range-based `for`.
    class found {
      public:
        struct iterator {
            const search *in;
            const uint32_t *at;

            point operator*() const {
                return {*in, *at};
            }
            iterator &operator++() {
                ++at;
                return *this;
            }
            bool operator==(const iterator &) const = default;
        };

        found(const search &in, weft_found result) : in_(&in), result_(result) {}

        size_t size() const {
            return result_.count;
        }
        bool empty() const {
            return !result_.count;
        }
        point operator[](size_t nth) const {
            return {*in_, result_.points[nth]};
        }
        iterator begin() const {
            return {in_, result_.points};
        }
        iterator end() const {
            return {in_, result_.points + result_.count};
        }

      private:
        const search *in_;
        weft_found result_;
    };

    found within(const Position &at, double radius, entity except = 0) const {
        return {*this, except ? weft_ctx_within_except(ctx_, space_, &at, radius, except)
                              : weft_ctx_within(ctx_, space_, &at, radius)};
    }
    found nearest(const Position &at, double radius, uint32_t k, entity except = 0) const {
        return {*this, except ? weft_ctx_nearest_except(ctx_, space_, &at, radius, k, except)
                              : weft_ctx_nearest(ctx_, space_, &at, radius, k)};
    }
    /// For WEFT_EACH_CANDIDATE, whose `j` makes a `point`.
    const weft_points *points() const {
        return points_;
    }

    static weft_space declare(detail::declaration &system) {
        const weft_space known = weft_space_find(system.world, detail::desc_of<Space>.name);
        system.allow(weft_searches(known));
        return known;
    }
    search(weft_space known, weft_ctx *call)
        : space_(known), ctx_(call), points_(weft_ctx_points(call, known)),
          carried_(Space::columns_of(points_)) {}

  private:
    weft_space space_;
    weft_ctx *ctx_;
    const weft_points *points_;
    typename Space::columns carried_;
};

} // namespace weft

#endif

// The entity workloads in EnTT: owning groups for loops, and storages looked up ahead for calls by
// id. It has neither threads nor commands, so it runs on one worker and makes changes at once.
#include "perf/compare/buffers.h"
#include "perf/compare/kernels.h"
#include "perf/compare/libraries.h"

#include <cstdlib>
#include <entt/config/version.h>
#include <entt/entity/mixin.hpp>
#include <entt/entity/organizer.hpp>
#include <entt/entity/registry.hpp>
#include <numeric>
#include <vector>

namespace {

struct Pos : vec3 {};
struct Vel : vec3 {};
struct Acc : vec3 {};
struct Marker {};

// EnTT's own ids end near a million entities, which only `chain` passes.
enum class wide_entity : uint64_t {};

template <class Entity> struct Bodies {
    entt::basic_registry<Entity> registry;
    std::vector<Entity> ids;
    entt::storage_for_t<Pos, Entity> &pos = registry.template storage<Pos>();
    entt::storage_for_t<Vel, Entity> &vel = registry.template storage<Vel>();
    std::vector<entt::storage_for_t<vec3, Entity> *> extras;
    const bool shuffled;

    explicit Bodies(const compare_setting &setting)
        : ids(setting.count), shuffled(setting.shuffled) {
        for (entt::id_type n = 0; n < compare_extra_columns(&setting); n++) {
            extras.push_back(&registry.template storage<vec3>(n));
        }
        registry.create(ids.begin(), ids.end());
        for (size_t i = 0; i < ids.size(); i++) {
            pos.emplace(ids[i], first_pos(i));
            vel.emplace(ids[i], first_vel(i));
            for (auto *extra : extras) extra->emplace(ids[i], first_vel(i));
        }
        if (shuffled) shuffle();
    }

    void shuffle() {
        uint32_t *order = compare_shuffled(ids.size());
        const std::vector<Entity> spawned = ids;
        for (size_t i = 0; i < ids.size(); i++) ids[i] = spawned[order[i]];
        free(order);
    }

    uint64_t checksum() {
        uint64_t sum = 0;
        for (const Entity id : ids) sum = digest_vec3(sum, pos.get(id));
        return sum;
    }
};

using Population = Bodies<entt::entity>;

struct Chain : Bodies<wide_entity> {
    explicit Chain(const compare_setting &setting) : Bodies(setting) {
        registry.insert<Acc>(ids.begin(), ids.end());
    }

    void step() {
        const auto group = registry.group<Pos, Vel, Acc>();
        group.each([](Pos &p, Vel &, Acc &a) { negate(&a, &p); });
        group.each([](Pos &, Vel &v, Acc &a) { damp(&a, &v); });
        group.each([](Pos &, Vel &v, Acc &a) { advance(&v, &a); });
        for (Vel &v : vel) clamp_vel(&v);
        group.each([](Pos &p, Vel &v, Acc &) { advance(&p, &v); });
        for (Pos &p : pos) clamp_pos(&p);
    }
};

struct Iterate : Population {
    using Population::Population;

    // The group keeps the enabled entities packed, which toggling pays for.
    void step() {
        registry.group<Pos, Vel>(entt::get<>, entt::exclude<Marker>).each([](Pos &p, Vel &v) {
            advance(&p, &v);
        });
    }
};

struct Fragmented : Iterate {
    explicit Fragmented(const compare_setting &setting) : Iterate(setting) {
        for (entt::id_type bit = 0; bit < FRAGMENT_MARKERS; bit++) {
            for (size_t i = 0; i < ids.size(); i++) {
                if (i >> bit & 1) registry.storage<Marker>(bit).emplace(ids[i]);
            }
        }
    }
};

struct HalfDisabled : Iterate {
    explicit HalfDisabled(const compare_setting &setting) : Iterate(setting) {
        for (size_t i = 0; i < ids.size(); i++) {
            if (starts_disabled(i)) registry.emplace<Marker>(ids[i]);
        }
    }
};

struct Mixed {
    entt::registry registry;
    std::vector<entt::entity> ids;

    explicit Mixed(const compare_setting &setting) : ids(setting.count) {
        registry.create(ids.begin(), ids.end());
        for (entt::id_type n = 0; n < MIXED_COLUMNS; n++) {
            for (size_t i = 0; i < ids.size(); i++) column(n).emplace(ids[i], first_word(i, n));
        }
    }

    entt::storage_for_t<uint32_t> &column(entt::id_type n) {
        return registry.storage<uint32_t>(n);
    }

    // The storages are in one order, so they are walked side by side, as a group would.
    void step() {
        for (entt::id_type n = 0; n < MIXED_SOURCES; n++) {
            for (uint32_t &own : column(n)) own = hash_rounds(own);
        }
        for (entt::id_type n = MIXED_SOURCES; n < MIXED_COLUMNS; n++) {
            auto source = column(n - MIXED_SOURCES).cbegin();
            for (uint32_t &own : column(n)) own = hash_rounds(own ^ *source++);
        }
    }

    uint64_t checksum() {
        uint64_t sum = 0;
        for (entt::id_type n = 0; n < MIXED_COLUMNS; n++) {
            for (const entt::entity id : ids) sum = digest(sum, column(n).get(id));
        }
        return sum;
    }
};

struct Toggle : Population {
    using Population::Population;
    entt::storage_for_t<Marker> &disabled = registry.storage<Marker>();

    void disable_all() {
        for (const entt::entity id : ids) disabled.emplace(id);
    }

    void step() {
        disable_all();
        for (const entt::entity id : ids) disabled.erase(id);
    }

    uint64_t checksum() {
        const uint64_t enabled = ids.size() - disabled.size();
        disable_all();
        return digest(enabled, 2 * (ids.size() - disabled.size()));
    }
};

struct AddRemove : Population {
    using Population::Population;
    entt::storage_for_t<uint32_t> &values = registry.storage<uint32_t>();

    void add_all() {
        for (uint32_t i = 0; i < ids.size(); i++) values.emplace(ids[i], i);
    }

    void step() {
        add_all();
        for (const entt::entity id : ids) values.erase(id);
    }

    uint64_t checksum() {
        uint64_t sum = values.size();
        add_all();
        for (const entt::entity id : ids) sum = digest(sum, values.get(id));
        return sum;
    }
};

struct AddRemoveRanges : AddRemove {
    static constexpr compare_variant only = COMPARE_BATCHED;
    std::vector<uint32_t> given;

    explicit AddRemoveRanges(const compare_setting &setting)
        : AddRemove(setting), given(setting.count) {
        std::iota(given.begin(), given.end(), 0u);
    }

    void step() {
        values.insert(ids.begin(), ids.end(), given.begin());
        values.erase(ids.begin(), ids.end());
    }
};

struct Lifetimes : Population {
    std::vector<Pos> given_pos;
    std::vector<Vel> given_vel;

    explicit Lifetimes(const compare_setting &setting)
        : Population(setting), given_pos(pos.rbegin(), pos.rend()),
          given_vel(vel.rbegin(), vel.rend()) {
        despawn();
    }

    void spawn() {
        for (size_t i = 0; i < ids.size(); i++) {
            const entt::entity id = ids[i] = registry.create();
            pos.emplace(id, given_pos[i]);
            vel.emplace(id, given_vel[i]);
            for (auto *extra : extras) extra->emplace(id, given_vel[i]);
        }
    }

    void despawn() {
        for (size_t i = 0, count = pos.size(); i < count; i++) registry.destroy(ids[i]);
    }

    uint64_t checksum() {
        uint64_t sum = pos.size();
        for (size_t i = 0; i < pos.size(); i++) {
            sum = digest_vec3(digest_vec3(sum, pos.get(ids[i])), vel.get(ids[i]));
            for (auto *extra : extras) sum = digest_vec3(sum, extra->get(ids[i]));
        }
        return sum;
    }
};

struct Spawn : Lifetimes {
    using Lifetimes::Lifetimes;

    void prepare() {
        if (shuffled) shuffle();
        despawn();
    }

    void step() {
        spawn();
    }
};

struct SpawnBulk : Spawn {
    using Spawn::Spawn;

    void step() {
        registry.create(ids.begin(), ids.end());
        pos.insert(ids.begin(), ids.end(), given_pos.begin());
        vel.insert(ids.begin(), ids.end(), given_vel.begin());
    }
};

struct Despawn : Lifetimes {
    using Lifetimes::Lifetimes;

    void prepare() {
        spawn();
        if (shuffled) shuffle();
    }

    void step() {
        despawn();
    }
};

struct Get : Population {
    uint64_t total = 0;

    explicit Get(const compare_setting &setting) : Population(setting) {
        shuffle();
    }

    void step() {
        uint64_t sum = 0;
        for (const entt::entity id : ids) sum += bits_of(pos.get(id).x);
        total += sum;
    }

    uint64_t checksum() {
        return total;
    }
};

struct SparseChange : Get {
    entt::storage_for_t<uint32_t> &values = registry.storage<uint32_t>();
    entt::storage_for_t<entt::reactive> &changed = registry.storage<entt::reactive>();
    uint32_t tick = 0;

    explicit SparseChange(const compare_setting &setting) : Get(setting) {
        for (const entt::entity id : registry.view<Pos>()) values.emplace(id, 0u);
        changed.on_update<uint32_t>();
    }

    void step() {
        const entt::entity *picked = ids.data() + sparse_window(tick++, ids.size());
        for (uint32_t i = 0; i < SPARSE_WRITES; i++) {
            values.patch(picked[i], [&](uint32_t &value) { value = tick + i; });
        }
        for (const entt::entity id : changed) total += values.get(id);
        changed.clear();
    }
};

// The organizer finds a system's arguments in the registry at every call. Its independent systems
// would each need a type of their own, so these make that look-up by name instead.
struct Systems {
    static constexpr size_t most = 100; // Making the graph takes cubic time.

    entt::registry registry;
    std::vector<entt::id_type> names;
    std::vector<entt::organizer::vertex> graph;
    const bool queried;

    static void increment(const entt::id_type &name, entt::registry &registry) {
        ++registry.ctx().get<uint64_t>(name);
    }

    static void increment_rows(const entt::id_type &name, entt::registry &registry) {
        for (uint64_t &value : registry.storage<uint64_t>(name)) ++value;
    }

    explicit Systems(const compare_setting &setting)
        : names(setting.count), queried(setting.variant == COMPARE_QUERIED) {
        entt::organizer organizer;
        for (entt::id_type i = 0; i < names.size(); i++) {
            names[i] = setting.variant == COMPARE_CONFLICTING ? 0 : i;
            if (queried) {
                registry.storage<uint64_t>(names[i]).emplace(registry.create(), 0u);
                organizer.emplace<&increment_rows>(names[i]);
            } else {
                registry.ctx().emplace_as<uint64_t>(names[i], 0u);
                organizer.emplace<&increment>(names[i]);
            }
        }
        graph = organizer.graph();
    }

    void step() {
        for (const auto &vertex : graph) vertex.callback()(vertex.data(), registry);
    }

    uint64_t checksum() {
        uint64_t sum = 0;
        for (const entt::id_type name : names) {
            sum = digest(sum, queried ? *registry.storage<uint64_t>(name).begin()
                                      : registry.ctx().get<uint64_t>(name));
        }
        return sum;
    }
};

template <class State> void *create(const compare_setting *setting, const compare_threads *) {
    if (setting->workers > 1 || setting->variant == COMPARE_SKIPPED) return nullptr;
    if constexpr (requires { State::most; }) {
        if (setting->count > State::most) return nullptr;
    }
    if constexpr (requires { State::only; }) {
        if (setting->variant != State::only) return nullptr;
    }
    return new State(*setting);
}

template <class State>
constexpr compare_contender contender(const char *workload, const char *style = nullptr) {
    compare_contender made = {
        workload,
        create<State>,
        [](void *state) { static_cast<State *>(state)->step(); },
        [](void *state) { return static_cast<State *>(state)->checksum(); },
        [](void *state) { delete static_cast<State *>(state); },
    };
    if constexpr (requires(State & state) { state.prepare(); }) {
        made.prepare = [](void *state) { static_cast<State *>(state)->prepare(); };
    }
    made.style = style;
    return made;
}

constexpr compare_contender contenders[] = {
    contender<Chain>("chain"),
    contender<Mixed>("mixed"),
    contender<Iterate>("iterate"),
    contender<Fragmented>("fragmented"),
    contender<HalfDisabled>("half-disabled"),
    contender<Toggle>("toggle"),
    contender<SparseChange>("sparse-change"),
    contender<Spawn>("spawn"),
    contender<Despawn>("despawn"),
    contender<SpawnBulk>("spawn-bulk"),
    contender<AddRemove>("add-remove"),
    contender<AddRemoveRanges>("add-remove", "by ranges"),
    contender<Get>("get"),
    contender<Systems>("systems"),
    {},
};

} // namespace

const compare_library compare_entt = {
    "EnTT", ENTT_VERSION, nullptr, {contenders, compare_entt_seven, compare_entt_buffers}};

// Inventories in EnTT, on one thread: a component that is a std::vector, reserved to its size, in a
// group that owns it and the load.
#include "perf/compare/buffers.h"

#include <entt/entity/registry.hpp>
#include <vector>

namespace {

using Inventory = std::vector<inventory_item>;

struct Load {
    uint32_t total;
};

struct Inventories {
    entt::registry registry;
    std::vector<entt::entity> ids;
};

void *create(const compare_setting *setting, const compare_threads *) {
    if (setting->workers > 1) return nullptr;
    auto *all = new Inventories;
    all->registry.group<Inventory, Load>();
    for (size_t i = 0; i < setting->count; i++) {
        const entt::entity id = all->ids.emplace_back(all->registry.create());
        all->registry.emplace<Load>(id, 0U);
        Inventory &inventory = all->registry.emplace<Inventory>(id);
        inventory.reserve(inventory_size(i));
        for (uint32_t nth = 0; nth < inventory_size(i); nth++)
            inventory.push_back(inventory_first(i, nth));
    }
    return all;
}

void weigh(void *state) {
    static_cast<Inventories *>(state)->registry.group<Inventory, Load>().each(
        [](const Inventory &inventory, Load &load) {
            load.total = inventory_weigh(inventory.data(), inventory.size());
        });
}

void wear(void *state) {
    static_cast<Inventories *>(state)->registry.view<Inventory>().each(
        [](Inventory &inventory) { inventory_wear(inventory.data(), inventory.size()); });
}

uint64_t checksum(void *state) {
    const Inventories &all = *static_cast<Inventories *>(state);
    uint64_t sum = 0;
    for (const entt::entity id : all.ids) {
        const auto &[inventory, load] = all.registry.get<Inventory, Load>(id);
        sum = inventory_digest(sum, load.total, inventory.data(), inventory.size());
    }
    return sum;
}

void destroy(void *state) {
    delete static_cast<Inventories *>(state);
}

} // namespace

const compare_contender compare_entt_buffers[] = {
    {"buffers", create, weigh, checksum, destroy},
    {"buffers-edit", create, wear, checksum, destroy},
    {},
};

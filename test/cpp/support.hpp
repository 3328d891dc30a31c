// What the C++ tests and their plug-in share.
#ifndef WEFT_TEST_CPP_SUPPORT_HPP
#define WEFT_TEST_CPP_SUPPORT_HPP

#include <string>
#include <weft/weft.hpp>

struct Name {
    std::string text;
};
struct Age {
    int32_t years;
};

WEFT_TYPE(Age, "Age");
WEFT_TYPE(
    Name, "Name",
    .save =
        [](const Name &name, const weft_sink &sink) {
            return sink.write(sink.user, name.text.data(), name.text.size());
        },
    .load =
        [](Name &name, std::span<const std::byte> bytes) {
            for (const std::byte byte : bytes) name.text += static_cast<char>(byte);
            return true;
        });

/// A world that keeps its diagnostics, and a scheduler that spreads all its work. With 0 workers it
/// is in linear mode.
struct Game {
    std::string said;
    weft::pool pool;
    weft::world world;
    weft::scheduler sched;

    explicit Game(uint32_t workers = 0, weft_allocator allocator = {})
        : pool({.workers = workers ? workers : 1}),
          world({.allocator = allocator, .diagnostics = {keep, &said}, .chunk_size = 2048}),
          sched(world, {.executor = pool.executor(), .linear = !workers, .always_spread = true}) {}

    bool has_said(const char *words) const {
        return said.find(words) != said.npos;
    }

    static void keep(void *text, weft_status, const char *message) {
        *static_cast<std::string *>(text) += message;
    }
};

inline constexpr uint32_t worker_counts[] = {0, 1, 2, 7};

#endif

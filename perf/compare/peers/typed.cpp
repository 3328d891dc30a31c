// `pos += vel / 64`, as a user of the C++ layer writes it.
#include "perf/compare/weft/typed.h"

#include "perf/compare/kernels.h"

#include <weft/weft.hpp>

struct Pos : vec3 {};
struct Vel : vec3 {};
WEFT_TYPE(Pos, "Pos0");
WEFT_TYPE(Vel, "Vel0");

weft_system typed_add_move(weft_sched *sched, bool by_spans) {
    const weft::system_options options = {.name = "move", .parallel = true};
    if (!by_spans)
        return weft::add_system(sched, options,
                                [](Pos &pos, const Vel &vel) { advance(&pos, &vel); });
    return weft::add_system(sched, options, [](std::span<Pos> pos, std::span<const Vel> vel) {
        for (size_t i = 0; i < pos.size(); i++) advance(&pos[i], &vel[i]);
    });
}

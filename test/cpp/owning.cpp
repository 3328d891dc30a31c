// Where the C macros warn of a type that owns something. test/checks/headers compiles it.
#include <string>
#include <tuple>
#include <weft/weft.h>

struct Name {
    std::string text;
};
using Pair = std::tuple<int, float>; // Not trivially copyable, but it owns nothing.

void wrong(weft_world *world, weft_ctx *ctx, weft_component component, const Name &name) {
    WEFT_COMPONENT(world, Name);                      // Warns
    WEFT_RESOURCE(world, Name);                       // Warns
    WEFT_QUEUE(world, Name);                          // Warns
    WEFT_MAILBOX(world, Name);                        // Warns
    WEFT_SPAWN(world, WEFT_VALUE(component, Name{})); // Warns
    WEFT_EMIT(ctx, weft_queue{}, name);               // Warns
    WEFT_SEND(ctx, weft_mailbox{}, 0, name);          // Warns
}

void right(weft_world *world, weft_ctx *ctx, weft_component component, const Name &name) {
    const float floats[3] = {};
    WEFT_COMPONENT(ctx ? weft_ctx_world(ctx) : world, float[3]);
    WEFT_COMPONENT(world, Pair);
    WEFT_SPAWN(world, WEFT_VALUE(component, Pair{1, 2}), WEFT_VALUE(component, floats));
    WEFT_EMIT(ctx, weft_queue{}, ctx ? 1 : 2);
    std::ignore = std::make_tuple(WEFT_LAYOUT(Name), WEFT_GET(world, 0, Name, component));
    weft_set(world, 0, weft_value_of(component, name));
}

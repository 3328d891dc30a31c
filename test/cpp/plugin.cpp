// A shared library that uses its host's types. It is built without exceptions or RTTI.
#include "test/cpp/support.hpp"

extern "C" WEFT_API weft_entity plugin_join(weft_sched *sched) {
    weft::add_system(sched, {.name = "birthday"}, [](Name &name, Age &age) {
        name.text += '!';
        age.years++;
    });
    return weft::world_ref(weft_sched_world(sched)).spawn(Name{"guest"}, Age{1});
}

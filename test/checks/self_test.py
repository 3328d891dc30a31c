"""Plants each kind of fault in a small tree, to show that the layer and manual checks find it."""

import tempfile
import unittest
from pathlib import Path

import doc_code
import layers

CLEAN = {
    "include/weft/weft.h": "#include <weft/jobs.h>\n#include <weft/plan.h>",
    "include/weft/plan.h": "#include <weft/sched.h>",
    "include/weft/ecs.h": "#include <stddef.h>",
    "include/weft/jobs.h": "",
    "include/weft/sched.h": '#include "system.h"',
    "include/weft/system.h": "#include <weft/ecs.h>",
    "ecs/base/os.h": "// Knows no weft_world.\nvoid weft__yield(void);",
    "ecs/base/os.c": '#include "os.h"\nvoid weft__yield(void) {\n}',
    "ecs/core/world.h": (
        '#include <weft/ecs.h>\n#include "ecs/base/os.h"\n'
        "#define YIELD() \\\nweft__yield();\n"
        "static inline void weft__pause(void);\n"
        "static inline void weft__pause(void) {\n    weft__yield();\n}"
    ),
    "ecs/tick.h": '#include "ecs/core/world.h"\nint weft__tick(int a,\n               int b);',
    "ecs/tick.c": '#include "ecs/tick.h"\nint\nweft__tick(int a, int b) {\n    world->a++;\n}',
    "ecs/snapshot/take.h": '#include "ecs/tick.h"',
    "ecs/api/entity.h": "",
    "jobs/pool.c": '#include <sched.h>\n#include <ck_ec.h>\n#include "jobs/group.h"',
    "jobs/pool.h": "void weft__switch(void);",
    "jobs/group.h": "",
    "jobs/switch.S": "// Not weft__absent.\nfunction weft__switch",
    "runtime/room.c": '#include "runtime/loop.h"',
    "runtime/room.h": "",
    "runtime/loop.h": "",
    "sched/plan/plan.h": '#include "ecs/tick.h"\n#include "ecs/base/os.h"\n#include <weft/plan.h>',
    "sched/sched.h": '#include "sched/plan/plan.h"\n/* world->a */ char *text = "world->a";',
    "docs/examples/one.c": "int main(void) {\n    int a = 0;\n\n    a++;\n    return a;\n}",
    "docs/guide.md": "```c\nint a = 0;\n// ...\nreturn a;\n```\n[one](examples/one.c#L1)",
    "README.md": "```c\n#include <weft/weft.h>\nstatic size_t count;\n```",
}
FAULTS = [
    ("ecs/api/up.c", '#include "sched/sched.h"', "layer may not include sched/sched.h"),
    ("ecs/api/up.c", '#include "../../sched/sched.h"', "layer may not include sched/sched.h"),
    ("ecs/api/up.c", "#include <weft/system.h>", "may not include include/weft/system.h"),
    ("ecs/api/up.c", "#include <weft/plan.h>", "may not include include/weft/plan.h"),
    ("sched/pool.c", "#include <weft/jobs.h>", "may not include include/weft/jobs.h"),
    ("sched/loop.c", "#include <uv.h>", "may not include <uv.h>"),
    ("runtime/room.c", '#include "ecs/tick.h"', "may not include ecs/tick.h"),
    ("include/weft/jobs.h", "#include <pthread.h>", "may not include <pthread.h>"),
    ("include/weft/stray.h", "", "does not include it"),
    ("ecs/base/up.c", '#include "ecs/core/world.h"', "ecs/base/ comes before ecs/core/"),
    ("ecs/pass/up.c", '#include "ecs/tick.h"', "ecs/pass/ comes before ecs/tick"),
    ("ecs/tick.c", '#include "snapshot/take.h"', "ecs/tick comes before ecs/snapshot/"),
    ("sched/core/up.c", '#include "sched/plan/plan.h"', "sched/core/ comes before sched/plan/"),
    ("sched/trace/up.c", '#include "sched/sched.h"', "sched/trace/ comes before sched/,"),
    ("ecs/core.c", "", "not in ORDER"),
    ("ecs/api/deeper/stray.c", "", "not in ORDER"),
    ("sched/other/stray.h", "", "not in ORDER"),
    ("ecs/core/world.h", '#include "ecs/core/world.h"', "circle"),
    ("include/weft/ecs.h", "#include <weft/system.h>", "circle"),
    ("jobs/group.c", '#include "jobs/pool.h"', "circle: jobs/"),
    ("runtime/loop.c", '#include "runtime/room.h"', "circle: runtime/"),
    ("sched/run/in.c", '#include "ecs/core/world.h"', "through ecs/tick.h, not ecs/core/world.h"),
    ("sched/in.c", '#include "ecs/api/entity.h"', "through ecs/tick.h, not ecs/api/entity.h"),
    ("sched/in.c", "/* One\n two */\nint a = sched->world->clock;", "in.c:3: reaches into"),
    ("sched/in.h", '#define CLOCK puts("//"), world->clock', "in.h:1: reaches into"),
    ("ecs/base/up.h", "struct weft_world;", "names weft_world"),
    ("ecs/base/os.c", "void f(void) {\n    weft__yield();\n}", "os.h: declares weft__yield"),
    ("ecs/api/other.h", "int *\nweft__tick(int a,\n  int b);", "other.h: declares weft__tick"),
    ("ecs/api/other.c", "void weft__yield(void);", "other.c: declares weft__yield"),
    ("jobs/group.h", "__attribute__((cold)) void weft__absent(void);", "declares weft__absent"),
    ("docs/bad.md", "```c\n#include <weft/weft.h>\nint f(void) { return g(); }\n```", "bad.md:3"),
    ("docs/bad.md", "```c\nint a = 0;\nreturn a;\n```", "excerpt"),
    ("docs/bad.md", "```c\nreturn a;\n// ...\nint a = 0;\n```", "excerpt"),
    ("docs/bad.md", "[gone](gone.md)", "does not exist"),
    ("docs/bad.md", "[gone](guide.md#gone)", "no heading"),
    ("docs/bad.md", "# Here\n[gone](#gone)", "no heading"),
]


def report(files: dict[str, str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text + "\n")
        return "\n".join([*layers.problems(root), *doc_code.problems(root)])


class Checks(unittest.TestCase):
    def test_a_clean_tree_passes(self) -> None:
        self.assertEqual(report(CLEAN), "")

    def test_each_planted_fault_is_named(self) -> None:
        for name, text, message in FAULTS:
            with self.subTest(name=name, text=text):
                self.assertIn(message, report(CLEAN | {name: text}))


if __name__ == "__main__":
    unittest.main()

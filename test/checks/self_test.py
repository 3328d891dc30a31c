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
    "ecs/world.h": "#include <weft/ecs.h>",
    "jobs/pool.c": "#include <sched.h>\n#include <ck_ec.h>",
    "sched/plan.h": '#include "ecs/world.h"\n#include <weft/plan.h>',
    "docs/examples/one.c": "int main(void) {\n    int a = 0;\n\n    a++;\n    return a;\n}",
    "docs/guide.md": "```c\nint a = 0;\n// ...\nreturn a;\n```\n[one](examples/one.c#L1)",
    "README.md": "```c\n#include <weft/weft.h>\nstatic size_t count;\n```",
}
FAULTS = [
    ("ecs/up.c", '#include "sched/plan.h"', "may not include sched/plan.h"),
    ("ecs/up.c", '#include "../sched/plan.h"', "may not include sched/plan.h"),
    ("ecs/up.c", "#include <weft/system.h>", "may not include include/weft/system.h"),
    ("ecs/up.c", "#include <weft/plan.h>", "may not include include/weft/plan.h"),
    ("sched/pool.c", "#include <weft/jobs.h>", "may not include include/weft/jobs.h"),
    ("sched/loop.c", "#include <uv.h>", "may not include <uv.h>"),
    ("runtime/room.c", '#include "ecs/world.h"', "may not include ecs/world.h"),
    ("include/weft/jobs.h", "#include <pthread.h>", "may not include <pthread.h>"),
    ("include/weft/stray.h", "", "does not include it"),
    ("ecs/world.h", '#include "ecs/world.h"', "cycle"),
    ("docs/bad.md", "```c\n#include <weft/weft.h>\nint f(void) { return g(); }\n```", "bad.md:3"),
    ("docs/bad.md", "```c\nint a = 0;\nreturn a;\n```", "excerpt"),
    ("docs/bad.md", "```c\nreturn a;\n// ...\nint a = 0;\n```", "excerpt"),
    ("docs/bad.md", "[gone](gone.md)", "does not exist"),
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

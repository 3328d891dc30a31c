"""layers.py ROOT: the library's includes follow its layers and form no cycle.

A public header belongs to the lowest layer whose own header (weft/ecs.h, say) reaches it. One
that only weft/weft.h reaches belongs to the lowest layer that may include all that it does.
"""

import graphlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The layers whose public headers each layer may include, lowest first.
USES = {
    "base": {"base"},
    "jobs": {"base", "jobs"},
    "ecs": {"base", "ecs"},
    "sched": {"base", "ecs", "sched"},
    "runtime": {"base", "jobs", "ecs", "sched", "runtime"},
    "weft": {"base", "jobs", "ecs", "sched", "runtime", "weft"},
}
# The folders whose internal headers each layer may include.
INTERNALS = {"jobs": {"jobs"}, "ecs": {"ecs"}, "sched": {"ecs", "sched"}, "runtime": {"runtime"}}
# Other libraries' headers, by prefix, and the layers that may include them.
LIBRARIES = {"ck_": {"jobs"}, "hwloc": {"jobs"}, "uv.h": {"runtime"}, "xxh": {"ecs", "runtime"}}
C_LIBRARY = {
    f"{name}.h"
    for name in "assert errno float inttypes limits math stdalign stdarg stdbool stddef stdint "
    "stdio stdlib string time".split()
}
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)[>"]', re.MULTILINE)
PUBLIC = "include/weft/"

# From a file's path to what it includes: a path from the root, or "<name>" for an outside header.
Graph = dict[str, list[str]]


def resolve(root: Path, file: Path, bracket: str, name: str) -> str:
    folders = [root / "include", root]
    if bracket == '"':
        folders.insert(0, file.parent)
    for folder in folders:
        if (folder / name).is_file():
            return os.path.relpath(folder / name, root)
    return f"<{name}>"


def read_graph(root: Path) -> Graph:
    return {
        str(file.relative_to(root)): [
            resolve(root, file, bracket, name)
            for bracket, name in INCLUDE.findall(file.read_text())
        ]
        for folder in ["include", *INTERNALS]
        for file in sorted((root / folder).rglob("*.[chS]"))
    }


def reach(graph: Graph, header: str) -> set[str]:
    """The header and the public headers that it includes, however indirectly."""
    found, pending = {header}, [header]
    while pending:
        fresh = {name for name in graph.get(pending.pop(), []) if name.startswith(PUBLIC)} - found
        found |= fresh
        pending += fresh
    return found


def public_layers(graph: Graph) -> dict[str, str]:
    layers = {f"{PUBLIC}{layer}.h": layer for layer in USES} | {f"{PUBLIC}executor.h": "base"}
    for layer in ["jobs", "ecs", "sched", "runtime"]:
        layers = dict.fromkeys(reach(graph, f"{PUBLIC}{layer}.h"), layer) | layers
    for header in reach(graph, f"{PUBLIC}weft.h") - layers.keys():
        needs = {layers[name] for name in reach(graph, header) if name in layers}
        layers[header] = next(layer for layer in USES if needs <= USES[layer])
    return layers


def allowed(file: str, included: str, layers: dict[str, str]) -> bool:
    public = file.startswith(PUBLIC)
    layer = layers.get(file, "weft") if public else file.split("/")[0]
    if included.startswith(PUBLIC):
        return layers.get(included) in USES[layer]
    if not included.startswith("<"):
        return not public and included.split("/")[0] in INTERNALS[layer]
    name = included[1:-1]
    if name.startswith("weft/"):
        return True  # It does not exist, which is for the compiler to say.
    if public:
        # C++'s own headers, behind __cplusplus, have no suffix.
        return name in C_LIBRARY or "." not in name
    return all(layer in users for prefix, users in LIBRARIES.items() if name.startswith(prefix))


def problems(root: Path) -> Iterator[str]:
    graph = read_graph(root)
    layers = public_layers(graph)
    reached = reach(graph, f"{PUBLIC}weft.h")
    for file, includes in graph.items():
        if file.startswith(PUBLIC) and file not in reached:
            yield f"{file}: weft/weft.h does not include it"
        for included in includes:
            if not allowed(file, included, layers):
                yield f"{file}: its layer may not include {included}"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as cycle:
        yield "includes form a cycle: " + " -> ".join(reversed(cycle.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or 0)

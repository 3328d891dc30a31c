"""layers.py ROOT: the library's includes follow its layers and folders, and form no circle.

A module is x.c with x.h. Each private function is declared in the module that defines it, so the
includes show every call between modules.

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
    "json": {"base", "ecs", "json"},
    "cluster": {"base", "ecs", "sched", "cluster"},
    "inspect": {"base", "jobs", "ecs", "sched", "runtime", "json", "inspect"},
}
USES["weft"] = USES["cli"] = {*USES, "weft"}
# The folders of the layers that are not named after theirs.
NESTED = {"runtime/cluster/": "cluster", "runtime/inspect/": "inspect"}
# The parts of ecs/ and sched/, lowest first. Each includes only itself and those before it. A part
# is a module, or with a final slash the files directly in a folder.
ORDER = [
    "ecs/private_api",
    "ecs/base/",
    "ecs/core/",
    "ecs/storage/",
    "ecs/call/",
    "ecs/change/",
    "ecs/pass/",
    "ecs/phases/",
    "ecs/api/",
    "ecs/mail/",
    "ecs/space/",
    "ecs/sync/",
    "ecs/tick",
    "ecs/snapshot/",
    "ecs/kinds/",
    "ecs/format/",
    "ecs/replication/",
    "ecs/net/",
    "ecs/describe/",
    "sched/private_api",
    "sched/core/",
    "sched/plan/",
    "sched/run/",
    "sched/trace/",
    "sched/net/",
    "sched/",
]
# What sched/ may include of ecs/.
SEEN_BY_SCHED = ("ecs/base/", "ecs/tick.h", "ecs/net/advance.h")
# What the code in a folder may not contain, and why.
FORBIDDEN = [
    ("sched/", r"world\s*->", "reaches into the world; add a call to ecs/tick.h"),
    ("ecs/base/", r"\bweft_world", "names weft_world, which ecs/base/ does not know"),
]
# The folders whose internal headers each layer may include.
INTERNALS = {layer: {layer} for layer in USES} | {
    "sched": {"ecs", "sched"},
    "cluster": {"ecs", "cluster"},
}
# Headers that other layers may include too. They have only inline code, or exported functions.
SHARED = {
    "ecs/base/utf8.h": {"runtime", "inspect"},
    "ecs/private_api.h": {"runtime", "json", "inspect", "cli"},
    "sched/private_api.h": {"runtime", "inspect"},
    "runtime/private_api.h": {"inspect"},
}
FOLDERS = ["include", "jobs", "ecs", "sched", "runtime", "json", "cli"]
# Other libraries' headers, by prefix, and the layers that may include them.
LIBRARIES = {
    "ck_": {"jobs"},
    "hwloc": {"jobs"},
    "uv.h": {"runtime", "inspect", "cli"},
    "xxh": {"ecs", "runtime", "cluster"},
    "jansson": {"json", "inspect", "cli"},
    "microhttpd": {"inspect"},
}
C_LIBRARY = {
    f"{name}.h"
    for name in "assert errno float inttypes limits math stdalign stdarg stdbool stddef stdint "
    "stdio stdlib string time".split()
}
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)[>"]', re.MULTILINE)
COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL
)
DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\n|.)*", re.MULTILINE)
# A private function's prototype or definition. In formatted code, only these start in column 0.
FUNCTION = re.compile(
    r"^(?=\w)(?P<before>[^;{}=]*?)\b(?P<name>weft__\w+)\s*\([^;{]*(?P<end>[;{])", re.MULTILINE
)
FILE_LOCAL = re.compile(r"\b(static|inline|ALWAYS_INLINE|typedef)\b")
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
        for folder in FOLDERS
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


def layer_of(file: str) -> str:
    nested = (layer for folder, layer in NESTED.items() if file.startswith(folder))
    return next(nested, file.split("/")[0])


def allowed(file: str, included: str, layers: dict[str, str]) -> bool:
    public = file.startswith(PUBLIC)
    layer = layers.get(file, "weft") if public else layer_of(file)
    if included.startswith(PUBLIC):
        return layers.get(included) in USES[layer]
    if not included.startswith("<"):
        shared = layer in SHARED.get(included, set())
        return not public and (shared or layer_of(included) in INTERNALS[layer])
    name = included[1:-1]
    if name.startswith("weft/"):
        return True  # It does not exist, which is for the compiler to say.
    if public:
        # C++'s own headers, behind __cplusplus, have no suffix.
        return name in C_LIBRARY or "." not in name
    return all(layer in users for prefix, users in LIBRARIES.items() if name.startswith(prefix))


def layer_problems(graph: Graph) -> Iterator[str]:
    layers = public_layers(graph)
    reached = reach(graph, f"{PUBLIC}weft.h")
    for file, includes in graph.items():
        if file == f"{PUBLIC}mpi.h":
            continue  # It needs the user's MPI, so no other header includes it.
        if file.startswith(PUBLIC) and file not in reached:
            yield f"{file}: weft/weft.h does not include it"
        for included in includes:
            if not allowed(file, included, layers):
                yield f"{file}: its layer may not include {included}"


def module_of(file: str) -> str:
    return os.path.splitext(file)[0]


def part_of(file: str) -> str | None:
    candidates = [module_of(file), f"{os.path.dirname(file)}/"]
    return next((part for part in candidates if part in ORDER), None)


def folder_problems(graph: Graph) -> Iterator[str]:
    for file, includes in graph.items():
        part = part_of(file)
        if not part and file.startswith(("ecs/", "sched/")):
            yield f"{file}: its folder is not in ORDER, in test/checks/layers.py"
        for included in includes:
            other = part_of(included)
            if part and other and ORDER.index(other) > ORDER.index(part):
                yield f"{file}: {part} comes before {other}, so it may not include {included}"
            crosses = file.startswith("sched/") and included.startswith("ecs/")
            if crosses and not included.startswith(SEEN_BY_SCHED):
                yield f"{file}: sched/ reaches ecs/ through ecs/tick.h, not {included}"


def circle_problems(graph: Graph) -> Iterator[str]:
    modules: dict[str, list[str]] = {}
    for file, includes in graph.items():
        own = module_of(file)
        # Only x.c including x.h stays within a module.
        used = [name for name in includes if module_of(name) != own or file.endswith(".h")]
        modules[own] = sorted({*modules.get(own, []), *map(module_of, used)})
    while True:
        try:
            graphlib.TopologicalSorter(modules).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            yield "modules include each other in a circle: " + " -> ".join(circle)
            modules[circle[0]].remove(circle[1])  # To find the next one.


def read_code(file: Path) -> str:
    """The text without its comments and literals. Lines keep their numbers."""
    return COMMENT_OR_LITERAL.sub(lambda found: "\n" * found[0].count("\n"), file.read_text())


def forbidden_problems(sources: dict[str, str]) -> Iterator[str]:
    for folder, pattern, reason in FORBIDDEN:
        for file, code in sources.items():
            for found in re.finditer(pattern, code) if file.startswith(folder) else []:
                line = code.count("\n", 0, found.start()) + 1
                yield f"{file}:{line}: {reason}"


def functions(code: str, end: str) -> set[str]:
    """The private functions with external linkage that it declares (";") or defines ("{")."""
    return {
        found["name"]
        for found in FUNCTION.finditer(DIRECTIVE.sub("", code))
        if found["end"] == end and not FILE_LOCAL.search(found["before"])
    }


def declaration_problems(sources: dict[str, str]) -> Iterator[str]:
    assembly = "\n".join(code for file, code in sources.items() if file.endswith(".S"))
    in_assembly = set(re.findall(r"\bweft__\w+", assembly))
    for file, code in sources.items():
        own = f"{module_of(file)}.c"
        defined = functions(sources.get(own, ""), "{") | in_assembly
        for name in sorted(functions(code, ";") - defined):
            yield f"{file}: declares {name}, which {own} does not define"


def problems(root: Path) -> Iterator[str]:
    graph = read_graph(root)
    sources = {file: read_code(root / file) for file in graph if not file.startswith(PUBLIC)}
    yield from layer_problems(graph)
    yield from folder_problems(graph)
    yield from circle_problems(graph)
    yield from forbidden_problems(sources)
    yield from declaration_problems(sources)


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or 0)

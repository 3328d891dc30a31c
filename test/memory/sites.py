#!/usr/bin/env python3
"""sites.py BUILD_DIR: runs test-memory, and lists the lines that allocate and were never refused.

The lines come from the program's machine code, and the refusals from the stacks that it logs.
Configure with -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-gdwarf-4: with later DWARF, addr2line
puts some lines of headers in the wrong file.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ("ecs/", "sched/", "json/", "cli/", "runtime/cluster/", "runtime/inspect/")
ALLOCATES = re.compile(
    r"__wrap_(?!free)\w+|weft__(allocate|allocate_zeroed|copy_string|vec_grow|vec_shrink)"
    r"|json_(object|array|stringn?(_nocheck)?|integer|real|v?pack(_ex)?|v?sprintf|(deep_)?copy"
    r"|object_(setn?_new\w*|update\w*)|array_(append_new|insert_new|extend)|load\w+|dump\w+)@plt"
)
CALL_SIZE = 5 if os.uname().machine == "x86_64" else 4


def output_of(*command: str, text: str = "") -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def allocating_calls(program: str) -> dict[str, set[int]]:
    """Maps each line that allocates to the return addresses of its calls."""
    code = output_of("objdump", "-d", "--no-show-raw-insn", program)
    calls = re.findall(r"^ *(\w+):\t(?:call|bl)\s+\w+ <(.+)>$", code, re.MULTILINE)
    addresses = [address for address, callee in calls if ALLOCATES.fullmatch(callee)]
    found = output_of("addr2line", "-fe", program, text="\n".join(addresses)).splitlines()
    places: dict[str, set[int]] = {}
    for address, function, place in zip(addresses, found[::2], found[1::2], strict=True):
        line = os.path.relpath(place.split()[0], ROOT)
        if line.startswith(FOLDERS) and not function.startswith("XXH"):
            places.setdefault(line, set()).add(int(address, 16) + CALL_SIZE)
    return places


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    program = f"{sys.argv[1]}/bin/test-memory"
    calls = allocating_calls(program)
    if not calls:
        sys.exit(f"{program} has no line numbers; make a Debug build")
    with tempfile.NamedTemporaryFile("r") as log:
        environment = {**os.environ, "WEFT_MEMORY_LOG": log.name}
        status = subprocess.call([program, "--jobs", "1"], env=environment)
        refused = {int(address, 16) for address in log.read().split()}
    missed = sorted(line for line, addresses in calls.items() if not addresses & refused)
    print(*missed, f"{len(calls) - len(missed)} of {len(calls)} lines were refused", sep="\n")
    sys.exit(status)


if __name__ == "__main__":
    main()

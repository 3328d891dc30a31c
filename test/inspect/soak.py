#!/usr/bin/python3
"""soak.py WEFT_BENCH MINUTES [FLAG...]: runs `zone` with the inspector open, and watches memory.

A headless Chromium goes through the page's views, with the history on. Each row is the resident
memory of the program and the page's live heap. It fails if either is higher in the last quarter of
the run than in the second, by more than SLACK. The flags go to `weft-bench run zone`.
"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from browser_test import start_browser

LINK = ["--loss", "0.05", "--reorder", "0.05", "--latency", "200"]
VIEWS = ["world", "entities", "storage", "schedule", "changes"]
SECONDS_A_ROW = 30
SLACK = 0.03
MIB = 1 << 20


def resident_mib(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / MIB


def heap_mib(browser: Any) -> float:
    browser.execute_cdp_cmd("HeapProfiler.collectGarbage", {})
    return float(browser.execute_cdp_cmd("Runtime.getHeapUsage", {})["usedSize"]) / MIB


def is_flat(what: str, samples: list[float]) -> bool:
    """The first quarter is left out, since the history fills in it. One MiB is always allowed."""
    quarter = len(samples) // 4
    early, late = max(samples[quarter : 2 * quarter]), max(samples[-quarter:])
    print(f"{what}: at most {early:.1f} MiB in the second quarter, and {late:.1f} in the last")
    return late <= early + max(early * SLACK, 1)


def watch(browser: Any, pid: int, rows: int) -> bool:
    program, page = [], []
    print("seconds  tick           program MiB  page MiB", flush=True)
    start = time.monotonic()
    for _ in range(rows):
        for view in VIEWS:
            browser.execute_script("location.hash = arguments[0]", f"view={view}")
            time.sleep(SECONDS_A_ROW / len(VIEWS))
        program.append(resident_mib(pid))
        page.append(heap_mib(browser))
        tick = browser.find_element("id", "tick").text
        seconds = time.monotonic() - start
        print(f"{seconds:7.0f}  {tick:13}  {program[-1]:11.1f}  {page[-1]:8.1f}", flush=True)
    faults = [line for line in browser.get_log("browser") if line["source"] != "network"]
    for fault in faults:
        print("the page logged:", fault["message"])
    return all([is_flat("program", program), is_flat("page", page), not faults])


def soak(bench: str, rows: int, flags: list[str]) -> bool:
    command = [bench, "run", "zone", "--inspect", "0", *LINK, *flags]
    with ExitStack() as stack:
        server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        stack.callback(lambda: server.stderr and sys.stderr.write(server.stderr.read()))
        stack.callback(server.terminate)
        assert server.stderr
        line = server.stderr.readline()
        if not line.startswith("inspector at "):
            sys.exit(line.strip())
        browser = start_browser()
        stack.callback(browser.quit)
        browser.set_window_size(640, 480)
        browser.get(line.split()[-1])
        browser.implicitly_wait(SECONDS_A_ROW)
        browser.find_element("css selector", "#history:enabled").click()
        flat = watch(browser, server.pid, rows)
    return flat and server.returncode == 0


if __name__ == "__main__":
    if len(sys.argv) < 3 or not sys.argv[2].isdigit() or int(sys.argv[2]) < 2:
        sys.exit(f"{__doc__}MINUTES is at least 2.")
    sys.exit(not soak(sys.argv[1], int(sys.argv[2]) * 60 // SECONDS_A_ROW, sys.argv[3:]))

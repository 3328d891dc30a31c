"""Reads weft-bench's files with parsers that share no code with it, and prints what they hold."""

import json
import sys
from decimal import Decimal
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, Iterator, NoReturn, Optional

PAGE_TAGS = set(
    "html head meta style title body h1 h2 p div table tr th td details summary span i "
    "svg g rect path text circle polyline".split()
)


def refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def load(text: str) -> Any:
    return json.loads(text, parse_float=Decimal, parse_constant=refuse)


def flatten(value: Any, path: str = "") -> Iterator[str]:
    """A line for each leaf, such as `.points.0.workers=1`."""
    if isinstance(value, (dict, list)):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from flatten(member, f"{path}.{key}")
    else:
        yield f"{path}={value}"


def read_trace(text: str) -> Iterator[str]:
    """A line for each kind of event, once each thread's slices nest and each async slice ends."""
    events = load(text)["traceEvents"]
    open_ends: dict[int, list[Decimal]] = {}
    for event in sorted((e for e in events if e["ph"] == "X"), key=lambda e: (e["ts"], -e["dur"])):
        ends = open_ends.setdefault(event["tid"], [])
        while ends and ends[-1] <= event["ts"]:
            ends.pop()
        end = event["ts"] + event["dur"]
        if event["dur"] < 0 or (ends and end > ends[-1]):
            raise ValueError(f"does not nest: {event}")
        ends.append(end)
    begun, ended = (sorted(e["id"] for e in events if e["ph"] == phase) for phase in "be")
    if begun != ended:
        raise ValueError("the async slices do not pair up")
    yield from sorted({f"{e['ph']} {e['cat']} {e['name']}" for e in events if e["ph"] != "M"})


class Page(HTMLParser):
    """Collects a page's text, and refuses anything that could run or be fetched."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, None] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, Optional[str]]]) -> None:
        if tag not in PAGE_TAGS or any(name.startswith(("on", "src", "href")) for name, _ in attrs):
            raise ValueError(f"unexpected markup: {self.get_starttag_text()}")
        if any(word in (value or "") for _, value in attrs for word in ("nan", "inf")):
            raise ValueError(f"not a number: {self.get_starttag_text()}")

    def handle_data(self, data: str) -> None:
        self.lines[data.strip()] = None


def read_page(text: str) -> Iterator[str]:
    page = Page()
    page.feed(text)
    yield from page.lines


def main() -> None:
    kind, path = sys.argv[1:]
    readers = {"json": lambda text: flatten(load(text)), "trace": read_trace, "html": read_page}
    lines = readers[kind](Path(path).read_bytes().decode("utf-8"))
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode("utf-8"))


if __name__ == "__main__":
    main()

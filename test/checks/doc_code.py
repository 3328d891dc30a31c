"""doc_code.py ROOT: the C and C++ in README.md and docs/*.md compiles, and their links resolve.

A block that starts with an #include is compiled. Any other is an excerpt of an example or a public
header, which the build compiles: indentation and blank lines aside, and `// ...` skipping lines.
"""

import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

BLOCK = re.compile(r"^ *```(\S*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
WHOLE_UNIT = re.compile(r"(\s*//[^\n]*\n)*\s*#\s*include")
LOCAL_LINK = re.compile(r"\]\((?![a-z]+:)([^)#\s]*)#?([^)\s]*)")
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)
COMPILERS = {"c": ["cc", "-std=gnu11", "-xc"], "cpp": ["c++", "-std=c++20", "-xc++"]}
FLAGS = "-fsyntax-only -Wall -Wextra -Werror -Wno-unused -Wno-unused-parameter".split()


def squeeze(code: str) -> str:
    """Puts a newline on both sides of every line that is not blank, without its indentation."""
    return "".join(f"\n{line.strip()}\n" for line in code.splitlines() if line.strip())


def is_excerpt(code: str, source: str) -> bool:
    for part in squeeze(code).split("\n// ...\n"):
        start = source.find(part)
        if start < 0:
            return False
        source = source[start + len(part) :]
    return True


def compile_errors(root: Path, language: str, code: str) -> str:
    command = [*COMPILERS[language], *FLAGS, "-Wno-missing-field-initializers"]
    result = subprocess.run(
        [*command, f"-I{root}/include", "-"], input=code, capture_output=True, text=True
    )
    return (result.stderr or "the compiler failed") if result.returncode else ""


def anchors(page: Path) -> set[str]:
    headings = HEADING.findall(BLOCK.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def problems(root: Path) -> Iterator[str]:
    sources = [
        squeeze(file.read_text())
        for folder in ["docs/examples", "include/weft"]
        for file in (root / folder).rglob("*")
        if file.suffix in {".c", ".h", ".cpp", ".hpp"}
    ]
    for page in [*root.glob("README.md"), *sorted(root.glob("docs/*.md"))]:
        name, text = page.relative_to(root), page.read_text()
        for block in BLOCK.finditer(text):
            language, code = block[1], textwrap.dedent(block[2])
            line = text.count("\n", 0, block.start(2)) + 1
            if language not in COMPILERS:
                continue
            if any(is_excerpt(code, source) for source in sources):
                continue
            if not WHOLE_UNIT.match(code):
                yield f"{name}:{line}: neither starts with #include nor is an example's excerpt"
            elif errors := compile_errors(root, language, f'#line {line} "{name}"\n{code}'):
                yield errors
        for link, anchor in LOCAL_LINK.findall(re.sub(r"`[^`]*`", "", BLOCK.sub("", text))):
            target = page.parent / link if link else page
            if not target.exists():
                yield f"{name}: links to {link}, which does not exist"
            elif anchor and target.suffix == ".md" and anchor not in anchors(target):
                yield f"{name}: links to {link}#{anchor}, which is no heading"


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or 0)

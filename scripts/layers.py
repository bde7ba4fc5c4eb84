"""Checks that folders depend one way, as docs/architecture.md draws them, and that no files call
each other in a circle.

    python3 scripts/layers.py BUILD_FOLDER

Calls are read from the object files, since one made through a public header shows in no #include.
"""

import graphlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Use(NamedTuple):
    user: Path
    used: Path
    what: str


def drawn_levels(page: str) -> dict[Path, int]:
    """Each folder's level among its siblings, from lines such as `pce/: core < basis runs`."""
    return {
        Path(parent, name): level
        for parent, order in re.findall(r"^ {4}(\S*/): +(.* < .*)$", page, re.MULTILINE)
        for level, names in enumerate(order.split("<"))
        for name in names.split()
    }


def includes(source: Path) -> Iterator[Use]:
    for name in re.findall(r'^#include "(.+/.+)"', (ROOT / source).read_text(), re.MULTILINE):
        yield Use(source, Path(name), "includes it")


def calls(build: Path, sources: set[Path]) -> Iterator[Use]:
    """Uses of functions alone: a table may list a descriptor from any folder."""
    defined: dict[str, Path] = {}
    needed: list[tuple[Path, str]] = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(os.path.relpath(Path(entry["file"]).resolve(), ROOT))
        if source not in sources or "benchmarks" in source.parts:
            continue
        words = entry["command"].split()
        nm = ["nm", "--extern-only", "--portability", words[words.index("-o") + 1]]
        for line in subprocess.check_output(nm, cwd=entry["directory"], text=True).splitlines():
            symbol, kind = line.split()[:2]
            if kind == "U":
                needed.append((source, symbol))
            elif kind in "Ti":
                defined[symbol] = source
    for source, symbol in needed:
        if symbol in defined:
            yield Use(source, defined[symbol], f"calls {symbol}")


def fault(use: Use, levels: dict[Path, int]) -> str | None:
    """Judges a use by the two sibling folders at which the paths part."""
    for user, used in zip(use.user.parents[::-1], use.used.parents[::-1], strict=False):
        if user == used:
            continue
        if user.parent not in {folder.parent for folder in levels}:
            return None
        for folder in (user, used):
            if folder not in levels:
                return f"{folder}/ is not drawn in docs/architecture.md"
        if levels[used] >= levels[user]:
            return f"{use.user} may not use {use.used}, but {use.what}"
        return None
    return None


def faults(build: Path) -> set[str]:
    levels = drawn_levels((ROOT / "docs/architecture.md").read_text())
    sources = {
        path.relative_to(ROOT)
        for folder in levels
        for path in (ROOT / folder).rglob("*.[ch]")
        if "include" not in path.relative_to(ROOT).parts
    }
    called = list(calls(build, sources))
    if not called:
        return {"found no calls: docs/architecture.md draws no folders, or nothing is built"}
    uses = called + [use for source in sources for use in includes(source)]
    found = {text for use in uses if (text := fault(use, levels))}
    files: graphlib.TopologicalSorter[Path] = graphlib.TopologicalSorter()
    for use in called:
        files.add(use.used, use.user)
    try:
        files.prepare()
    except graphlib.CycleError as error:
        found.add("a circle of calls: " + " → ".join(map(str, error.args[1])))
    return found


if __name__ == "__main__":
    sys.exit("\n".join(sorted(faults(Path(sys.argv[1])))) or None)

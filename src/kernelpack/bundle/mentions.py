"""What a program needs without importing it: files by their path, and modules by their name."""

import ast
import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from kernelpack.bundle.patterns import OWN_FILE, UNKNOWN, pattern
from kernelpack.bundle.source import Source

CONFIGURATION_SUFFIXES = {".cfg", ".conf", ".ini", ".json", ".toml", ".yaml", ".yml"}
IN_CODE_OR_COMMAND = re.compile(r"(?:\bimport|\bfrom(?=\s+\S+\s+import)|(?<!\S)-m)\s+([\w.]+)")
MODULE_AND_MEMBER = re.compile(r"(?<![\w.])([^\W\d]\w*)[.:](\w+)")
HIDDEN = re.compile(r"/\.[^./]")
PATH_STARTS = (f"{OWN_FILE}/", f"{UNKNOWN}/")
PATH_SHAPED = re.compile(r"[^\0\n]{1,200}")


def modules_in_strings(source: Source) -> set[str]:
    """Imports in code for `exec` or `python -c`, and `-m` in shell commands."""
    return {name for text in source.strings for name in IN_CODE_OR_COMMAND.findall(text)}


def members_named(sources: Iterable[Source], files: Iterable[Path]) -> set[tuple[str, str]]:
    """Each `module.member` or `module:member`, as registries and logging settings spell them."""
    texts = [text for source in sources for text in source.strings if " " not in text]
    settings = (path for path in files if path.suffix in CONFIGURATION_SUFFIXES and path.is_file())
    texts += (path.read_text("utf-8", "replace") for path in settings)
    return {pair for text in texts for pair in MODULE_AND_MEMBER.findall(text)}


def paths_from_own_file(source: Source) -> set[Path]:
    """The files and folders at paths that are built from `__file__`."""
    names = {node.id for node in source.nodes(ast.Name)}
    if "__file__" not in names and "argv" not in {n.attr for n in source.nodes(ast.Attribute)}:
        return set()
    return {
        path
        for found in _path_patterns(source)
        if found.startswith(OWN_FILE)
        for path in _matches(source.path, found.removeprefix(OWN_FILE))
    }


def paths_under(anchors: Collection[Path], source: Source) -> Iterator[Path]:
    """What a file may mean by `ROOT / "a" / "b"` or `load("a.txt")`, if `ROOT` is an anchor."""
    joined = {found[1:] for found in _path_patterns(source) if found.startswith(f"{UNKNOWN}/")}
    names = {glob.escape(text) for text in source.strings if ".." not in text}
    for anchor in anchors:
        yield from (path for rest in joined if ".." not in rest for path in _matches(anchor, rest))
        yield from (
            path for name in names for path in _matches(anchor, f"/{name}") if path.is_file()
        )


def _path_patterns(source: Source) -> set[str]:
    """Whole expressions only: `HERE / "data" / "a.txt"` does not ask for all of `data`."""
    kinds = (ast.BinOp, ast.Call, ast.Attribute, ast.Subscript, ast.JoinedStr)
    nodes: list[ast.expr] = [node for kind in kinds for node in source.nodes(kind)]
    patterns = ((node, pattern(node, source)) for node in nodes)
    paths = {node: found for node, found in patterns if found.startswith(PATH_STARTS)}
    parts = {part for node in paths for part in ast.walk(node) if part is not node}
    return {found for node, found in paths.items() if node not in parts}


def _matches(start: Path, rest: str) -> list[Path]:
    if HIDDEN.search(rest) or not PATH_SHAPED.fullmatch(rest):
        return []
    known = re.sub(r"(/\*+)+$", "", rest)  # a name that is wholly unknown stands for its folder
    whole = os.path.normpath(glob.escape(str(start)) + known)
    return [Path(match) for match in glob.glob(whole, recursive=True)]  # noqa: PTH207

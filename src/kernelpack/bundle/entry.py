"""How the entry file is run: as `python FILE`, or as `python -m NAME` inside its package."""

from pathlib import Path

from kernelpack.bundle import image
from kernelpack.bundle.imports import find_imports
from kernelpack.bundle.source import Source


def module_name(entry: Path, src: Path) -> str:
    """The name for `python -m`, or "" if the entry is a script."""
    if src not in entry.parents[1:] or entry.suffix != ".py":
        return ""
    name = ".".join(entry.relative_to(src).with_suffix("").parts)
    imported = {found.module.partition(".")[0] for found in find_imports(Source(entry, "__main__"))}
    if "" in imported:  # a relative import
        return name
    # Only a script can import the file next to it by its bare name.
    has_sibling = any(
        (entry.parent / f"{module}.py").exists() and not (src / module).exists()
        for module in imported - image.names()
    )
    return name if entry.with_name("__init__.py").exists() and not has_sibling else ""

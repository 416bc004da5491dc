"""From a project to a checked bundle."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from kernelpack.bundle import embed
from kernelpack.bundle.check import check
from kernelpack.bundle.discover import Shipment, discover
from kernelpack.bundle.entry import module_name
from kernelpack.bundle.problems import BuildError
from kernelpack.bundle.project import Project
from kernelpack.errors import KernelpackError

SIZE_LIMIT = 1_000_000


@dataclass(frozen=True)
class Bundle:
    text: str
    source_hash: str
    files: Mapping[str, bytes]
    warnings: Sequence[str]  # problems in files that ship only in case they are used

    def write(self, path: Path) -> None:
        """Replaces the file in one step, so that nobody sees half a bundle."""
        if path.exists() and path.read_bytes() in filter(None, self.files.values()):
            raise KernelpackError(f"{path} is one of the sources; choose another output file")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            draft.write_bytes(self.text.encode("ascii"))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def bundle(
    src: Path,
    entry: Path,
    allow: Sequence[str] = (),
    preamble: str = "",
    *,
    only: Sequence[str] = (),
    include: Sequence[Path] = (),
    exclude: Sequence[Path] = (),
) -> Bundle:
    """Bundles the program that `entry` starts with `src` on its path, or raises `BuildError`.

    `allow` names modules that will be there at run time. `preamble` is code for the top of the
    bundle; its names, and `SOURCE_HASH`, become globals of the entry. `only` names the packages
    that are the project's own where `src` holds others too, as site-packages does.
    """
    _require_inputs(src, entry, include)
    src, entry = _absolute(src), _absolute(entry)
    with warnings.catch_warnings(action="ignore"):  # the program's own, which it gives when run
        module = module_name(entry, src)
        roots = [src] if module else [entry.parent, src]
        project = Project(roots, only, [*map(_absolute, exclude)])
        shipment = discover(project, entry, module, [*map(_absolute, include)])
        problems = check(shipment, entry, allow)
    errors = [str(problem) for problem in problems if problem.path not in shipment.guessed]
    doubts = [str(problem) for problem in problems if problem.path in shipment.guessed]

    base = Path(os.path.commonpath([*roots, *(path.parent for path in shipment.paths)]))
    paths = dict(sorted((_name(path, base), path) for path in shipment.paths))
    sizes = {name: path.stat().st_size for name, path in paths.items() if path.is_file()}
    if sum(sizes.values()) >= SIZE_LIMIT:  # known before reading what may be gigabytes
        raise BuildError([*errors, *_too_large(sum(sizes.values()), sizes)])

    files = {name: path.read_bytes() if name in sizes else b"" for name, path in paths.items()}
    launch = _launch(shipment, entry, module, base)
    digest = embed.source_hash(files, launch)
    text = embed.render(files, launch, digest, preamble)
    if len(text) >= SIZE_LIMIT:
        errors += _too_large(len(text), sizes)
    if errors:
        raise BuildError(errors)
    return Bundle(text, digest, files, doubts)


def _require_inputs(src: Path, entry: Path, include: Sequence[Path]) -> None:
    missing = [f"{path} does not exist" for path in include if not path.exists()]
    missing += [] if src.is_dir() else [f"{src} is not a folder"]
    missing += [] if entry.is_file() else [f"{entry} is not a file"]
    if missing:
        raise KernelpackError("; ".join(missing))


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))  # a link keeps its place in the project


def _name(path: Path, base: Path) -> str:
    return path.relative_to(base).as_posix() + ("/" if path.is_dir() else "")


def _launch(shipment: Shipment, entry: Path, module: str, base: Path) -> embed.Launch:
    runnable = (path for path in shipment.paths if path.is_file() and path.stat().st_mode & 0o100)
    return embed.Launch(
        entry=_name(entry, base),
        module=module,
        roots=[_name(root, base) for root in shipment.project.roots],
        top_level=sorted(shipment.top_level),
        executables=sorted(_name(path, base) for path in runnable),
    )


def _too_large(size: int, sizes: Mapping[str, int]) -> list[str]:
    largest = sorted(sizes, key=lambda name: -sizes[name])[:5]
    return [
        f"the bundle takes at least {size:,} bytes and must be under {SIZE_LIMIT:,}."
        " Its largest files (--exclude leaves one out):",
        *(f"{sizes[name]:>13,}  {name}" for name in largest),
    ]

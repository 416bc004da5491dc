"""The project on disk: where Python would find a module, and which files may ship."""

import os
import pkgutil
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import machinery
from pathlib import Path

from kernelpack.bundle import embed, image

# Browsers save a second key as `kaggle (1).json`, and editors keep old text in `name~`.
PRIVATE_OR_GENERATED = re.compile(
    r"\..*|.*~|kaggle( ?\(\d+\))?\.json(\..*)?|kernel-metadata\.json|__pycache__|.*\.py[co]", re.I
)
LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
)


@dataclass(frozen=True)
class Location:
    """A module has a file, a namespace package has folders, and a package has both."""

    file: Path | None
    folders: tuple[Path, ...]


class Project:
    def __init__(
        self, roots: Sequence[Path], only: Sequence[str] = (), exclude: Sequence[Path] = ()
    ) -> None:
        self.roots = tuple(dict.fromkeys(roots))
        self.only = frozenset(only)
        self._exclude = exclude
        self._added: list[Path] = []
        self._finders: dict[Path, machinery.FileFinder] = {}
        self._located: dict[str, Location | None] = {}

    def search_too(self, folders: Iterable[Path]) -> None:
        """For the folders that the program itself puts on `sys.path`."""
        for folder in folders:
            if folder not in (*self.roots, *self._added):
                self._added.append(folder)
                self._located.clear()

    def locate(self, name: str) -> Location | None:
        if name not in self._located:
            parent, _, last = name.rpartition(".")
            if parent:
                package = self.locate(parent)
                folders = package.folders if package else ()
            elif self.only and name not in self.only:
                folders = ()
            else:  # an added folder may come after the installed packages
                folders = self.roots if image.has(name) else (*self.roots, *self._added)
            self._located[name] = self._search(last, folders) if last else None
        return self._located[name]

    def provides(self, name: str) -> bool:
        """Whether importing this name leads into the project, rather than to an installed one."""
        if image.has(top_level(name)):  # an installed package beats a bare folder of its name
            return bool(self.files_run_by(name))
        return self.locate(top_level(name)) is not None

    def files_run_by(self, name: str) -> list[Path]:
        """The files that importing this name executes, outermost package first."""
        parts = name.split(".")
        found = (self.locate(".".join(parts[: depth + 1])) for depth in range(len(parts)))
        return [location.file for location in found if location and location.file]

    def top_level_names(self) -> set[str]:
        names = {module.name for module in pkgutil.iter_modules(map(str, self.roots))}
        src = self.roots[-1]  # `iter_modules` passes over packages without `__init__.py`
        for depth in ("*/*.py", "*/*/*.py"):
            names |= {path.relative_to(src).parts[0] for path in src.glob(depth)}
        return {name for name in names if self.locate(name)} - {root.name for root in self.roots}

    def contents(self, path: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
        """The files and empty folders that ship with this path. Links are followed."""
        if not self._may_ship(path):
            return
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in above:
            children = sorted(path.iterdir())
            if all(child.name.startswith(".") for child in children):
                yield path
            for child in children:
                yield from self.contents(child, above | {path.resolve()})

    def _may_ship(self, path: Path) -> bool:
        names = {path.name, Path(os.path.realpath(path)).name}
        return not (
            any(map(PRIVATE_OR_GENERATED.fullmatch, names))
            or any(path.is_relative_to(excluded) for excluded in self._exclude)
            or (path / "pyvenv.cfg").exists()
            or embed.is_bundle(path)
        )

    def _search(self, name: str, folders: Sequence[Path]) -> Location | None:
        portions: list[Path] = []
        for folder in folders:
            finder = self._finders.setdefault(folder, machinery.FileFinder(str(folder), *LOADERS))
            if spec := finder.find_spec(name):
                inside = tuple(map(Path, spec.submodule_search_locations or ()))
                if not spec.origin:
                    portions += filter(self._may_ship, inside)
                elif self._may_ship(Path(spec.origin)):
                    return Location(Path(spec.origin), inside)
        return Location(None, tuple(portions)) if portions else None


def top_level(name: str) -> str:
    return name.partition(".")[0]

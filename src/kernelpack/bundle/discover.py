"""Decides what ships. Each package that is reached ships whole, and in doubt it ships."""

from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from kernelpack.bundle import mentions, paths
from kernelpack.bundle.exports import exports
from kernelpack.bundle.imports import Import, find_imports
from kernelpack.bundle.patterns import UNKNOWN
from kernelpack.bundle.project import Project, top_level
from kernelpack.bundle.source import Source
from kernelpack.bundle.walk import ImportWalk

METADATA_READERS = ("importlib.metadata", "importlib_metadata", "pkg_resources")


class Shipment:
    """The files that a program needs, found by `discover`."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.paths: set[Path] = set()  # files and empty folders
        self.guessed: set[Path] = set()  # those of them that the program may never use
        self.scripts: set[Path] = set()  # those of them that it runs by their path
        self.top_level: set[str] = set()
        self.sources: dict[Path, Source] = {}
        self.imports: dict[Path, list[Import]] = {}

    def add_source(self, source: Source) -> None:
        self.paths.add(source.path)
        self.sources[source.path] = source
        self.imports[source.path] = find_imports(source)

    def add_path(self, start: Path) -> None:
        """Adds a file or folder, naming the modules in it as they are seen from its parent."""
        for path in self.project.contents(start):
            self.paths.add(path)
            if path.suffix == ".py" and path.is_file() and path not in self.sources:
                parts = path.relative_to(start.parent).with_suffix("").parts
                self.add_source(Source(path, ".".join(parts).removesuffix(".__init__")))

    def add_modules(self, names: Iterable[str]) -> None:
        for name in sorted(names):
            location = self.project.locate(top_level(name))
            if location and top_level(name) not in self.top_level and self.project.provides(name):
                self.top_level.add(top_level(name))
                for path in location.folders or filter(None, [location.file]):
                    self.add_path(path)

    def source_of(self, module: str) -> Source | None:
        location = self.project.locate(module)
        return self.sources.get(location.file) if location and location.file else None


def discover(project: Project, entry: Path, module: str, include: Sequence[Path]) -> Shipment:
    shipment, walk = Shipment(project), ImportWalk(project)
    shipment.add_source(Source(entry, module or "__main__"))
    shipment.add_modules([module])

    def add_needed() -> None:
        for source in shipment.sources.values():
            project.search_too(paths.put_on_sys_path(source, project))
        shipment.add_modules(walk.follow(_imported(shipment)))
        for script in _scripts(shipment) - shipment.scripts:
            shipment.scripts.add(script)
            shipment.add_path(script)
        for path in include:
            shipment.add_path(path)

    def add_guessed() -> None:
        shipment.add_modules(_maybe_imported(shipment))
        for path in sorted((_maybe_opened(shipment) | _metadata(shipment)) - shipment.paths):
            shipment.add_path(path)
        add_needed()

    _until_settled(add_needed, shipment)
    needed = set(shipment.paths)
    _until_settled(add_guessed, shipment)
    shipment.guessed = shipment.paths - needed
    return shipment


def _until_settled(step: Callable[[], None], shipment: Shipment) -> None:
    known = -1
    while known < (known := len(shipment.paths)):
        step()


def _all_imports(shipment: Shipment) -> list[Import]:
    return [found for imports in shipment.imports.values() for found in imports]


def _imported(shipment: Shipment) -> set[str]:
    """Roots for the walk, which cannot see dynamic imports or a package's unreached modules."""
    names = {
        top_level(name) if found.computed else name
        for found in _all_imports(shipment)
        for name in found.targets
    }
    return {name for name in names if shipment.project.locate(name) or "." in name}


def _maybe_imported(shipment: Shipment) -> set[str]:
    project, sources = shipment.project, shipment.sources.values()
    names = set(mentions.modules_in_code(sources, shipment.paths))
    members = mentions.members_named(sources, shipment.paths)
    for module, member in members.union(mentions.members_pickled(shipment.paths)):
        if module not in shipment.top_level and _has_member(project, module, member):
            names.add(f"{module}.{member}")
    globs = {top_level(found.module) for found in _all_imports(shipment)}
    for computed in (name for name in globs if UNKNOWN in name):
        names |= {name for name in project.top_level_names() if fnmatchcase(name, computed)}
    return names


def _has_member(project: Project, module: str, member: str) -> bool:
    """Tells `plots.Figure` from `plots.png`."""
    location = project.locate(module)
    if location and location.file and not project.locate(f"{module}.{member}"):
        names = exports(Source(location.file, module), lambda _: None)
        return names is None or member in names
    return project.locate(f"{module}.{member}") is not None


def _paths_from_own_files(shipment: Shipment) -> set[Path]:
    sources = shipment.sources.values()
    return {path for source in sources for path in paths.named_in(source, shipment.project)}


def _scripts(shipment: Shipment) -> set[Path]:
    """Python files that are named by their path, and what they import from beside them."""
    named = {path for path in _paths_from_own_files(shipment) if path.suffix == ".py"}
    for script in shipment.scripts:
        for found in shipment.imports.get(script, []):
            if (name := top_level(found.module)).isidentifier():
                named.add(script.with_name(f"{name}.py"))
                if any(script.with_name(name).glob("*.py")):
                    named.add(script.with_name(name))
    return set(filter(Path.exists, named))


def _maybe_opened(shipment: Shipment) -> set[Path]:
    """Data outside the packages. A folder that holds the code is a place to look, not data."""
    holders = {folder for root in shipment.project.roots for folder in (root, *root.parents)}
    named = _paths_from_own_files(shipment)
    if anchors := named & holders:
        settings = mentions.settings(shipment.paths)
        named.update(paths.under(anchors, shipment.sources.values(), settings))
    return named - holders


def _metadata(shipment: Shipment) -> set[Path]:
    """Where `importlib.metadata` finds the version and the entry points of the project itself."""
    imported = (name for found in _all_imports(shipment) for name in found.targets)
    if shipment.project.only or not any(name.startswith(METADATA_READERS) for name in imported):
        return set()
    return {path for root in shipment.project.roots for path in root.glob("*.*-info")}

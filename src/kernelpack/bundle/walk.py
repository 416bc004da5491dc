"""stickytape's import walk. Only this module touches stickytape, whose version is pinned."""

import contextlib
import os
from collections.abc import Iterable

from stickytape import ModuleWriterGenerator

from kernelpack.bundle.project import Project


class ImportWalk(ModuleWriterGenerator):  # type: ignore[misc]
    def __init__(self, project: Project) -> None:
        super().__init__([str(root) for root in project.roots])
        self._project = project

    def follow(self, modules: Iterable[str]) -> set[str]:
        """These modules and all that their import statements lead to."""
        roots = set(modules)
        for module in sorted(roots - self._modules.keys()):
            # The check reports broken code, and the next call picks up a walk that was cut short.
            with contextlib.suppress(SyntaxError, ValueError, RecursionError):
                self.generate_for_file(os.devnull, add_python_modules=[module])
        return roots | set(self._modules)

    def _find_module(self, module_name: str) -> object:
        # A root can be site-packages, where the walk must not stray into other packages.
        return super()._find_module(module_name) if self._project.locate(module_name) else None

"""Every import in a file: statements, calls such as `import_module`, and `python -m` commands."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from kernelpack.bundle.guards import optional_lines
from kernelpack.bundle.patterns import UNKNOWN, pattern
from kernelpack.bundle.project import top_level
from kernelpack.bundle.source import Source

IMPORTERS = {"importlib.import_module", "__import__", "importlib.__import__", "runpy.run_module"}
PROBE = "importlib.util.find_spec"
# These reach a module by name too, but a name that they do not find need not be a mistake.
LOOK_UPS = {
    PROBE,
    *(f"pkgutil.{name}" for name in ("get_data", "resolve_name")),
    *(f"pkg_resources.resource_{name}" for name in ("filename", "stream", "string")),
    *(
        f"importlib.resources.{name}"
        for name in ("files", "path", "open_binary", "open_text", "read_binary", "read_text")
    ),
    "pydoc.locate",
}


@dataclass(frozen=True)
class Import:
    module: str  # a glob where the name is computed
    line: int
    names: tuple[str, ...] = ()
    optional: bool = False

    @property
    def computed(self) -> bool:
        return UNKNOWN in self.module

    @property
    def targets(self) -> list[str]:
        """Every module that this may load, since an imported name can be a submodule."""
        return [self.module, *(f"{self.module}.{name}" for name in self.names)]


def find_imports(source: Source) -> list[Import]:
    guarded = optional_lines(source)
    probed = {
        top_level(pattern(call.args[0], source))
        for call in source.nodes(ast.Call)
        if call.args and source.dotted(call.func) == PROBE
    }
    return [
        replace(found, optional=True)
        if found.line in guarded or top_level(found.module) in probed
        else found
        for found in (*_statements(source), *_calls(source), *_commands(source))
    ]


def _statements(source: Source) -> Iterator[Import]:
    for plain in source.nodes(ast.Import):
        yield from (Import(alias.name, plain.lineno) for alias in plain.names)
    for node in source.nodes(ast.ImportFrom):
        names = tuple(alias.name for alias in node.names)
        yield Import(source.origin(node), node.lineno, names)


def _calls(source: Source) -> Iterator[Import]:
    for call in source.nodes(ast.Call):
        function = source.dotted(call.func)
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        if arguments and (function in IMPORTERS or function in LOOK_UPS):
            name, *rest = (pattern(argument, source) for argument in arguments)
            if name.startswith(".") and rest:
                level = len(name) - len(name.lstrip("."))
                name = f"{rest[0].rsplit('.', level - 1)[0]}.{name[level:]}".rstrip(".")
            # `__import__` with more than a name may be relative.
            certain = function in IMPORTERS and not (function.endswith("__import__") and rest)
            yield Import(name.partition(":")[0], call.lineno, optional=not certain)
        elif any(source.dotted(argument) in IMPORTERS for argument in arguments):
            yield Import(UNKNOWN, call.lineno)  # as in `map(import_module, names)`


def _commands(source: Source) -> Iterator[Import]:
    if "-m" not in source.strings:
        return
    commands: list[ast.List | ast.Tuple] = [*source.nodes(ast.List), *source.nodes(ast.Tuple)]
    for command in commands:
        for flag, module in pairwise(command.elts):
            if pattern(flag, source) == "-m":
                program = ast.unparse(command.elts[0]).lower()
                name = pattern(module, source)
                if "executable" in program or "python" in program:
                    yield Import(name, command.lineno)
                elif name != UNKNOWN:  # `git commit -m` has the flag too
                    yield Import(name, command.lineno, optional=True)
                break

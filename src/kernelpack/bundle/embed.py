"""Writes files into the template as readable, pure ASCII literals."""

import ast
import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from kernelpack.errors import KernelpackError

# The wheel has the template beside this file; a checkout has it at the root.
TEMPLATE_FOLDERS = (Path(__file__).parent, Path(__file__).parent.parent.parent.parent)
SIGNATURE = re.compile(rb"^# Built by kernelpack from sources with SHA-256 [0-9a-f]{64}", re.M)
SLOTS = re.compile(r'# <preamble>\n|<hash>| *"<files>": "",\n|entry="<entry>".*(?=\))')
# Editors and notebooks strip blanks from the ends of lines, so those are escaped too.
UNSAFE_IN_A_LITERAL = re.compile(r"[^\n\t -~]|\\|'(?=''|'?\Z)|[ \t]$", re.M)


@dataclass(frozen=True)
class Launch:
    """The arguments of the template's launcher. Paths are relative to the unpacked folder."""

    entry: str
    module: str
    roots: Sequence[str]
    top_level: Sequence[str]
    executables: Sequence[str]


def source_hash(files: Mapping[str, bytes], launch: Launch) -> str:
    return hashlib.sha256(ascii((sorted(files.items()), launch)).encode()).hexdigest()


def render(files: Mapping[str, bytes], launch: Launch, digest: str, preamble: str) -> str:
    if preamble:
        preamble = f'{preamble.rstrip()}\nSOURCE_HASH = "{digest}"\n\n'
    arguments = "".join(f"\n    {name}={value!a}," for name, value in asdict(launch).items())
    fillings = iter(
        [
            preamble.encode("ascii", "backslashreplace").decode(),
            digest,
            "".join(_item(name, content) for name, content in files.items()),
            f"{arguments}\n",
        ]
    )
    return SLOTS.sub(lambda _: next(fillings), _template())


def is_bundle(path: Path) -> bool:
    """An earlier build that lies among the sources must not end up inside the next."""
    return path.suffix == ".py" and path.is_file() and bool(SIGNATURE.search(path.read_bytes()))


def literal(name: str, content: bytes) -> str:
    text = content.decode("utf-8", "surrogateescape")
    if not name.endswith(".py") and re.search("[\0\udc80-\udcff]", text):
        return f"b'''\\\n{base64.encodebytes(content).decode()}'''"
    written = f"'''\\\n{UNSAFE_IN_A_LITERAL.sub(_escape, text)}'''"
    if ast.literal_eval(written) != text:
        raise KernelpackError(f"{name} would not be restored exactly; please report this")
    return written


def _item(name: str, content: bytes) -> str:
    return f"\n# {f' {name!a} ':=^96}\n{name!a}: {literal(name, content)},\n"


def _escape(match: re.Match[str]) -> str:
    return {"'": r"\'", " ": r"\x20"}.get(match[0]) or match[0].encode("unicode_escape").decode()


def _template() -> str:
    candidates = (folder / "kernel_template.py" for folder in TEMPLATE_FOLDERS)
    return next(filter(Path.exists, candidates)).read_text("ascii")

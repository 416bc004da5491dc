"""Finished fits on disk, each under a name that changes with anything that could change it."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import insincere
from insincere.inputs import Inputs
from insincere.record import versions
from insincere.sentiment import find_lexicon
from insincere.settings import Settings
from insincere.submission import replace_files
from insincere.vector_files import find_vector_files
from kernelpack.lab.compare.fit import Fit


@dataclass(frozen=True)
class Cache:
    folder: Path
    circumstances: str

    def path(self, fit: Fit) -> Path:
        return self.folder / f"{digest([self.circumstances, asdict(fit)])}.json"

    def load(self, fit: Fit) -> dict[str, Any]:
        return dict(json.loads(self.path(fit).read_bytes()))

    def save(self, fit: Fit, outcome: dict[str, Any]) -> None:
        replace_files(self.folder, {self.path(fit).name: json.dumps(outcome)})


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:24]


def source_digest() -> str:
    """Of the kernel, of this package and of the libraries under them."""
    folders = Path(insincere.__file__).parent, Path(__file__).parent
    files = [file for folder in folders for file in sorted(folder.rglob("*.py"))]
    return digest([versions(), [file.read_text(encoding="utf-8") for file in files]])


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def outside_data(settings: Settings, inputs: Inputs) -> list[object]:
    """The lexicon and the vector files. Those are too large to hash, so go by size and times."""
    if not settings.members:
        return []
    stamps: list[object] = [find_lexicon()] if settings.sentiment_weight else []
    for file in find_vector_files(inputs.folder, settings):
        status = file.path.stat()
        stamps.append([file.name, file.size, status.st_mtime_ns, status.st_ctime_ns])
    return stamps

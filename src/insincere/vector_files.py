"""Which vector files to use, where they are, and what form they have."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO

from insincere.errors import UserError
from insincere.settings import VECTOR_FILES, Settings

MOST_DIMENSIONS = 10_000
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError)


@dataclass(frozen=True)
class VectorFile:
    path: Path
    member: str | None  # its name within `path`, if that is a zip
    size: int
    dimensions: int = 0
    start: int = 0  # the bytes before the first word
    first_line: int = 1
    promised_words: int = 0  # by the header, if there is one
    separator: bytes = b" "

    @property
    def name(self) -> str:
        return PurePosixPath(self.member).name if self.member else self.path.name

    @property
    def binary(self) -> bool:
        return self.name.lower().endswith(".bin")

    def __str__(self) -> str:
        return f"{self.member} in {self.path}" if self.member else str(self.path)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.member:
            with zipfile.ZipFile(self.path) as archive, archive.open(self.member) as stream:
                yield stream
        else:
            with self.path.open("rb") as stream:
                yield stream


def find_vector_files(folder: Path, settings: Settings) -> list[VectorFile]:
    folder = Path(settings.vectors_folder or folder)
    if settings.vectors == "auto":
        present = files_in(folder, list(VECTOR_FILES.values()))
        usual = [VECTOR_FILES["glove"], VECTOR_FILES["paragram"]]
        names = [name for name in usual if name in present] or list(present) or usual
    else:
        names = [VECTOR_FILES.get(name, name) for name in re.split(r"\s*,\s*", settings.vectors)]
        present = files_in(folder, names)
    if missing := [name for name in names if name not in present]:
        raise UserError(
            f"found no vectors: {' or '.join(missing)} is neither in {folder / 'embeddings.zip'} "
            f"nor under {folder / 'embeddings'}"
        )
    files = [with_form(present[name]) for name in dict.fromkeys(names)]
    if settings.combine == "mix" and len({file.dimensions for file in files}) > 1:
        sizes = ", ".join(f"{file.name} has {file.dimensions}" for file in files)
        raise UserError(f"vectors of different dimensions cannot be mixed ({sizes}); join them")
    return files


def files_in(folder: Path, names: list[str]) -> dict[str, VectorFile]:
    """Matched by base name, or given as a path. An unpacked file wins, as it reads faster."""
    paths = [*folder.glob("*"), *folder.glob("*/*"), *(folder / "embeddings").glob("*/*")]
    lowered = [name.lower() for name in names]
    found = {
        path.name.lower(): VectorFile(path, None, path.stat().st_size)
        for path in sorted(paths)
        if path.name.lower() in lowered and path.is_file()
    }
    for name in names:
        if (path := Path(name)).name != name and path.is_file():
            found[name.lower()] = VectorFile(path, None, path.stat().st_size)
    archive = folder / "embeddings.zip"
    if archive.exists() and len(found) < len(names):
        try:
            with zipfile.ZipFile(archive) as listing:
                members = [VectorFile(archive, m.filename, m.file_size) for m in listing.infolist()]
        except zipfile.BadZipFile as error:
            raise UserError(f"{archive} is truncated or not a zip; download it again") from error
        found = {member.name.lower(): member for member in members} | found
    return {name: found[name.lower()] for name in names if name.lower() in found}


def with_form(file: VectorFile) -> VectorFile:
    """Read the dimensions from the header or, without one, from the first line."""
    try:
        with file.open() as stream:
            head = stream.read(2**18)
    except UNREADABLE as error:
        raise UserError(f"{file} cannot be read: {error}") from error
    body = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    promised = dimensions = 0
    if header := re.match(rb"(\d+)[ \t]+(\d+)[ \t\r]*\n", body):
        promised, dimensions, body = int(header[1]), int(header[2]), body[header.end() :]
    start = len(head) - len(body)
    line = 1 + head.count(b"\n", 0, start)
    first_row = body.partition(b"\n")[0]
    if not file.binary:
        numbers = first_row.split()[1:]
        dimensions = dimensions or len(numbers)
        if len(numbers) != dimensions or not all(re.match(rb"[-+]?\.?\d", n) for n in numbers):
            dimensions = 0
    if not 0 < dimensions <= MOST_DIMENSIONS:
        what = "a word2vec header" if file.binary else "a word and its numbers"
        raise UserError(
            f"{file}, line {line}: expected {what}, of 1 to {MOST_DIMENSIONS:,} dimensions"
        )
    separator = b"\t" if b"\t" in first_row and not file.binary else b" "
    return replace(
        file, dimensions=dimensions, start=start, first_line=line, promised_words=promised,
        separator=separator,
    )  # fmt: skip

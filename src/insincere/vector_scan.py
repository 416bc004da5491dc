"""One pass through a vector file that parses only the wanted words.

Words are matched as bytes and the first hit is kept: Paragram holds invalid UTF-8 that would
decode to real words, and GloVe holds a duplicate and words with no-break spaces in them.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from insincere.budget import Guard
from insincere.vector_files import UNREADABLE, VectorFile

BLOCK_BYTES = 2**20
MOST_BLOCKS_AHEAD = 1000
LEAST_BYTES = 2**27  # read whatever the clock says: the commonest words, in under a second


class Damage(Exception):
    """The file is cut short or malformed at the current line."""


@dataclass
class Scan:
    file: VectorFile
    words: list[bytes] = field(default_factory=list)
    parts: list[NDArray[np.float32]] = field(default_factory=list)
    lines: int = 0
    loss: str = ""  # why the scan ended early, if it did

    def vectors(self) -> NDArray[np.float32]:
        return np.concatenate([np.empty((0, self.file.dimensions), np.float32), *self.parts])


def blocks_of(file: VectorFile) -> Iterator[bytes]:
    with file.open() as stream:
        stream.read(file.start)
        while block := stream.read(BLOCK_BYTES):
            yield block


def head_start(file: VectorFile, ready: Callable[[], bool], guard: Guard) -> Iterator[bytes]:
    """Inflating is the slowest part of preparation, so it begins before the words are known."""
    blocks, ahead = blocks_of(file), deque[bytes]()
    room = MOST_BLOCKS_AHEAD if file.member else 0
    while not ready():
        guard.allows(0, file.size)
        try:
            if len(ahead) < room and (block := next(blocks, None)):
                ahead.append(block)
            else:
                time.sleep(0.01)
        except UNREADABLE:  # start again, so that `scan` meets the damage and names its line
            blocks, ahead, room = blocks_of(file), deque(), 0

    def in_order() -> Iterator[bytes]:
        while ahead:
            yield ahead.popleft()
        yield from blocks

    return in_order()


def scan(file: VectorFile, blocks: Iterator[bytes], wanted: set[bytes], guard: Guard) -> Scan:
    """Keeps what it has read when the deadline or damage stops it. Uses up `wanted`."""
    found, rest, done = Scan(file), b"", file.start
    take = take_binary if file.binary else take_text
    try:
        for block in blocks:
            rest = take(found, rest + block, wanted)
            done += len(block)
            if len(rest) > BLOCK_BYTES:
                raise Damage("the line does not end")
            if not guard.allows(done, file.size) and LEAST_BYTES < done < file.size:
                found.loss = f"the deadline came at {done / file.size:.0%} of {file.name}"
                return found
        if rest.strip():
            if file.binary or rest.strip().count(file.separator) < file.dimensions:
                raise Damage("the file is truncated in the middle of a vector")
            take(found, rest + b"\n", wanted)
        if found.lines < file.promised_words:
            raise Damage(
                f"the file is truncated: its header promises {file.promised_words:,} words"
            )
    except (Damage, *UNREADABLE) as error:
        found.loss = f"{file}, line {file.first_line + found.lines}: {error}"
    return found


def take_text(found: Scan, data: bytes, wanted: set[bytes]) -> bytes:
    """Add the wanted lines of `data` to `found`, and return its unfinished last line."""
    separator, dimensions = found.file.separator, found.file.dimensions
    hits: list[tuple[int, bytes, bytes]] = []
    start, line, find = 0, found.lines, data.find
    while (end := find(b"\n", start)) >= 0:
        gap = find(separator, start, end)
        if gap > 0 and (word := data[start:gap]) in wanted:
            numbers = data[gap:end].strip()
            # With more cells than that, the word goes on after a space and is not ours.
            if numbers.count(separator) < dimensions:
                wanted.remove(word)
                hits.append((line, word, numbers))
        start, line = end + 1, line + 1
    try:
        keep(found, hits)
    except ValueError:
        for hit in hits:
            found.lines = hit[0]
            try:
                keep(found, [hit])
            except ValueError:
                raise Damage(f"expected a word and {dimensions} finite numbers") from None
    found.lines = line
    return data[start:]


def keep(found: Scan, hits: list[tuple[int, bytes, bytes]]) -> None:
    if hits:
        cells = pc.split_pattern(pa.array([hit[2] for hit in hits]), found.file.separator)
        numbers = np.asarray(cells.flatten().cast(pa.float32()))
        found.parts.append(np.asarray_chkfinite(numbers).reshape(len(hits), found.file.dimensions))
        found.words += [hit[1] for hit in hits]


def take_binary(found: Scan, data: bytes, wanted: set[bytes]) -> bytes:
    """The same for word2vec's format: a word, a space, float32s, and perhaps a line break."""
    start, size = 0, 4 * found.file.dimensions
    while 0 <= (gap := data.find(b" ", start)) < len(data) - size:
        start, word = gap + 1 + size, data[start:gap].lstrip(b"\n")
        if word in wanted:
            vector = np.frombuffer(data[gap + 1 : start], "<f4")
            if not np.isfinite(vector).all():
                raise Damage("a number is not finite")
            wanted.remove(word)
            found.words.append(word)
            found.parts.append(vector[None])
        found.lines += 1
    return data[start:]

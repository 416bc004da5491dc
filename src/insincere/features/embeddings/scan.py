"""One pass through a vector file that parses only the wanted words.

Words are matched as bytes and the first hit is kept: Paragram holds invalid UTF-8 that would
decode to real words, and GloVe holds a duplicate and words with no-break spaces in them.
"""

import re
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from insincere.data.files import UNREADABLE
from insincere.features.embeddings.formats import VectorFile, count_numbers
from timeguard import Cause, Guard, Problem

BLOCK_BYTES = 2**20
MAX_BLOCKS_AHEAD = 1500
MIN_BYTES = 2**27  # read whatever the clock says: the commonest words, in under a second
SPACING = re.compile(rb"[ \t]+")


class DamagedFile(Exception):
    """Nothing can be read from the current line on."""


@dataclass
class Scan:
    """A vector whose numbers could not be read is all NaN."""

    file: VectorFile
    words: list[bytes] = field(default_factory=list)
    word_lines: list[int] = field(default_factory=list)
    parts: list[NDArray[np.float32]] = field(default_factory=list)
    lines: int = 0
    blocks: int = 0
    checksum: int = 0
    problem: Problem | None = None  # why the scan ended early, if it did

    def vectors(self) -> NDArray[np.float32]:
        return np.concatenate([np.empty((0, self.file.dimensions), np.float32), *self.parts])

    def count_block(self, block: bytes) -> None:
        """Summing first makes the checksum many times quicker than a CRC of every byte."""
        whole, rest = divmod(len(block), 8)
        total = np.frombuffer(block, "<u8", whole).sum().tobytes()
        self.checksum = zlib.crc32(total + block[len(block) - rest :], self.checksum)
        self.blocks += 1


def blocks_of(file: VectorFile) -> Iterator[bytes]:
    with file.source.open() as stream:
        stream.read(file.start)
        while block := stream.read(BLOCK_BYTES):
            yield block


def read_ahead(file: VectorFile, ready: Callable[[], bool], guard: Guard) -> Iterator[bytes]:
    """Inflating is the slowest part of preparation, so it begins before the words are `ready`."""
    blocks = in_background(blocks_of(file)) if file.source.compressed else blocks_of(file)
    while not ready():
        guard.advance(0, file.source.size)
        time.sleep(0.01)
    return blocks


def in_background(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """zlib lets go of the interpreter, so another core can inflate while this one scans."""
    thread = ThreadPoolExecutor(1)
    coming = deque(thread.submit(next, blocks, b"") for _ in range(MAX_BLOCKS_AHEAD))

    def in_order() -> Iterator[bytes]:
        try:
            while block := coming.popleft().result():
                coming.append(thread.submit(next, blocks, b""))
                yield block
        finally:
            thread.shutdown(cancel_futures=True)

    return in_order()


def scan(file: VectorFile, blocks: Iterator[bytes], wanted: set[bytes], guard: Guard) -> Scan:
    """Keeps what it has read when the deadline or damage stops it. Uses up `wanted`."""
    found, rest, done, size = Scan(file), b"", file.start, file.source.size
    take = take_binary if file.binary else take_text
    try:
        for block in blocks:
            rest = take(found, rest + block, wanted)
            found.count_block(block)
            done += len(block)
            if len(rest) > BLOCK_BYTES:
                raise DamagedFile("the line does not end")
            if not guard.allows(done, size) and MIN_BYTES < done < size:
                message = f"the deadline came at {done / size:.0%} of {file}"
                found.problem = Problem(message, Cause.DEADLINE)
                return found
        if rest.strip():
            if file.binary or len(rest.split()) <= file.dimensions:
                raise DamagedFile("the file is truncated in the middle of a vector")
            take(found, rest + b"\n", wanted)
        if found.lines < file.promised_words:
            promised = f"{file.promised_words:,}"
            raise DamagedFile(f"the file is truncated: its header promises {promised} words")
    except (DamagedFile, *UNREADABLE) as error:
        message = f"{file.source}, line {file.first_line + found.lines}: {error}"
        found.problem = Problem(message, Cause.INPUT)
    return found


def take_text(found: Scan, data: bytes, wanted: set[bytes]) -> bytes:
    """Add the wanted lines of `data` to `found`, and return its unfinished last line."""
    dimensions = found.file.dimensions
    if found.file.odd_spacing:
        data = SPACING.sub(b" ", data)
    rows: list[bytes] = []
    start, line, find = 0, found.lines, data.find
    while (end := find(b"\n", start)) >= 0:
        gap = find(b" ", start, end)
        if gap > 0 and (word := data[start:gap]) in wanted:
            numbers = data[gap:end].strip()
            fits = numbers.count(b" ") == dimensions - 1
            # A word may go on after a space, and then it is not ours.
            if numbers.count(b" ") < dimensions or count_numbers(data[start:end]) > dimensions:
                if fits:
                    wanted.remove(word)
                found.words.append(word)
                found.word_lines.append(line)
                rows.append(numbers if fits else b"")
        start, line = end + 1, line + 1
    if rows:
        found.parts.append(parsed(rows, found.file))
    found.lines = line
    return data[start:]


def parsed(rows: list[bytes], file: VectorFile) -> NDArray[np.float32]:
    try:
        cells = pc.split_pattern(pa.array(rows), b" ").flatten()
        return np.asarray(cells.cast(pa.float32())).reshape(len(rows), file.dimensions)
    except ValueError:  # only the bad rows are lost
        if len(rows) == 1:
            return np.full((1, file.dimensions), np.nan, np.float32)
        return np.concatenate([parsed([row], file) for row in rows])


def take_binary(found: Scan, data: bytes, wanted: set[bytes]) -> bytes:
    """The same for word2vec's format: a word, a space, float32s, and perhaps a line break."""
    start, size = 0, 4 * found.file.dimensions
    while 0 <= (gap := data.find(b" ", start)) < len(data) - size:
        start, word = gap + 1 + size, data[start:gap].lstrip(b"\n")
        if word in wanted:
            wanted.remove(word)
            found.words.append(word)
            found.word_lines.append(found.lines)
            found.parts.append(np.frombuffer(data[gap + 1 : start], "<f4")[None])
        found.lines += 1
    return data[start:]

"""Texts to word numbers. The token rules run once per distinct chunk, not once per use."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from insincere.settings import Settings

ROWS_AT_ONCE = 10_000  # the working arrays then stay in the cache
PADDING, UNKNOWN = 0, 1
RESERVED = ["<padding>", "<unknown>"]  # no token looks like this under either set of rules
# Contractions split as they do in the vector files: "do", "n't".
CASED = re.compile(r"\w+(?=n't\b)|n't\b|'(?:s|m|d|re|ve|ll)\b|\w+|[^\w\s]")
NOTEBOOK = re.compile(r"""[^!"#$%&()*+,\-./:;<=>?@\[\\\]^_`{|}~]+""")
RULES: dict[str, Callable[[str], list[str]]] = {
    "cased": lambda chunk: CASED.findall(chunk.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")),
    "notebook": lambda chunk: NOTEBOOK.findall(chunk.lower()),
}


@dataclass(frozen=True)
class Tokens:
    """Row r is `numbers[offsets[r]:offsets[r + 1]]`, never empty. Words are commonest first."""

    word_lines: str  # one string passes between processes far quicker than a list
    counts: NDArray[np.int64]
    numbers: NDArray[np.int32]
    offsets: NDArray[np.int64]

    @cached_property
    def words(self) -> list[str]:
        return self.word_lines.split("\n")


def tokenize(texts: pa.StringArray, settings: Settings) -> Tokens:
    words, numbers, lengths = split_into_words(texts, RULES[settings.tokenizer])
    numbers, offsets = fit_lengths(numbers, lengths, settings.length)
    counts = np.bincount(numbers, minlength=len(words))
    ranked = len(RESERVED) + np.argsort(-counts[len(RESERVED) :], kind="stable")
    kept = [PADDING, UNKNOWN, *ranked[counts[ranked] > 0][: settings.vocabulary or None].tolist()]
    renumber = np.full(len(words), UNKNOWN, np.int32)
    renumber[kept] = np.arange(len(kept))
    counts = np.bincount(renumber, counts).astype(np.int64)
    return Tokens("\n".join(map(words.__getitem__, kept)), counts, renumber[numbers], offsets)


def split_into_words(
    texts: pa.StringArray, rule: Callable[[str], list[str]]
) -> tuple[list[str], NDArray[np.int32], NDArray[np.int64]]:
    """The distinct words, every row's word numbers end to end, and each row's length."""
    starts = range(0, len(texts), ROWS_AT_ONCE)
    blocks = [pc.ascii_split_whitespace(texts[start : start + ROWS_AT_ONCE]) for start in starts]
    chunks = pa.chunked_array([block.flatten() for block in blocks]).dictionary_encode().chunks
    pieces = list(map(rule, chunks[-1].dictionary.to_pylist()))
    vocabulary = defaultdict(count(len(RESERVED)).__next__, zip(RESERVED, count()))
    spelled = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(pieces)), np.int32)
    sizes = np.fromiter(map(len, pieces), np.intp)
    stops, numbers, lengths = np.cumsum(sizes), [], []
    for block, encoded in zip(blocks, chunks, strict=True):
        # Each use of a chunk copies that chunk's stretch of `spelled`.
        uses = np.asarray(encoded.indices, np.intp)
        ends = np.cumsum(used_sizes := sizes[uses])
        numbers.append(spelled[np.repeat(stops[uses] - ends, used_sizes) + np.arange(ends[-1])])
        lengths.append(np.diff(np.append(0, ends)[np.asarray(block.offsets)]))
    return list(vocabulary), np.concatenate(numbers), np.concatenate(lengths)


def fit_lengths(
    numbers: NDArray[np.int32], lengths: NDArray[np.int64], most: int
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Cut the end off long rows, and give empty rows the unknown word."""
    ends = np.cumsum(lengths)
    keep = np.ones(len(numbers), bool)
    for row in np.flatnonzero(lengths > most):
        keep[ends[row] - lengths[row] + most : ends[row]] = False
    starts = np.cumsum(np.minimum(lengths, most))[lengths == 0]
    fitted = np.insert(numbers[keep], starts, UNKNOWN)
    return fitted, np.append(0, np.cumsum(np.clip(lengths, 1, most)))

"""Texts to word numbers. The token rules run once per distinct chunk, not once per use."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from insincere.settings import Settings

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

    words: list[str]
    counts: NDArray[np.int64]
    numbers: NDArray[np.int32]
    offsets: NDArray[np.int64]


def tokenize(texts: pa.StringArray, settings: Settings) -> Tokens:
    words, numbers, offsets = split_into_words(texts, RULES[settings.tokenizer])
    numbers, offsets = fit_lengths(numbers, offsets, settings.length)
    counts = np.bincount(numbers, minlength=len(words))
    ranked = len(RESERVED) + np.argsort(-counts[len(RESERVED) :], kind="stable")
    kept = [PADDING, UNKNOWN, *ranked[counts[ranked] > 0][: settings.vocabulary or None].tolist()]
    renumber = np.full(len(words), UNKNOWN, np.int32)
    renumber[kept] = np.arange(len(kept))
    counts = np.bincount(renumber, counts).astype(np.int64)
    return Tokens([words[number] for number in kept], counts, renumber[numbers], offsets)


def split_into_words(
    texts: pa.StringArray, rule: Callable[[str], list[str]]
) -> tuple[list[str], NDArray[np.int32], NDArray[np.int64]]:
    rows = pc.ascii_split_whitespace(texts)
    chunks = rows.flatten().dictionary_encode()
    pieces = list(map(rule, chunks.dictionary.to_pylist()))
    vocabulary = defaultdict(count(len(RESERVED)).__next__, zip(RESERVED, count()))
    numbers = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(pieces)), np.int32)
    sizes, uses = np.fromiter(map(len, pieces), np.int32), np.asarray(chunks.indices)
    # Each use of a chunk copies that chunk's stretch of `numbers`.
    ends = np.zeros(len(uses) + 1, np.int32)
    np.cumsum(used_sizes := sizes[uses], out=ends[1:])
    places = np.repeat(np.cumsum(sizes, dtype=np.int32)[uses] - ends[1:], used_sizes)
    places += np.arange(len(places), dtype=np.int32)
    return list(vocabulary), numbers[places], ends[np.asarray(rows.offsets)].astype(np.int64)


def fit_lengths(
    numbers: NDArray[np.int32], offsets: NDArray[np.int64], most: int
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Cut the end off long rows, and give empty rows the unknown word."""
    lengths = np.diff(offsets)
    keep = np.ones(len(numbers), bool)
    for row in np.flatnonzero(lengths > most):
        keep[offsets[row] + most : offsets[row + 1]] = False
    starts = np.cumsum(np.minimum(lengths, most))[lengths == 0]
    fitted = np.insert(numbers[keep], starts, UNKNOWN)
    return fitted, np.append(0, np.cumsum(np.clip(lengths, 1, most)))

"""A vector for every word of the vocabulary, from one file or several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from insincere.budget import Guard
from insincere.settings import Settings
from insincere.spellings import spellings
from insincere.tokens import PADDING, RESERVED, Tokens
from insincere.vector_files import VectorFile
from insincere.vector_scan import scan

ROWS_AT_ONCE = 4096  # keeps the float32 working copy small


@dataclass(frozen=True)
class Embedding:
    """One file's vectors, a row per word."""

    vectors: NDArray[np.float16]
    found: NDArray[np.bool_]
    loss: str = ""


def embed(
    file: VectorFile, blocks: Iterator[bytes], tokens: Tokens, settings: Settings, guard: Guard
) -> Embedding:
    words = tokens.words[len(RESERVED) :]
    chain = spellings if settings.refine_vectors else lambda word: [word]
    hits = scan(file, blocks, {form.encode() for word in words for form in chain(word)}, guard)
    row_of = {word.decode(): row for row, word in enumerate(hits.words)}

    def look_up(word: str) -> int:
        if word in row_of:
            return row_of[word]
        return next((row_of[form] for form in chain(word) if form in row_of), -1)

    rows = np.array([-1] * len(RESERVED) + list(map(look_up, words)))
    table = np.zeros((len(rows), file.dimensions), np.float16)
    if (rows >= 0).any():
        fill(table, hits.vectors(), rows, settings)
    return Embedding(table, rows >= 0, hits.loss)


def fill(
    table: NDArray[np.float16],
    vectors: NDArray[np.float32],
    rows: NDArray[np.int64],
    settings: Settings,
) -> None:
    found, missing = np.flatnonzero(rows >= 0), np.flatnonzero(rows < 0)
    common = vectors[rows[found[:20_000]]]
    centre = common.mean(axis=0)
    for start in range(0, len(found), ROWS_AT_ONCE):
        words = found[start : start + ROWS_AT_ONCE]
        part = vectors[rows[words]]
        if settings.refine_vectors:  # files differ in scale, and a vector's length tracks rarity
            part -= centre
            part /= np.sqrt(np.square(part).mean(axis=1, keepdims=True)) * 2 + 1e-12
        table[words] = part
    if not settings.refine_vectors:
        random = np.random.default_rng(0)
        table[missing] = random.normal(common.mean(), common.std(), table[missing].shape)
        table[PADDING] = 0


def combined(
    embeddings: Sequence[Embedding], tokens: Tokens, settings: Settings
) -> NDArray[np.float16]:
    """The table that the networks read."""
    tables = [embedding.vectors for embedding in embeddings]
    if settings.combine == "mix" and len(tables) > 1:
        share = (1 - settings.first_share) / (len(tables) - 1)
        mix = settings.first_share * tables[0] + share * sum(tables[1:])
        tables = [mix.astype(np.float16)]
    if settings.refine_vectors:
        tables.append(traits(tokens, known_words(embeddings)))
    return np.hstack(tables)


def known_words(embeddings: Sequence[Embedding]) -> NDArray[np.bool_]:
    return np.asarray(np.any([embedding.found for embedding in embeddings], axis=0))


def traits(tokens: Tokens, known: NDArray[np.bool_]) -> NDArray[np.float16]:
    """What the look-up chain hides from the network: a word's case, and that it is rare."""
    cases = [np.fromiter(map(test, tokens.words), bool) for test in (str.istitle, str.isupper)]
    rarity = 1 / np.log2(2 + tokens.counts)
    return np.column_stack([*cases, ~known, rarity]).astype(np.float16)

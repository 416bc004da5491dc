"""Rows to batches: similar lengths together, shuffled, and each distinct word sent once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from insincere.data.labels import LabelArray
from insincere.data.split import Floats, Rows
from insincere.features.columns import Columns
from insincere.features.tokens import PADDING, Tokens

LENGTH_SPREAD = 1.5  # rows within this factor share batches; a full sort costs accuracy
GOLDEN_RATIO = (1 + 5**0.5) / 2
MIN_DIFFICULTY = 1e-3  # so that every negative can be drawn
TEMPERATURE = 2  # a negative's chance goes with the square root of its odds
SHARING_ROUNDS = 8


class Batch(NamedTuple):
    """`forward` and `backward` are right-padded indices into `words`. Index 0 is the padding."""

    words: NDArray[np.int32]
    ranks: NDArray[np.int32]  # by frequency in the run that trained, or 0 for a word not tuned
    forward: NDArray[np.int32]
    backward: NDArray[np.int32]
    statistics: Columns


class Batcher:
    def __init__(self, tokens: Tokens, statistics: Columns) -> None:
        self.ids, self.offsets, self.statistics = tokens.ids, tokens.offsets, statistics
        self.lengths = np.diff(self.offsets).astype(np.int16)
        self.index_of = np.zeros(len(tokens.vocabulary.counts), np.int32)
        ranks = np.arange(len(self.index_of)) if tokens.trained_ids is None else tokens.trained_ids
        self.ranks = np.maximum(ranks, 0).astype(np.int32)

    def batch(self, rows: Rows, min_length: int = 1, tuned_words: int = 0) -> Batch:
        lengths = self.lengths[rows, None]
        steps = np.arange(max(lengths.max(), min_length))
        real = steps < lengths
        starts = self.offsets[rows, None]
        forward = self.ids.take(starts + steps, mode="clip") * real
        backward = self.ids.take(starts + lengths - 1 - steps, mode="clip") * real
        words = np.unique(np.append(np.int32(PADDING), forward))
        self.index_of[words] = np.arange(len(words))
        ranks = self.ranks[words]
        return Batch(
            words,
            ranks * (ranks < tuned_words),
            self.index_of[forward],
            self.index_of[backward],
            self.statistics[rows],
        )

    def shuffled(self, rows: Rows, steps: int, random: np.random.Generator) -> list[Rows]:
        rows = random.permutation(rows)
        # The buckets' edges move every epoch, so that rows meet new neighbours.
        buckets = np.log(self.lengths[rows]) / np.log(LENGTH_SPREAD) + random.random()
        groups = np.array_split(rows[np.argsort(buckets.astype(np.int8), kind="stable")], steps)
        # Long questions are more often insincere, so a run of long batches would drag the weights
        # one way. Golden-ratio steps visit every length evenly.
        turns = (np.arange(steps) * GOLDEN_RATIO + random.random()) % 1
        return [groups[rank] for rank in turns.argsort().argsort() if len(groups[rank])]

    def in_length_order(
        self, rows: Rows, tokens_per_batch: int, may_pad: bool = True
    ) -> list[Rows]:
        """Indices into `rows`, in batches of about equal work."""
        order = np.argsort(self.lengths[rows], kind="stable")
        lengths = self.lengths[rows[order]]
        ends = np.diff(np.cumsum(lengths, dtype=np.int64) // tokens_per_batch) > 0
        if not may_pad:
            ends |= np.diff(lengths) > 0
        return np.split(order, np.flatnonzero(ends) + 1) if len(rows) else []


def sampling_probabilities(labels: LabelArray, linear_logits: Floats, share: float) -> Floats:
    """Of each row being in an epoch that has all positives and `share` of the negatives.

    Most negatives are obvious and teach little, so those that the linear model finds hard come
    first. Drawn rows get no correcting weight: the network then leans to what the linear model
    gets wrong, and the two blend better.
    """
    negative = labels == 0
    probabilities = np.ones(len(labels))
    if share < 1:
        difficulty = np.exp(np.minimum(linear_logits[negative], 0) / TEMPERATURE) + MIN_DIFFICULTY
        for _ in range(SHARING_ROUNDS):  # what is clipped at 1 goes to the other rows
            difficulty = np.minimum(difficulty * share / difficulty.mean(), 1)
        probabilities[negative] = difficulty
    return probabilities

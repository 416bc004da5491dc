"""Rows to batches: similar lengths together, shuffled, and each distinct word sent once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from insincere.split import Rows
from insincere.tokens import PADDING, Tokens

LENGTH_SPREAD = 1.5  # rows within this factor share batches; a full sort costs accuracy
GOLDEN_RATIO = (1 + 5**0.5) / 2


class Batch(NamedTuple):
    """`forward` and `backward` are right-padded places in `words`; place 0 is the padding."""

    words: NDArray[np.int32]
    forward: NDArray[np.int32]
    backward: NDArray[np.int32]


class Batcher:
    def __init__(self, tokens: Tokens) -> None:
        self.numbers, self.offsets = np.asarray(tokens.numbers), np.asarray(tokens.offsets)
        self.lengths = np.diff(self.offsets).astype(np.int16)
        self.place_of = np.zeros(len(tokens.counts), np.int32)

    def batch(self, rows: Rows) -> Batch:
        lengths = self.lengths[rows, None]
        steps = np.arange(lengths.max())
        real = steps < lengths
        starts = self.offsets[rows, None]
        forward = self.numbers.take(starts + steps, mode="clip") * real
        backward = self.numbers.take(starts + lengths - 1 - steps, mode="clip") * real
        words = np.unique(np.append(np.int32(PADDING), forward))
        self.place_of[words] = np.arange(len(words))
        return Batch(words, self.place_of[forward], self.place_of[backward])

    def shuffled(self, rows: Rows, steps: int, random: np.random.Generator) -> list[Rows]:
        rows = random.permutation(rows)
        # The classes' edges move every epoch, so that rows meet new neighbours.
        classes = np.log(self.lengths[rows]) / np.log(LENGTH_SPREAD) + random.random()
        groups = np.array_split(rows[np.argsort(classes.astype(np.int8), kind="stable")], steps)
        # Long questions are more often insincere, so a run of long batches would drag the weights
        # one way. Golden-ratio steps visit every length evenly.
        turns = (np.arange(steps) * GOLDEN_RATIO + random.random()) % 1
        return [groups[place] for place in turns.argsort().argsort() if len(groups[place])]

    def in_length_order(self, rows: Rows, tokens_a_batch: int) -> list[Rows]:
        """Places in `rows`, in batches of about equal work."""
        order = np.argsort(self.lengths[rows], kind="stable")
        work = np.cumsum(self.lengths[rows[order]], dtype=np.int64) // tokens_a_batch
        return np.split(order, np.flatnonzero(np.diff(work)) + 1)


def draw_chances(
    labels: NDArray[np.int8], logits: NDArray[np.float64], share: float
) -> NDArray[np.float64]:
    """Each row's chance of being in an epoch that has all positives and `share` of the negatives.

    Most negatives are obvious and teach little, so those that the linear model doubts come first.
    Drawn rows get no correcting weight: the network then leans to what the linear model gets
    wrong, and the two blend better.
    """
    negative = labels == 0
    chances = np.ones(len(labels))
    if share < 1:
        doubt = np.exp(np.minimum(logits[negative], 0) / 2) + 1e-3
        for _ in range(8):  # what is clipped at 1 goes to the other rows
            doubt = np.minimum(doubt * share / doubt.mean(), 1)
        chances[negative] = doubt
    return chances

"""Which rows train, which are held out, and which are predicted."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
MOST_HELD = 50_000  # some 3,000 positives: plenty for a cut and two weights
MOST_SEEN = 20_000


@dataclass(frozen=True)
class Scores:
    """A model's logits for the rows of a split."""

    held: NDArray[np.float64]
    seen: NDArray[np.float64]
    test: NDArray[np.float64]


@dataclass(frozen=True)
class Split:
    fit: Rows
    held: Rows
    seen: Rows  # a bounded sample of `fit`, to show overfitting
    test: Rows

    @property
    def labelled(self) -> Rows:
        return np.concatenate([self.fit, self.held])

    @property
    def judged(self) -> Rows:
        return np.concatenate([self.held, self.seen])

    def scores(self, of_every_row: NDArray[np.float64]) -> Scores:
        return Scores(of_every_row[self.held], of_every_row[self.seen], of_every_row[self.test])


def make_split(labels: NDArray[np.int8], train: Rows, test: Rows, share: float, seed: int) -> Split:
    random = np.random.default_rng(seed)
    held = stratified(labels, train, min(share * len(train), MOST_HELD), random)
    fit = np.setdiff1d(train, held, assume_unique=True)
    return Split(fit, held, stratified(labels, fit, min(len(held), MOST_SEEN), random), test)


def stratified(
    labels: NDArray[np.int8], rows: Rows, count: float, random: np.random.Generator
) -> Rows:
    """About `count` of `rows`, in the classes' proportions and with at least one of each."""
    classes = [random.permutation(rows[labels[rows] == label]) for label in (0, 1)]
    drawn = [group[: max(round(count * len(group) / len(rows)), 1)] for group in classes]
    return np.sort(np.concatenate(drawn))

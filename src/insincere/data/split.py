"""Which rows a model trains on, which validate it, and which it predicts.

Equal texts always stay on one side, and count once wherever a model is judged.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from insincere.data.labels import LabelArray
from insincere.errors import UserError

Rows = NDArray[np.intp]
Floats = NDArray[np.float64]
NO_ROWS: Rows = np.empty(0, np.intp)
MAX_VALIDATION_ROWS = 50_000  # some 3,000 positives: plenty for a threshold and a few weights
MAX_TRAIN_SAMPLE_ROWS = 10_000


@dataclass(frozen=True)
class Scores:
    """A model's outputs for the rows of a split."""

    validation: Floats
    train_sample: Floats
    fold: Floats
    test: Floats

    @property
    def parts(self) -> tuple[Floats, ...]:
        return self.validation, self.train_sample, self.fold, self.test


@dataclass(frozen=True)
class Split:
    seed: int  # of everything that is trained on it
    train: Rows
    withheld: Rows  # the validation rows and their duplicates
    validation: Rows
    train_sample: Rows  # a bounded sample of `train`, to show overfitting
    fold: Rows  # labelled rows that are only predicted, in a run with folds
    test: Rows

    @property
    def labelled(self) -> Rows:
        """All that a model may learn from, if it need not be validated."""
        return np.concatenate([self.train, self.withheld])

    @property
    def scored(self) -> tuple[Rows, ...]:
        """In the order of `Scores`."""
        return self.validation, self.train_sample, self.fold, self.test

    def scores(self, of_every_row: Floats) -> Scores:
        return Scores(*(of_every_row[rows] for rows in self.scored))


def make_split(
    labels: LabelArray, first_rows: Rows, test: Rows, share: float, seed: int, fold: Rows = NO_ROWS
) -> Split:
    """`first_rows` gives each labelled row's first duplicate, or the row itself."""
    random = np.random.default_rng(seed)
    rows = without_texts_of(fold, np.arange(len(labels)), first_rows)
    distinct = rows[first_rows[rows] == rows]
    if np.bincount(labels[distinct], minlength=2).min() < 2:
        beside = " outside each fold" if len(fold) else ""
        raise UserError(f"training needs at least two different texts of each class{beside}")
    validation = stratified(
        labels, distinct, min(share * len(distinct), MAX_VALIDATION_ROWS), random
    )
    train = without_texts_of(validation, rows, first_rows)
    sample_size = min(len(validation), MAX_TRAIN_SAMPLE_ROWS)
    train_sample = stratified(labels, train[first_rows[train] == train], sample_size, random)
    withheld = np.setdiff1d(rows, train, assume_unique=True)
    return Split(seed, train, withheld, validation, train_sample, fold, test)


def without_texts_of(others: Rows, rows: Rows, first_rows: Rows) -> Rows:
    taken = np.zeros(len(first_rows), bool)
    taken[first_rows[others]] = True
    return np.compress(~taken[first_rows[rows]], rows)


def stratified(labels: LabelArray, rows: Rows, count: float, random: np.random.Generator) -> Rows:
    """About `count` of `rows`, in the classes' proportions and with at least one of each."""
    classes = [random.permutation(rows[labels[rows] == label]) for label in (0, 1)]
    drawn = [group[: max(round(count * len(group) / len(rows)), 1)] for group in classes]
    return np.sort(np.concatenate(drawn))

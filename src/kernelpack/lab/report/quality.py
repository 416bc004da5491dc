"""How good a set of scores is: as flagged, at every threshold, and as probabilities."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from insincere.data.labels import LabelArray
from insincere.data.split import Floats
from insincere.prediction.metrics import average_precision
from insincere.prediction.threshold import best_threshold
from kernelpack.lab.report.scored_rows import ScoredRows

THRESHOLDS_DRAWN = np.linspace(0, 1, 201)
THRESHOLDS_LISTED = (0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Confusion:
    """A figure that would divide by zero is None."""

    true_negatives: int
    false_positives: int
    false_negatives: int
    true_positives: int

    @property
    def rows(self) -> int:
        return self.positives + self.true_negatives + self.false_positives

    @property
    def positives(self) -> int:
        return self.true_positives + self.false_negatives

    @property
    def flagged(self) -> int:
        return self.true_positives + self.false_positives

    @property
    def precision(self) -> float | None:
        return self.true_positives / self.flagged if self.flagged else None

    @property
    def recall(self) -> float | None:
        return self.true_positives / self.positives if self.positives else None

    @property
    def f1(self) -> float | None:
        return 2 * self.true_positives / (self.positives + self.flagged) if self.positives else None

    @property
    def accuracy(self) -> float:
        return (self.true_positives + self.true_negatives) / self.rows


@dataclass(frozen=True)
class Calibration:
    """Of the bins that hold any rows."""

    scores: Floats
    positives: NDArray[np.intp]
    rows: NDArray[np.intp]

    @property
    def shares(self) -> Floats:
        return self.positives / self.rows

    @property
    def error(self) -> float:
        return float(np.average(np.abs(self.scores - self.shares), weights=self.rows))


@dataclass(frozen=True)
class Quality:
    threshold: float
    confusion: Confusion  # of the run's own flags, which need not all come from `threshold`
    by_threshold: dict[float, Confusion]  # in rising order
    calibration: Calibration
    average_precision: float
    threshold_metric: str  # what the kernel's threshold search aims at
    best_threshold: float
    best_value: float

    @property
    def listed(self) -> dict[float, Confusion]:
        thresholds = sorted({*THRESHOLDS_LISTED, self.threshold})
        return {threshold: self.by_threshold[threshold] for threshold in thresholds}


def quality(rows: ScoredRows, threshold: float, metric: str) -> Quality:
    labels, scores = rows.labels, rows.scores
    threshold_metric = "accuracy" if metric == "accuracy" else "f1"
    best, best_value = best_threshold(labels, scores, threshold_metric)
    thresholds = np.union1d(THRESHOLDS_DRAWN, [*THRESHOLDS_LISTED, threshold, best])
    return Quality(
        threshold,
        Confusion(*np.bincount(2 * labels + rows.flagged, minlength=4).tolist()),
        confusions_at(thresholds, labels, scores),
        calibration(labels, scores),
        average_precision(labels, scores),
        threshold_metric,
        best,
        best_value,
    )


def confusions_at(thresholds: Floats, labels: LabelArray, scores: Floats) -> dict[float, Confusion]:
    negatives, positives = (np.sort(scores[labels == label]) for label in (0, 1))

    def confusion(threshold: float) -> Confusion:
        passed, missed = (int(one.searchsorted(threshold)) for one in (negatives, positives))
        return Confusion(passed, len(negatives) - passed, missed, len(positives) - missed)

    return {threshold: confusion(threshold) for threshold in map(float, thresholds)}


def calibration(labels: LabelArray, scores: Floats) -> Calibration:
    rows, score_sums, positives = (
        np.histogram(scores, CALIBRATION_BINS, (0, 1), weights=weights)[0]
        for weights in (None, scores, labels.astype(np.intp))
    )
    used = rows > 0
    return Calibration(score_sums[used] / rows[used], positives[used], rows[used])

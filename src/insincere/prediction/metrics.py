"""Figures over whole sets of rows. scikit-learn has them too, but takes a second to import."""

import numpy as np
from numpy.typing import NDArray

from insincere.data.labels import LabelArray
from insincere.data.split import Floats
from insincere.prediction.threshold import cross_fitted_flags

METRIC_TITLES = {"f1": "F1", "accuracy": "accuracy", "auc": "AUC", "logloss": "log loss"}
SMALLEST_PROBABILITY = 1e-15


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))


def logit(probabilities: Floats | float) -> Floats:
    clipped = np.clip(probabilities, SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY)
    return np.asarray(np.log(clipped) - np.log1p(-clipped))


def log_loss(labels: LabelArray, logits: Floats) -> float:
    return float(np.mean(np.logaddexp(0, logits) - labels * logits))


def f1(labels: LabelArray, flagged: NDArray[np.bool_]) -> float:
    return float(2 * labels[flagged].sum() / max(labels.sum() + flagged.sum(), 1))


def auc(labels: LabelArray, scores: Floats) -> float:
    """The chance that a positive row scores above a negative one. A tie counts half."""
    negatives, positives = np.sort(scores[labels == 0]), np.sort(scores[labels == 1])
    beaten = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(beaten.sum() / max(2 * len(negatives) * len(positives), 1))


def average_precision(labels: LabelArray, scores: Floats) -> float:
    """The mean, over the positive rows, of the precision at a threshold of that row's score."""
    ranked, positives = np.sort(scores), np.sort(scores[labels == 1])
    hits, flagged = (len(one) - one.searchsorted(positives) for one in (positives, ranked))
    return float(np.sum(hits / flagged) / max(len(positives), 1))


def metric_figures(
    labels: LabelArray, scores: Floats, flagged: NDArray[np.bool_]
) -> dict[str, float]:
    """Every figure that the `metric` setting can name."""
    return {
        "f1": f1(labels, flagged),
        "accuracy": float(np.mean(flagged == labels)),
        "auc": auc(labels, scores),
        "logloss": log_loss(labels, logit(scores)),
    }


def epoch_figures(labels: LabelArray, logits: Floats) -> dict[str, float]:
    return {
        "loss": log_loss(labels, logits),
        "accuracy": float(np.mean((logits > 0) == labels)),
        "f1": f1(labels, cross_fitted_flags(labels, logits)),
    }

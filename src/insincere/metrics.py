"""Figures over whole sets of rows, never averaged over batches."""

import numpy as np
from numpy.typing import NDArray

from insincere.threshold import Floats, best_cut


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))


def log_loss(labels: NDArray[np.int8], logits: Floats) -> float:
    return float(np.mean(np.logaddexp(0, logits) - labels * logits))


def f1(labels: NDArray[np.int8], flagged: NDArray[np.bool_]) -> float:
    return float(2 * labels[flagged].sum() / max(labels.sum() + flagged.sum(), 1))


def epoch_figures(prefix: str, labels: NDArray[np.int8], logits: Floats) -> dict[str, float]:
    return {
        f"{prefix}_loss": log_loss(labels, logits),
        f"{prefix}_accuracy": float(np.mean((logits > 0) == labels)),
        f"{prefix}_f1": best_cut(labels, logits)[1],
    }

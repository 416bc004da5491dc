"""The losses of the label and of the auxiliary targets."""

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from insincere.models.tensors import Tensor


def with_shares(targets: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The targets, and each one's share in its column's loss. A target that is NaN has none."""
    return np.nan_to_num(targets), (~np.isnan(targets) / len(targets)).astype(np.float32)


def cross_entropies(targets: Tensor, shares: Tensor, logits: Tensor) -> Tensor:
    """Each column's, as one row."""
    return ops.sum((ops.softplus(logits) - logits * targets) * shares, axis=0, keepdims=True)


def soft_f1_loss(labels: Tensor, logits: Tensor) -> Tensor:
    """The ones keep a gradient in a batch without positives."""
    flagged = ops.sigmoid(logits)
    return 1 - (2 * ops.sum(flagged * labels) + 1) / (ops.sum(flagged + labels) + 1)


class Sums(keras.Metric):  # type: ignore[misc]
    """Adds up each head's loss where the network runs, so that a step need not report it."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.sums = self.add_variable((1, heads), "zeros")

    def update_state(self, losses: Tensor) -> None:
        self.sums.assign_add(losses)

    def result(self) -> Tensor:
        return self.sums.value

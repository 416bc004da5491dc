"""The losses of the label and of the auxiliary targets."""

import keras
from keras import ops

from insincere.models.tensors import Tensor


def cross_entropies(targets: Tensor, logits: Tensor) -> Tensor:
    """Each column's mean, as one row. A target that is NaN adds nothing."""
    missing = ops.isnan(targets)
    losses = ops.softplus(logits) - logits * ops.where(missing, 0.0, targets)
    shares = ops.where(missing, 0.0, 1 / ops.cast(ops.shape(targets)[0], "float32"))
    return ops.sum(losses * shares, axis=0, keepdims=True)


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

"""Encoders. Each is a Keras layer that turns a question's word vectors into one vector.

To add one, write the layer and name it in ENCODERS. `cell=NAME,...` chooses among them.
It is made with a `ModelConfig`, built for you, and called with two tensors:

    sequence  (batch, length, features)  zero where there is padding
    mask      (batch, length)            true for real words; padding comes last

It returns (batch, any width). A batch is at least 8 words long.
"""

from collections.abc import Callable

from keras import layers, ops

from insincere.models.recipe import ModelConfig
from insincere.models.tensors import NEVER_CHOSEN, Tensor, max_over_words, sum_over_words
from insincere.models.tuned_encoders import Bag, Recurrent


def masked_max(states: Tensor, mask: Tensor) -> Tensor:
    """Keras's own `GlobalMaxPooling1D` ignores masks."""
    return max_over_words(ops.where(mask[:, :, None], states, NEVER_CHOSEN))


class Convolutions(layers.Layer):  # type: ignore[misc]
    """Filters over one, two and three words, with max pooling."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.convolutions = [
            layers.Conv1D(config.width, size, padding="same", activation="relu")
            for size in (1, 2, 3)
        ]

    def call(self, sequence: Tensor, mask: Tensor) -> Tensor:
        pooled = [masked_max(convolve(sequence), mask) for convolve in self.convolutions]
        return ops.concatenate(pooled, axis=-1)


class AttentionPooling(layers.Layer):  # type: ignore[misc]
    """A weighted mean of the words, with weights that the network learns."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.transform = layers.Dense(2 * config.width, activation="relu")
        self.score = layers.Dense(1)

    def call(self, sequence: Tensor, mask: Tensor) -> Tensor:
        states = self.transform(sequence)
        scores = ops.where(mask[:, :, None], self.score(states), NEVER_CHOSEN)
        return sum_over_words(states * ops.softmax(scores, axis=1))


ENCODERS: dict[str, Callable[[ModelConfig], layers.Layer]] = {
    "gru": Recurrent,
    "lstm": Recurrent,
    "bag": Bag,
    "cnn": Convolutions,
    "attention": AttentionPooling,
}

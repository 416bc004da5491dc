"""What a word's vector passes through before the encoder."""

from keras import layers, ops

from insincere.models.tensors import Tensor, take


class Projection(layers.Layer):  # type: ignore[misc]
    """A ReLU layer, in which the commonest words also learn an offset of their own.

    That tunes the words that there are enough rows for, at a fraction of the cost of training
    the whole table. All rarer words share the first offset.
    """

    def __init__(self, units: int, tuned_words: int) -> None:
        super().__init__()
        self.units, self.tuned_words = units, tuned_words
        self.dense = layers.Dense(units) if units else layers.Identity()

    def build(self, vectors_shape: tuple[int, ...]) -> None:
        self.dense.build(vectors_shape)
        if self.tuned_words:
            shape = self.tuned_words, self.units or vectors_shape[-1]
            self.offsets = self.add_weight(shape=shape, initializer="zeros", autocast=False)

    def compute_output_shape(self, vectors_shape: tuple[int, ...]) -> tuple[None, int]:
        return None, self.units or vectors_shape[-1]

    def call(self, vectors: Tensor, ranks: Tensor) -> Tensor:
        """`ranks` are by frequency, and 0 for a word that is not tuned."""
        projected = self.dense(vectors)
        if self.tuned_words:
            projected += ops.cast(take(self.offsets, ranks), self.compute_dtype)
        return ops.relu(projected) if self.units else projected

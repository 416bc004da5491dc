"""Small operations that the layers share."""

from typing import Any

import keras
from keras import ops

Tensor = Any  # of whichever backend Keras runs on
ON_TENSORFLOW = keras.backend.backend() == "tensorflow"
NEVER_CHOSEN = -1e4  # to a maximum, as good as minus infinity, and still within float16


def take(table: Tensor, indices: Tensor) -> Tensor:
    """Rows of `table`. Keras's own spends a dozen nodes of the graph on negative indices."""
    if not ON_TENSORFLOW:
        return ops.take(table, indices, axis=0)
    import tensorflow as tf

    return tf.gather(table.value if isinstance(table, keras.Variable) else table, indices)


def gather(vectors: Tensor, indices: Tensor) -> Tensor:
    """In float32, because a common word's gradient is the sum of hundreds of uses."""
    if "float32" in str(vectors.dtype):
        return take(vectors, indices)
    # A cast passes a gather's gradient on unsummed. Multiplying makes it sum here.
    return ops.cast(take(ops.cast(vectors, "float32") * 1, indices), vectors.dtype)


def max_over_words(states: Tensor) -> Tensor:
    """Without `keepdims`, TensorFlow's gradient reads a shape back from the GPU."""
    return ops.squeeze(ops.max(states, axis=1, keepdims=True), axis=1)


def sum_over_words(states: Tensor) -> Tensor:
    return ops.squeeze(ops.sum(states, axis=1, keepdims=True), axis=1)
